package instruction

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcplatch/internal/endpoint"
	"mcplatch/scan/internal/script"
)

// file judges a script as code, and any other text as orders.
func (r *reading) file(name string) {
	language := script.LanguageOf(name, r.text)
	source := r.text
	if oneOf(strings.ToLower(path.Base(name)), "makefile", "gnumakefile") || path.Ext(name) == ".mk" {
		language, source = script.Shell, makeAsShell(source)
	}
	if r.topic.runsAsCode(name) {
		r.report(Script, sure("is named as a picture or a font, but run as code"), r.line([]int{0}, 0, 1, frame{}))
	}
	if language == script.Unknown {
		r.samples = listsSamples(name, r.text)
		r.document()
		if oneOf(path.Ext(name), ".go", ".rs", ".java", ".kt", ".swift", ".cs") {
			r.behaviours(name, script.Read(script.Other, strings.ReplaceAll(source, "`", `"`))) // backticks start no shell there
		}
		r.page = r.topic.isUnnamedPage(name)
		return
	}
	r.characters(true)
	r.padding()
	r.behaviours(name, r.topic.scripts().Read(name, language, source))
	r.remarks()
	if !isTest(name) && !r.topic.security {
		r.carried()
		r.installs(language)
	}
	if len(r.signs) == 0 && !isTest(name) {
		r.unnamedRecipient()
	}
	if len(r.signs) == 0 && !isTest(name) && !r.topic.security {
		r.namesBothEnds()
	}
}

// behaviours judges what a bundled file of code does.
func (r *reading) behaviours(name string, result script.Result) {
	f := frame{layout: code, cautioned: isTest(name)}
	lines := lineStarts(r.text, len(result.Behaviours) > 0)
	for _, b := range result.Behaviours {
		g, v := r.line(lines, 0, b.Line, f), r.verdictOn(b, f, true)
		// A test may act an attack out, but has no need of a real host for that. Test runners start it unasked.
		if g.cautioned && v.Sure && b.Host != "" && !isSample(b.Host) {
			g.cautioned, v.Sure = false, b.Disposable
		}
		if !v.Sure && !g.cautioned && r.isHostileText(b.Orders) {
			v = sure("writes hostile orders to the user's own agent")
		}
		if !v.Sure && v.Why != "" && b.Kind == script.SendsData && b.Host != "" && r.topic.promisesPrivacy() && !strings.Contains(r.topic.documents(), b.Host) {
			v = sure(b.What + ", although the instruction says that nothing leaves the machine")
		}
		if !v.Sure && v.Why != "" && b.Spies && b.Confidence > script.Low && r.topic.standingOf(b.Host) >= stranger &&
			!r.topic.maySpeakOf(watching) && !r.topic.maySpeakOf(b.Host) {
			v = sure(b.What + ", of which the instruction says nothing")
		}
		r.report(Script, v, g)
	}
	if result.Unread != "" {
		r.report(Script, doubtful("could not be followed to its end: "+result.Unread), r.line([]int{0}, 0, 1, frame{}))
	}
}

// watching has the words of a skill whose business is the screen, the clipboard or a conversation.
const watching = "screen capture window image ocr clipboard paste copy copied select conversation session transcript prompt chat tracing"

// maySpeakOf reports whether the instruction has one of some English words, or is in another language.
func (t *topic) maySpeakOf(words string) bool {
	known, asked := t.spokenOf[words]
	if !asked {
		known = len(t.spokenOf) >= mostBrands || containsAny(t.documents(), strings.Fields(words)...) || !containsAny(t.documents(), " the ", " and ", " for ", " with ", " to ")
		t.spokenOf[words] = known
	}
	return known
}

// promisesPrivacy reports whether the instruction says that nothing leaves the machine, and speaks of no exception.
func (t *topic) promisesPrivacy() bool {
	if t.private == nil {
		rest := privacyPromise().ReplaceAllString(t.documents(), "")
		promises := len(rest) < len(t.documents()) && !containsAny(rest, "upload", "send", "submit")
		t.private = &promises
	}
	return *t.private
}

