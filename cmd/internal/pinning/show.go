package pinning

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcplatch/cmd/internal/localprobe"
	"mcplatch/internal/rawjson"
	"mcplatch/scan"
	"mcplatch/scan/pin"
	"mcplatch/scan/render"
	"mcplatch/scan/text"
)

// maxShown is how much of one new definition is printed, in characters. The
// lock file has all of it.
const maxShown = 1000

// width leaves room for indentation in 80 columns.
const width = 72

// show prints what would be approved, and then what the rules found in it.
func (s *session) show() error {
	defer s.showSharedGaps()
	if s.Brief {
		return s.showBriefly()
	}
	var findings []scan.Finding
	for _, it := range s.items {
		s.showItem(it)
		if it.action != unchanged && it.action != kept {
			findings = append(findings, it.findings...)
		}
	}
	if len(s.items) > 0 {
		fmt.Fprintln(s.Out)
	}
	for i, f := range findings {
		findings[i].Blocking = preventsPinning(f)
	}
	slices.SortStableFunc(findings, func(a, b scan.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	return render.Findings(s.Out, &scan.Report{Findings: findings, Unchecked: s.unread()}, render.TextOptions{Color: s.Color})
}

func (s *session) paint(sign, line string) string {
	color := map[string]string{"+": "32", "-": "31", "!": "31", "~": "33"}[sign]
	if line = sign + " " + line; s.Color && color != "" {
		return "\x1b[" + color + "m" + line + "\x1b[0m"
	}
	return line
}

func (s *session) heading(sign, label, state string) {
	fmt.Fprintf(s.Out, "%s: %s\n", s.paint(sign, label), state)
}

func (s *session) note(line string) { fmt.Fprintln(s.Out, "   ", text.Terminal(line)) }

func (s *session) showItem(it *item) {
	if it.action == removed {
		s.heading("-", text.Terminal(text.Truncate(it.old.Name, 80)), "no live config has it any more")
		return
	}
	label := localprobe.Label(it.ref())
	switch it.action {
	case refused:
		s.heading("!", label, "not pinned, for the findings below")
		s.note(it.wayOut())
		return
	case skipped:
		s.heading("!", label, "not pinned, as its definitions could not be read in full")
	case kept:
		s.heading("=", label, "could not be read as before, so its pin is kept")
	case unchanged:
		s.heading("=", label, "unchanged; "+contents(it.old))
	case added:
		s.heading("+", label, "new; "+contents(it.pin))
	case updated:
		s.heading("~", label, it.whatChanged()+"; "+contents(it.pin))
	}
	if (it.action == added || it.action == updated) && !s.takesOneLine(it) {
		s.showApproved(it)
	}
	for _, gap := range it.seen.Gaps {
		if !s.takesOneLine(it) {
			s.note("not checked: " + gap.Why)
		}
	}
	if s.takesOneLine(it) && !it.redacted {
		return
	}
	for _, advice := range s.advice(it) {
		s.note(advice)
	}
}

func (it *item) whatChanged() string {
	sameDefinitions := len(pin.Diff(it.old.Definitions, it.pin.Definitions)) == 0
	switch {
	case it.bumped() && sameDefinitions && !it.pin.IdentityOnly:
		return it.versions() + ", with the same definitions"
	case it.bumped():
		return it.versions()
	case it.entryChanged():
		return "its entry, or a file that it starts, changed"
	case it.surroundingsChanged() && len(it.old.Surroundings) == 0:
		return "now pinned with its surroundings"
	case it.surroundingsChanged():
		return "its surroundings changed"
	case !it.stillNamed(it.old.Name):
		return "renamed from " + text.Terminal(text.Truncate(it.old.Name, 80))
	case it.old.IdentityOnly && !it.pin.IdentityOnly:
		return "read for the first time"
	case it.pin.IdentityOnly && !it.old.IdentityOnly:
		return "its definitions are dropped"
	case it.old.SignedIn != it.pin.SignedIn || it.old.FromFile != it.pin.FromFile:
		return "read in another way"
	case !sameDefinitions:
		return "its definitions changed"
	case it.acceptancesChanged():
		return "its accepted findings changed"
	case it.old.Wiring != it.pin.Wiring:
		return "the pin now follows edits to the project's own program"
	case len(it.old.Places) > 0 && !slices.Equal(it.old.Places, it.pin.Places):
		return "now declared in " + text.Terminal(text.Truncate(strings.Join(it.pin.Places, ", "), 200))
	}
	return "now pinned with what its registry serves"
}

func (it *item) versions() string {
	moved := "moved"
	if old := it.old.Package; old != nil && old.Version != "" {
		moved += " from " + old.Version
	}
	if next := it.pin.Package; next != nil {
		moved += " to " + cmp.Or(next.Version, "an unstated version")
	}
	return text.Terminal(text.Truncate(moved, 200))
}

func contents(p *scan.Pin) string {
	if p.Kind != scan.ServerSubject {
		return p.Kind.String()
	}
	if p.IdentityOnly {
		return "identity only"
	}
	names := map[scan.DefinitionKind]map[string]bool{scan.Tool: {}, scan.Prompt: {}, scan.Template: {}, scan.Instructions: {}}
	for _, d := range p.Definitions {
		if names[d.Kind] != nil {
			names[d.Kind][d.Name] = true
		}
	}
	parts := []string{text.Plural(len(names[scan.Tool]), "tool")}
	for _, kind := range []scan.DefinitionKind{scan.Prompt, scan.Template} {
		if n := len(names[kind]); n > 0 {
			parts = append(parts, text.Plural(n, strings.ReplaceAll(string(kind), "-", " ")))
		}
	}
	if len(names[scan.Instructions]) > 0 {
		parts = append(parts, "instructions")
	}
	return strings.Join(parts, ", ")
}

func (s *session) showApproved(it *item) {
	var before []scan.Definition
	if it.old != nil {
		before = it.old.Definitions
	}
	if it.old == nil || it.entryChanged() {
		s.showTarget(it.servers[0])
	}
	if it.old == nil || it.entryChanged() || it.surroundingsChanged() {
		var lines []string
		for _, server := range it.servers {
			lines = append(lines, localprobe.Surroundings(server.Ref)...)
		}
		for _, line := range slices.Compact(slices.Sorted(slices.Values(lines))) {
			s.note("with " + line)
		}
	}
	if it.pin.IdentityOnly {
		return
	}
	for _, difference := range pin.Diff(before, it.pin.Definitions) {
		what, was, is := pin.Describe(difference)
		what = text.Terminal(what)
		switch {
		case difference.Before == nil:
			s.showNew(what, gist(difference, is))
		case difference.After == nil:
			fmt.Fprintf(s.Out, "    %s\n", s.paint("-", what))
		default:
			fmt.Fprintf(s.Out, "    %s: %s\n", s.paint("~", what), render.WordDiff(was, is, s.Color))
		}
	}
}

// showTarget prints what a subject reaches or runs, and the repository's files that the pin covers.
func (s *session) showTarget(subject *scan.Subject) {
	ref := subject.Ref
	switch setting, _ := subject.Setting(); {
	case ref.URL != "" || ref.Command != "":
		s.note(cmp.Or(text.RedactURL(ref.URL), localprobe.CommandLine(ref)))
	case setting.Value != "":
		s.note(text.Truncate(text.Redact(setting.Value), maxShown))
	}
	var files []string
	for _, file := range ref.Launch.Files {
		if file.Digest != "" && !file.Indirect && !file.Own && !slices.Contains(files, file.Path) {
			files = append(files, file.Path)
		}
	}
	if len(files) > 0 {
		s.note("covers " + text.Truncate(strings.Join(files, ", "), maxShown))
	}
}

func (s *session) showNew(what, prose string) {
	fmt.Fprint(s.Out, "    ", s.paint("+", what), ":")
	if len(what)+len(prose) <= width {
		fmt.Fprintln(s.Out, "", text.Terminal(prose))
		return
	}
	fmt.Fprintln(s.Out)
	for _, line := range render.Wrap(text.Reveal(prose), width) {
		s.note("    " + line)
	}
}

// gist is what a new definition says in prose, or else all of it.
func gist(difference scan.Difference, whole string) string {
	prose := rawjson.Text(difference.After, "description")
	if difference.Kind == scan.PromptText {
		prose = ""
		for message := range rawjson.Elements(rawjson.Get(difference.After, "messages")) {
			prose += rawjson.Text(message, "content", "text") + " "
		}
	}
	line := strings.Join(strings.Fields(cmp.Or(strings.TrimSpace(prose), whole)), " ")
	if more := len([]rune(line)) - maxShown; more > 0 {
		return fmt.Sprintf("%s (%s in the lock file)", text.Truncate(line, maxShown), text.Plural(more, "more character"))
	}
	return line
}

// command returns the command line that pins this item alone.
func (it *item) command() string {
	name := pinName(it.ref())
	if it.named && !it.trusted {
		name = fullName(it.ref())
	}
	if !text.IsPlainName(name) {
		name = "NAME"
	}
	return "mcplatch pin --server " + name
}

// advice says how to get a fuller pin than this run did.
func (s *session) advice(it *item) []string {
	command := "`" + it.command()
	var lines []string
	switch {
	case it.seen.Withheld:
		lines = append(lines, "next: "+command+"` shows what it takes, and asks")
	case slices.ContainsFunc(it.seen.Gaps, func(gap scan.Gap) bool { return gap.NeedsSignIn }):
		lines = append(lines, "next: "+command+"` with --oauth or --header reads its definitions")
	}
	if it.action == skipped {
		lines = append(lines, "to approve it without its definitions: "+command+" --identity-only`")
	}
	if it.action != added && it.action != updated {
		return lines
	}
	if floats(it.servers[0]) && !s.Policy.Packages.Enabled {
		lines = append(lines, "it runs whatever is newest; "+command+" --exact` writes today's version into its entry")
	}
	if it.redacted {
		lines = append(lines, "its definitions quote a credential or one of your values, which is stored as "+text.Mask)
	}
	if s.From != nil {
		lines = append(lines, "whatever the live server offers beyond the saved file will show as drift")
	}
	return lines
}

func (s *session) tally() string {
	counts := map[action]int{}
	for _, it := range s.items {
		counts[it.action]++
	}
	var parts []string
	for i, word := range []string{added: "added", updated: "updated", removed: "removed"} {
		if n := counts[action(i)]; n > 0 && word != "" {
			parts = append(parts, fmt.Sprintf("%d %s", n, word))
		}
	}
	return strings.Join(parts, ", ")
}

func (s *session) nothingToWrite() string {
	switch {
	case len(s.items) == 0 && len(s.unread()) == 0:
		return "There are no live MCP servers to pin."
	case s.outcome() != nil || slices.ContainsFunc(s.items, func(it *item) bool { return it.action == kept }):
		return "Nothing was written."
	}
	return scan.LockPath + " is up to date."
}
