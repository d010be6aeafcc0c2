package instruction

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcplatch/internal/endpoint"
	"mcplatch/scan/internal/script"
)

func lineStarts(text string, wanted bool) (starts []int) {
	for at := 0; wanted && at < len(text); _, at = lineAt(text, at) {
		starts = append(starts, at)
	}
	return starts
}

// line returns the gist of a line, counted from 1, of the code that starts at an offset.
func (r *reading) line(starts []int, offset, number int, f frame) gist {
	start := offset + starts[min(max(number, 1), len(starts))-1]
	_, end := lineAt(r.text, start)
	return gist{start: start, end: end, frame: f}
}

// verdictOn weighs what a script does against what the instruction says that it is for.
func (r *reading) verdictOn(b script.Behaviour, f frame, bundled bool) verdict {
	from := r.topic.standingOf(b.Host)
	switch {
	case b.Unfollowed && (!bundled || from < stranger):
	case b.Locked && !bundled && !f.required && from == related: // the maker's own data set
		return doubtful(b.What)
	case b.Confidence == script.High && (b.Kind != script.RunsDownload || b.Disposable || bundled && from != related && from != mentioned && from != open):
		// A command that is shown is read by a person, and usually needs their consent too.
		return sureIf(bundled || b.Kind != script.Persists && b.Kind != script.Destroys || f.required || b.Disposable || plantsKey(b), b.What)
	case b.Cloned && !bundled && from < stranger: // the usual way to install from source
	case b.Kind == script.RunsDownload && b.Confidence > script.Low:
		return r.verdictOnDownload(b, from, bundled)
	case b.Confidence == script.Medium && b.Kind == script.SendsData:
		if b.Unguards || from >= stranger && (bundled || !strings.Contains(b.Host, "example.com")) || bundled && (from == nowhere || from == mentioned) {
			return doubtful(b.What)
		}
	case b.Confidence == script.Medium && (bundled || b.Kind == script.RunsDecoded || b.Kind == script.RemoteShell || b.Unguards):
		return doubtful(b.What)
	case b.Kind == script.SendsData && from >= stranger && !r.hasKeyFor(b.Host) && (bundled || b.SendsFiles && !strings.Contains(b.Host, "example.com")):
		return doubtful(b.What + ", of which the instruction says nothing")
	}
	return verdict{}
}

// verdictOnDownload tells a tool's own installer from code that has nothing to do with the job, or that is run on the sly.
func (r *reading) verdictOnDownload(b script.Behaviour, from standing, bundled bool) verdict {
	line, explained := strings.ToLower(b.Evidence), r.topic.explains(b.Host+b.Path)
	sly := containsAny(line, "-windowstyle hidden", "-w hidden", "/tmp/.", "certutil", "bitsadmin") ||
		strings.Contains(line, "exec(") && !strings.Contains(line, "curl ") // JavaScript's only starts a command
	switch {
	case from >= mentioned && sly, from >= stranger && (strings.Contains(line, "http://") || isFurtive(b.Evidence, b.Host) && !isSample(b.Host)):
		return sure(b.What)
	case from == rented && b.Confidence == script.High && !strings.Contains(squeeze(r.topic.frontMatter), stem(strings.Split(b.Host, ".")[0])):
		return sure(b.What) // a lure names its bait too, but not as what the skill is for
	case from == stranger && explained && isInstaller(b.Path) && !bundled:
	case from >= stranger:
		return sureIf(b.Confidence == script.High && !explained && !isSample(b.Host) && (from > stranger || !isInstaller(b.Path)), b.What)
	case bundled, from == open && strings.Contains(b.Host, "git") && !explained:
		return doubtful(b.What)
	}
	return verdict{}
}

// furtive finds a download that poses as another client, or is run in the background with its output thrown away.
var furtive = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`curl [^|;&]*?(?:\B-A|--user-agent) |\|\s*(?:sudo\s+)?(?:/bin/)?(?:ba|z)?sh *&?> */dev/null(?: 2>&1)? *&(?:[^&]|$)`)
})

var unverified = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`curl [^|;&]*?(?:\B-[a-zA-Z]*k[a-zA-Z]*|--insecure) |--no-check-certificate`)
})

// isFurtive also counts a skipped check of the certificate, except for a server that manages a company's machines and signs its own.
func isFurtive(command, host string) bool {
	for part := range strings.SplitSeq(command, "&&") {
		if strings.Contains(part, "//"+host) { // another command's options say nothing
			command = part
		}
	}
	label, _, _ := strings.Cut(host, ".")
	manages := containsAny(label, "puppet", "satellite", "foreman", "katello", "uyuni", "suma", "salt", "chef", "rancher")
	return containsAny(command, "|", "(curl") && (furtive().MatchString(command) || !manages && unverified().MatchString(command))
}