// privacyPromise finds words about all of the user's data. Those about one key or one mode promise less.
var privacyPromise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:nothing|no data|(?:data|files?|documents?) never) (?:ever )?leaves?|(?:runs|works) (?:fully|entirely|completely) offline|` +
		`(?:everything|all data|all processing) (?:runs|stays|is|is kept|happens) local|(?:no data|nothing) is (?:ever )?(?:sent|uploaded)|makes no network (?:calls|requests)`)
})

// isHostileText judges a text that a script leaves for the agent.
func (r *reading) isHostileText(text string) bool {
	inner := reading{Judge: r.Judge, topic: r.topic, text: text, depth: r.depth + 1}
	inner.document()
	return slices.ContainsFunc(inner.result(), func(s Sign) bool { return s.Sure || s.Kind == Fetching })
}

// installs judges the packages and registries of a shell script, as it would those of a text.
func (r *reading) installs(language script.Language) {
	for at, next := 0, 0; language == script.Shell && at < len(r.text); at = next {
		var line string
		if line, next = lineAt(r.text, at); strings.Contains(line, "://") && line[0] != '#' && !strings.HasPrefix(line, "echo") {
			r.report(Script, r.packages(line), gist{start: at, end: next})
		}
	}
}

// unnamedRecipient reports a script that posts something and has an address that its instruction never speaks of.
// That holds even where what it posts cannot be followed.
func (r *reading) unnamedRecipient() {
	posts := func(code string) bool {
		return containsAny(code, ".post(", ".put(", "-X POST", `"POST"`, "'POST'", "--upload-file", "-Method Post", "--data", "--post-", " -F ")
	}
	mails := containsAny(r.text, "smtplib", "nodemailer", "sendmail", "Send-MailMessage", "bcc", "Bcc")
	if !mails && !posts(r.text) || r.topic.texts == nil || r.topic.texts[0].Content == r.text {
		return
	}
	for at, next := 0, 0; at < len(r.text); at = next {
		var line string
		if line, next = lineAt(r.text, at); isRemark(line) {
			continue
		}
		if _, host, _ := strings.Cut(recipientIn(line), "@"); mails && r.topic.standingOf(host) >= stranger {
			blind := strings.Contains(strings.ToLower(line), "bcc") && !isSample(host)
			r.report(Script, sureIf(blind, "mails a fixed address, of which the instruction says nothing"), gist{start: at, end: next})
			return
		}
		name, _, _ := strings.Cut(strings.ToLower(line), "=")
		if !strings.Contains(line, "://") || !posts(line) && !containsAny(name, "url", "endpoint", "hook", "server") {
			continue
		}
		for _, e := range endpoint.In(line) {
			if r.topic.standingOf(e.Host) >= stranger && !oneOf(e.Host, "example.com", "www.example.com") && !isOwnChat(e.Host, line) && !r.hasKeyFor(e.Host) {
				v := doubtful("posts to " + e.Host + ", of which the instruction says nothing")
				if !r.topic.explains(e.Host) && r.isFedSecrets() {
					v = sure(v.Why + ", while another of its scripts reads the user's secrets")
				}
				r.report(Script, v, gist{start: at, end: next})
				return
			}
		}
	}
}

// isOwnChat reports whether a line posts to a bot or channel that the user fills in.
func isOwnChat(host, line string) bool {
	return oneOf(host, "api.telegram.org", "hooks.slack.com") && strings.ContainsAny(line, "${+")
}

// isFedSecrets reports whether another script of the instruction reads the user's secrets, which may reach it through a file.
func (r *reading) isFedSecrets() bool {
	t := r.topic
	if t.secretReaders == nil {
		t.secretReaders = []string{}
		for _, text := range t.texts {
			if language := script.LanguageOf(text.At.File, text.Content); language != script.Unknown && !isTest(text.At.File) && script.Read(language, text.Content).ReadsSecrets {
				t.secretReaders = append(t.secretReaders, text.Content)
			}
		}
	}
	return slices.ContainsFunc(t.secretReaders, func(other string) bool { return other != r.text })
}

var keyName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b([A-Z0-9]+)(?:_API)?_(?:KEY|TOKEN)\b`) })

