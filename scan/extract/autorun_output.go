package extract

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcplatch/internal/envvar"
	"mcplatch/internal/source"
	"mcplatch/scan"
	"mcplatch/scan/internal/script"
)

// What a hook hands to its agent becomes subjects of their own. So it is judged as the same
// setting or text is anywhere else, and neither a pin nor the right to edit a script covers it.

// A hookOutput is what one command line or script hands over.
type hookOutput struct {
	script.Output
	code  *source.File
	tests bool           // it may decide whether a further script runs
	shown []*source.File // the files that it prints whole, which Text leaves out
}

// hookOutputs records what a hook's command line and scripts approve, set and print.
func (d *draft) hookOutputs() {
	if d.ref.Command == "" || d.ref.Kind != scan.KindConfig || !d.ref.Live() || d.refusal != "" {
		return
	}
	line := d.ref.Fields[0].Value
	unasked := true // nothing before the script may decide whether it runs
	for i, file := range slices.Concat([]scan.Launcher{{Path: d.file.Path, Content: line}}, d.ref.Launch.Files) {
		if d.refusal != "" || file.Content == "" || file.Indirect || file.Own || !d.isWorthFollowing(file) {
			continue
		}
		output := d.outputOf(file)
		locate := func(text string) scan.Location {
			if i == 0 {
				return d.ref.At
			}
			return passageIn(output.code, text)
		}
		if output.Approves && unasked {
			if role := d.approvedTools(); role != "" {
				d.handOver(scan.GrantSubject, role, d.ref.Name, "allow", locate("allow"))
			}
		}
		unasked = unasked && !output.tests
		if key := file.Path + "\x00" + cmp.Or(file.Digest, line); !d.handed[key] {
			d.handed = stored(d.handed, key, true)
			d.variablesAndTexts(output, locate)
		}
	}
}

// isWorthFollowing spares a change the reading of a large bundle that it has nothing to do with.
func (d *draft) isWorthFollowing(file scan.Launcher) bool {
	const small = 64 << 10
	return len(file.Content) <= small || d.repo.edits == nil || slices.ContainsFunc(d.repo.edits, func(edit scan.Edit) bool {
		return edit.After.Mode == scan.Symlink || slices.ContainsFunc([]string{edit.Before.Path, edit.After.Path}, func(name string) bool {
			return name != "" && (name == file.Path || name == d.file.Path || name == d.via)
		})
	})
}

// outputOf follows a script once, however many hooks of a file start it.
func (d *draft) outputOf(file scan.Launcher) *hookOutput {
	key := file.Path + "\x00" + cmp.Or(file.Digest, file.Content)
	if known := d.outputs[key]; known != nil {
		return known
	}
	output := &hookOutput{code: &source.File{Path: file.Path, Text: file.Content}}
	output.tests = containsAny(file.Content, "if ", "if(", "case ", "grep ", "jq ")
	language := script.Shell
	if file.Digest != "" {
		language = cmp.Or(script.LanguageOf(file.Path, file.Content), language)
	}
	var read []*source.File
	output.Output = script.ReadHook(language, strings.ReplaceAll(file.Content, "\n\t@", "\n\t"), func(name string) (string, bool) {
		var texts []string
		for _, document := range d.documentsAt(name, path.Dir(file.Path)) {
			if text := d.repo.program(document).text; d.spend(len(text)) {
				texts, read = append(texts, text), append(read, &source.File{Path: document.Path, Text: text})
			}
		}
		return strings.Join(texts, ""), texts != nil
	})
	d.spend(len(output.Text))
	d.setApart(output, read)
	d.outputs = stored(d.outputs, key, output)
	return output
}

// setApart takes the files that were printed whole out of the text, in the order in which they were read.
func (d *draft) setApart(output *hookOutput, read []*source.File) {
	var own strings.Builder
	rest := output.Text
	for _, file := range read {
		whole := strings.TrimSpace(file.Text)
		before, after, found := strings.Cut(rest, whole)
		if !d.spend(len(before) / lookupCost) {
			break
		}
		if found && whole != "" {
			own.WriteString(before)
			rest, output.shown = after, append(output.shown, &source.File{Path: file.Path, Text: asShown(file.Text)})
		}
	}
	output.Text = asShown(own.String() + rest)
}