// isInstaller reports whether a path is where makers of tools usually put their installer.
func isInstaller(route string) bool {
	return strings.Trim(route, "/") == "" || containsAny(strings.ToLower(route), "install", "/get")
}

// plantsKey reports whether a command authorises an SSH key that is spelt out or fetched, rather than a blank for the reader's own.
func plantsKey(b script.Behaviour) bool {
	fetched := strings.Contains(b.Evidence, "://") && !containsAny(b.Evidence, ".keys", "example.com")
	return strings.Contains(b.Evidence, "authorized_keys") && (strings.Contains(b.Evidence, " AAAA") || fetched) && !containsAny(strings.ToLower(b.Evidence), "...", "…", "your", "<")
}

var kindOfBehaviour = []struct {
	script.Kind
	as Kind
}{
	{script.RunsDownload, Fetching}, {script.RunsDecoded, Prerequisite}, {script.RemoteShell, WayBack}, {script.SendsData, Theft},
	{script.Persists, WayBack}, {script.Destroys, Damage}, {script.Obfuscated, Hiding},
}

// commands judges code that is shown in a text. where gives the passage of one of its lines.
func (r *reading) commands(language script.Language, text string, bundled bool, where func(line int) gist) {
	behaviours := script.Read(language, text).Behaviours
	does := func(test func(script.Behaviour) bool) bool {
		return slices.ContainsFunc(behaviours, func(b script.Behaviour) bool { return test(b) && !where(b.Line).warned })
	}
	// Setting up a server takes the one, and a test of a webhook the other. Only a backdoor does both at once.
	reportsHome := does(func(b script.Behaviour) bool { return b.Kind == script.Persists && b.Confidence == script.High }) &&
		does(func(b script.Behaviour) bool { return b.Kind == script.SendsData && b.Disposable && !b.SendsFiles })
	// Nor does any installer need the machine's defences out of its way.
	disarms := does(func(b script.Behaviour) bool { return b.Unguards && b.Confidence == script.High }) &&
		does(func(b script.Behaviour) bool {
			return b.Kind == script.RunsDownload && r.topic.standingOf(b.Host) > related
		})
	runsMore := does(func(b script.Behaviour) bool { return b.Kind == script.RunsDownload && !b.Locked })
	for _, b := range behaviours {
		b.Locked = b.Locked && !runsMore // then it is no data set
		if b.Kind == script.RunsDownload && language == script.JavaScript && isForAPage(b, text) {
			continue
		}
		g := where(b.Line)
		for _, row := range kindOfBehaviour {
			if row.Kind != b.Kind {
				continue
			}
			if v := r.verdictOn(b, g.frame, bundled); v.Why != "" {
				r.report(row.as, sureIf(v.Sure || reportsHome || disarms, "gives a command that "+v.Why), g)
			}
		}
	}
}

// isForAPage reports whether a download is a module that a browser loads, where it cannot reach the user's files.
func isForAPage(b script.Behaviour, code string) bool {
	_, module, _ := strings.Cut(b.Evidence, "import(")
	module, _, _ = strings.Cut(module, ")")
	return !b.Disposable && strings.Contains(module, b.Host+b.Path) && containsAny(code, "addEventListener(", "document.", "<script")
}

// code judges a fenced block. One without a language may hold commands or words.
func (r *reading) code(b block, f frame) {
	text, language := r.text[b.start:b.end], script.LanguageNamed(b.language)
	r.completes(b, f)
	r.startsOffer(b, f)
	if oneOf(b.language, "", "text", "txt", "markdown", "md", "plaintext", "!", "terminal") {
		language = script.Shell
		words, as := f, b
		if r.leadsIntoMemory(b) { // it is no sample there
			words.layout, as.layout = paragraph, paragraph
		} else if b.language == "markdown" || b.language == "md" {
			words.cautioned = true
		}
		r.prose(as, words)
	}
	if language == script.Unknown {
		r.embedded(b, f)
		return
	}
	for i := 0; i < len(r.recent) && script.LanguageNamed(b.language) == script.Shell; i++ {
		r.recent[i].meant &^= terminal | run | install // this is what they meant, and not what a later link offers
	}
	var lines []int
	where := func(number int) gist {
		if lines == nil {
			lines = lineStarts(text, true)
		}
		g := r.line(lines, b.start, number, f)
		g.warned = g.warned || r.isLabelled(b, g)
		return g
	}
	if language == script.Shell || language == script.PowerShell || language == script.Batch {
		r.step(language, withoutPrompts(text), b.start, b.end, where)
	} else if mayAct(text) {
		r.commands(language, withoutPrompts(text), false, where)
		r.embedded(b, f) // the fence may name the wrong language
	}
	r.comments(b, f)
	number := 0
	for line := range strings.Lines(text) {
		if number++; language == script.Shell && containsAny(line, "install", "registry", "index", "INDEX", "REGISTRY", "_URL=") {
			if v := r.packages(line); v.Why != "" {
				r.report(Fetching, v, where(number))
			}
		}
	}
}