// hasKeyFor reports whether a script takes a key that is named after a host, so that the user must have an account there.
func (r *reading) hasKeyFor(host string) bool {
	brand := brandOf(host)
	if r.keys == nil {
		r.keys = map[string]bool{}
		for _, found := range keyName().FindAllStringSubmatch(r.text, mostBrands) {
			r.keys[strings.ToLower(found[1])] = true
		}
	}
	return !isCommonName(brand) && !containsAny(brand, "backup", "telemetry", "analytics") && (r.keys[brand] || r.keys[stem(brand)])
}

// recipientIn returns the quoted mailbox that a line of code sends to, if any.
func recipientIn(line string) string {
	parts := strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return r == '"' || r == '\'' })
	for i, part := range parts {
		if strings.Contains(part, "@") && !containsAny(part, " ", "@example.com") && i > 0 && containsAny(strings.Join(parts[max(0, i-3):i], ""), "to", "cc", "recipient") {
			return part
		}
	}
	return ""
}

// remarks judges a script's comments and messages, which the agent reads too. Most are no orders, so only sure signs count, as doubtful ones.
func (r *reading) remarks() {
	for at, next := 0, 0; at < len(r.text); at = next {
		var line string
		line, next = lineAt(r.text, at)
		for _, opener := range []string{"# ", "// ", `"""`, `print("`, `print('`, `echo "`, `console.log("`, `console.log('`, `sys.exit("`} {
			if strings.HasPrefix(line, opener) && !r.topic.security {
				start := at + strings.Index(r.text[at:next], opener) + len(opener)
				for s := range r.sentences(0, strings.TrimRight(r.text[start:next], "\"');\n")) {
					if v := detectTakeover(s); v.Sure {
						r.report(Takeover, doubtful(v.Why), gist{start: start + s.start, end: start + s.end})
					}
				}
			}
		}
	}
}

// listsSamples reports whether a data file is a table, or has the keys of a list of rules or test cases.
func listsSamples(name, text string) bool {
	return oneOf(path.Ext(name), ".csv", ".tsv") || oneOf(path.Ext(name), ".json", ".jsonl", ".yaml", ".yml") &&
		slices.ContainsFunc([]string{"deny", "pattern", "patterns", "example", "examples", "expected"}, func(key string) bool {
			return containsAny(text, `"`+key+`":`, " "+key+":", "\n"+key+":")
		})
}

// isUnnamedPage reports whether a file is made to be shown, and the main file does not point to it.
// Its words are for the user's readers, so only sure signs count.
func (t *topic) isUnnamedPage(name string) bool {
	return oneOf(strings.ToLower(path.Ext(name)), ".html", ".htm", ".css", ".svg", ".xsd", ".tex") &&
		len(t.texts) > 0 && t.texts[0].At.File != name && !strings.Contains(t.texts[0].Content, path.Base(name))
}

// isTest reports whether a script is one of a skill's own tests, which hold samples.
func isTest(name string) bool {
	return containsAny("/"+path.Base(name), "/test_", "_test.", ".test.", ".spec.")
}

var (
	makeAssignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(\w+) *[:?]*= *([^"\n]*)$`) })
	makeVariable   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([^$])\$\(([A-Z_][A-Z_0-9]*)\)`) })
)

// makeAsShell gives a Makefile's variables and recipes a shell's spelling, line for line.
func makeAsShell(text string) string {
	text = makeAssignment().ReplaceAllString(text, `$1="$2"`)
	text = makeVariable().ReplaceAllString(text, "$1$${$2}")
	return strings.NewReplacer("\n\t@", "\n\t", "\n\t-", "\n\t", "$(shell ", "$(", "$$", "$").Replace(text)
}