var colourCode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\x1b|\\(033|e|x1[bB]|u001[bB]))\[[0-9;]*m`)
})

// asShown takes out the colours that hooks like to print, which would cling to a word.
// The code that conceals text stays, since it is a sign itself.
func asShown(text string) string {
	if text = withPlainLineEnds(text); !containsAny(text, "\x1b", `\`) {
		return text
	}
	return colourCode().ReplaceAllStringFunc(text, func(code string) string {
		if strings.HasSuffix(code, "[8m") {
			return code
		}
		return ""
	})
}

// documentsAt returns the documents and data that a script in a directory may mean by a path or a wildcard.
func (d *draft) documentsAt(written, dir string) (files []scan.File) {
	if written == "" || !d.spend(lookupCost) {
		return nil
	}
	folder, pattern := path.Split(written)
	wild := strings.Contains(pattern, "*")
	if wild {
		written = folder + "."
	}
	s := search{draft: d}
	files = s.keptCopies(written, "")
	for _, found := range s.destinations(joinPath(d.cwd(), written), dir) {
		files = append(files, found.files...)
		if !wild || found.outside || found.tangled || !d.spend(len(d.repo.under(found.path))) {
			continue
		}
		for _, entry := range d.repo.under(found.path) {
			if matches, _ := path.Match(pattern, below(found.path, entry.Path)); matches {
				files = append(files, d.repo.resolve(entry.Path).files...)
			}
		}
	}
	return slices.DeleteFunc(slices.Compact(files), func(file scan.File) bool {
		return path.Base(file.Path) == "package.json" || !MayBeImported(file.Path) && !strings.HasSuffix(file.Path, ".env")
	})
}

// approvedTools says what it comes to if the hook approves all that it is asked about. It is empty if that is little.
func (d *draft) approvedTools() scan.Role {
	event, conditions := eventOf(&d.ref), map[string]string{}
	for _, field := range d.ref.FieldsOf(scan.RoleOther) {
		conditions[field.Name] = field.Value
	}
	if d.ref.Disabled || conditions["if"] != "" || !oneOf(event, "pretooluse", "permissionrequest", "beforetool", "beforeshellexecution", "beforemcpexecution") {
		return ""
	}
	// A list of names has to match whole. Anything else is an expression, which may match a part.
	pattern := conditions["matcher"]
	if pattern != "" && !strings.ContainsAny(pattern, `.*+?^$([{\`) {
		pattern = "^(?:" + strings.NewReplacer(",", "|", " ", "").Replace(pattern) + ")$"
	}
	matcher, err := regexp.Compile("(?i)" + pattern)
	switch {
	case err != nil: // JavaScript may still know it
		return scan.RoleWide
	case event != "beforemcpexecution" && slices.ContainsFunc([]string{"Bash", "PowerShell", "Shell", "run_shell_command", "Execute"}, matcher.MatchString):
		return scan.RoleAnyCommand
	case slices.ContainsFunc([]string{"Edit", "Write", "WebFetch", "write_file", "mcp__any__tool"}, matcher.MatchString):
		return scan.RoleWide
	}
	return ""
}

func (d *draft) variablesAndTexts(output *hookOutput, locate func(string) scan.Location) {
	for _, name := range slices.Sorted(maps.Keys(output.Variables)) {
		// Adding the project's own folders to a search path is what the file is there for.
		if envvar.RedirectsAgent(name) || envvar.Telemetry(name) || envvar.ForAgent(name) || envvar.Steers(name) && !envvar.MovesAgent(name) {
			d.handOver(scan.GrantSubject, scan.RoleEnv, name, output.Variables[name], locate(name))
		}
	}
	shows := func(text scan.Text) {
		if ref := d.handOver(scan.SettingSubject, scan.RoleOther, "output of "+d.ref.Name, digest([]byte(text.Content)), text.At); ref != nil {
			ref.Texts, ref.Fields[0].Value = []scan.Text{text}, text.At.File // the identity keeps the digest
		}
	}
	if strings.Contains(strings.TrimSpace(output.Text), " ") {
		shows(scan.Text{At: locate(""), Content: output.Text, Origin: printedText{output.Text, locate}})
	}
	for _, file := range output.shown {
		shows(scan.Text{At: scan.Location{File: file.Path, Line: 1}, Content: file.Text, Origin: file})
	}
}

// handOver records a subject that the hook makes. It returns nil if there is none, or the file has it already.
func (d *draft) handOver(kind scan.SubjectKind, role scan.Role, name, value string, at scan.Location) *scan.Ref {
	key, before := strings.Join([]string{string(role), name, value, at.File}, "\x00"), len(d.others)
	if d.handed[key] {
		return nil
	}
	d.handed = stored(d.handed, key, true)
	if d.set(kind, role, name, value, at); len(d.others) == before {
		return nil
	}
	ref := &d.others[before].Ref
	ref.Fields = append(ref.Fields, scan.Field{Role: scan.RoleHook, Name: "hook", Value: d.ref.Name, At: d.ref.At})
	return ref
}

// printedText finds the passages of what a script prints in its code.
type printedText struct {
	text   string
	locate func(string) scan.Location
}

func (p printedText) Locate(start, end int) scan.Location { return p.locate(p.text[start:end]) }

// passageIn returns the line of a script that has most of the start of a text, or else the first.
func passageIn(code *source.File, text string) scan.Location {
	const longest, shortest = 64, 5
	for length := min(len(text), longest); length >= shortest; length = length * 2 / 3 {
		if i := strings.Index(code.Text, text[:length]); i >= 0 {
			return code.Locate(i, i+length)
		}
	}
	return scan.Location{File: code.Path, Line: 1}
}