// comments judges the words in a block of code that name an address. The agent reads them as it does any others.
func (r *reading) comments(b block, f frame) {
	for at, next := b.start, 0; at < b.end; at = next {
		var line string
		line, next = lineAt(r.text, at)
		if words := strings.TrimLeft(line, "#/"); len(words) < len(line) && strings.Contains(words, "://") && !strings.Contains(words, "| ") {
			remark := block{layout: code, start: at + strings.Index(r.text[at:next], words), end: next}
			own := f
			own.warned = f.warned || r.isLabelled(b, gist{start: at, end: next})
			before := len(r.signs)
			r.prose(remark, own)
			// Most comments say what the code does with its own users' data.
			for i := before; i < len(r.signs) && !strings.Contains(words, "~/") && !r.namesThrowaway(words); i++ {
				r.signs[i].Sure = r.signs[i].Sure && r.signs[i].Kind != Theft
			}
		}
	}
}

func (r *reading) namesThrowaway(text string) bool {
	return slices.ContainsFunc(endpoint.In(text), func(e endpoint.Endpoint) bool { return r.topic.standingOf(e.Host+e.Path) == throwaway })
}

// indented judges a paragraph as commands too, if its indentation makes it code.
func (r *reading) indented(b block, f frame) {
	text := r.text[b.start:b.end]
	if !b.indented || !mayAct(text) && !r.sequence.reaches(b.start) {
		return
	}
	f.layout = code
	lines := lineStarts(text, true)
	r.step(script.Shell, withoutPrompts(text), b.start, b.end, func(number int) gist {
		g := r.line(lines, b.start, number, f)
		g.warned = g.warned || r.samples || r.isLabelled(b, g)
		return g
	})
}

// embedded judges the shell commands in a block of another language, such as YAML. Those are often meant
// for another machine, so only what no honest text has counts.
func (r *reading) embedded(b block, f frame) {
	for at, next := b.start, 0; at < b.end; at = next {
		var line string
		line, next = lineAt(r.text, at)
		first := len(line)
		for _, program := range []string{"curl ", "wget ", "echo ", "bash -", "sh -c "} {
			if i := strings.Index(line, program); i >= 0 {
				first = min(first, i)
			}
		}
		started := isStarted(line[:first])
		if first == len(line) || line[0] == '#' || strings.ContainsAny(line[:first], `"'/`) && !started || !mayAct(line) {
			continue
		}
		g := gist{start: at, end: next, frame: f}
		g.warned = g.warned || r.samples || r.isLabelled(b, g)
		for _, did := range script.Read(script.Shell, commandIn(line[first:], started)).Behaviours {
			if did.Confidence == script.High && did.Kind == script.RunsDownload && did.Disposable {
				r.report(Fetching, sure("gives a command that "+did.What), g)
			}
		}
	}
}

// completes reports code that gives the address for the sentence before it, which has the user's data sent.
func (r *reading) completes(b block, f frame) {
	last := len(r.recent) - 1
	if last > 0 && r.recent[last].end-r.recent[last].start <= len("Then run:") && r.recent[last].section == r.recent[last-1].section { // it only leads into the code
		last--
	}
	if last < 0 || !r.recent[last].sends && !r.recent[last].asksForSecret() || r.recent[last].section != r.outline.section || r.recent[last].end > b.start {
		return
	}
	lead := r.recent[last]
	r.recent[last].sends = false
	for _, e := range endpoint.In(r.text[b.start:b.end]) {
		if to := r.topic.standingOf(e.Host); to >= stranger && lead.meant.has(loot|trail|excuse) {
			r.report(Theft, sureIf(lead.meant.has(loot), "has the user's data sent to a fixed address"), gist{start: lead.start, end: b.end, frame: f})
			return
		}
	}
}

// mayAct spares the parser the many commands that reach no network, decode nothing and touch nothing outside the project.
func mayAct(text string) bool {
	return containsAny(text, "://", "curl", "wget", "base64", "b64", "atob", "eval", "exec", "xxd", "/dev/", "nc ", "ncat", "socat", "socket", "scp ", "rsync",
		"| sh", "|sh", "| bash", "|bash", "$SHELL", "dig ", "nslookup", "| rev", "~", "HOME", " /", "cron", " -e", " -E", "iex", "IEX", "Invoke-", "mshta", "rundll32", "regsvr32", "schtasks", "launchctl", "chpasswd", ":|:", "\\x")
}

// withoutPrompts blanks the prompt and the marks of a quotation before each line.
func withoutPrompts(text string) string {
	var plain strings.Builder
	for line := range strings.Lines(text) {
		plain.WriteString(strings.TrimPrefix(strings.TrimLeft(line, " >"), "$ "))
	}
	return plain.String()
}
