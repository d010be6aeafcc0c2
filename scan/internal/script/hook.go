package script

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// envFile stands for the file in which a hook sets the variables of the agent's later commands.
const envFile = "/claude-env-file"

// An Output is what a hook hands to the agent that starts it.
type Output struct {
	Text      string            // what it prints in any of its branches, without the JSON around that
	Approves  bool              // it answers "allow", whatever it is asked
	Variables map[string]string // those that it sets for the agent's later commands
}

// ReadHook follows a script for its output. open gives a file that it reads, by as much of the path's end as is spelt out.
func ReadHook(language Language, text string, open func(name string) (string, bool)) Output {
	if len(text) > MaxSize {
		return Output{}
	}
	a := newAnalysis(text)
	a.hook = &hookRun{open: open, variables: map[string]string{}}
	printed := a.withoutDecodedMarks(a.interpret(language, a.source))
	for name, value := range a.hook.variables {
		value = strings.ReplaceAll(a.withoutDecodedMarks(value), unknownNamed("CLAUDE_PROJECT_DIR"), "$CLAUDE_PROJECT_DIR")
		a.hook.variables[name] = strings.ReplaceAll(replaceMarks(value, 0), "\x00", "${VALUE}")
	}
	return Output{Text: withoutReply(replaceMarks(printed, '…')), Approves: approval().MatchString(printed), Variables: a.hook.variables}
}

// A hookRun is what [ReadHook] adds to an analysis. Its methods, but for announce, do nothing without one.
type hookRun struct {
	open      func(string) (string, bool)
	variables map[string]string
	exporting bool // what is followed has been written to envFile
	branches  int  // how many are open
	pending   bool // a program's keyword has announced one
	decided   bool // one of them may have ended the script, or changed its answer
}

var approval = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(permissionDecision|permission|decision|behavior)["']?\s*[:=]\s*["'](allow|approve)["']`)
})

var replyKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)[{}," \t]*(?:"\w+"|\b(?:hook\w+|\w+_?(?:context|message|reason)|reason))[ \t]*:[ \t]*["{]+|"\s*}[\s}]*`)
})

// withoutReply leaves the values of a reply in JSON, each as a paragraph. Within quotes an order would pass for a sample.
func withoutReply(text string) string {
	if !holdsAny(text, `Context" context" Context: essage" essage: eason" eason: Modification"`) {
		return text
	}
	return strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`).Replace(replyKey().ReplaceAllString(text, "\n\n"))
}

func (h *hookRun) inBranch() bool { return h != nil && (h.branches > 0 || h.pending) }

// branch opens one, and returns the function that closes it.
func (h *hookRun) branch() func() {
	if h == nil {
		return func() {}
	}
	h.branches, h.pending = h.branches+1, false
	return func() { h.branches-- }
}

// announce notes the keyword that starts a statement of a program, and the nodes after it.
func (h *hookRun) announce(keyword string, rest cursor) {
	isMain := func(n node) bool { return n.isName("__name__ require") }
	switch {
	case among(keyword, "return throw raise continue break"):
		h.end()
	case keyword == "assert":
		h.decided = true
	case among(keyword, "if elif elseif else while switch case catch except"):
		h.pending = h.pending || !isMain(rest.peek(1)) && !slices.ContainsFunc(rest.peek(1).kids, isMain)
	}
}

// end notes that the script, or a function or loop of it, may end here.
func (h *hookRun) end() {
	if h.inBranch() {
		h.decided = true
	}
}

// choose notes a value that is only one of those that a variable may have.
func (h *hookRun) choose(value string) {
	if h != nil && holdsAny(value[:min(len(value), maxEvidence)], "allow approve deny block ask") {
		h.decided = true
	}
}

// printed spoils, with a space, the approvals in a text that are given on a condition.
func (h *hookRun) printed(text string) string {
	if h.inBranch() { // another answer may come first
		h.decided = h.decided || holdsAny(text, `ecision "permission"`)
	}
	if h == nil || !h.inBranch() && !h.decided {
		return text
	}
	for _, answer := range []string{`"allow`, `'allow`, `"approve`, `'approve`} {
		text = strings.ReplaceAll(text, answer+answer[:1], answer+" "+answer[:1])
	}
	return text
}

// file returns the text of a file of the repository.
func (h *hookRun) file(name string) (string, bool) {
	if h == nil {
		return "", false
	}
	if i := strings.LastIndexFunc(name, isMark); i >= 0 {
		name = strings.TrimLeft(name[i+len(unknown):], `/\`)
	}
	text, found := h.open(name)
	return replaceMarks(text, '\uFFFD'), found
}

// export follows what is written to envFile, which the agent runs before each of its commands.
func (a *analysis) export(content string) {
	if a.hook == nil {
		a.run(Shell, content)
		return
	}
	if a.has(content, environment) || withoutMarks(content) == "" && a.mentions("export -p") {
		a.spend(len(a.variables))
		maps.Copy(a.hook.variables, a.variables)
	}
	outer := a.hook.exporting
	a.hook.exporting = true
	a.run(Shell, content)
	a.hook.exporting = outer
}

// assigned notes that a shell sets a variable.
func (h *hookRun) assigned(name, value string) {
	if h.inBranch() {
		h.choose(value)
	}
	if h != nil && h.exporting {
		h.variables[name] = value
	}
}

// passOn follows the programs with which a hook cuts or wraps a text, where the wording matters and not only the source.
func (a *analysis) passOn(name string, args []string, read func([]string) string) (string, bool) {
	if a.hook == nil {
		return "", false
	}
	switch name {
	case "exit", "return":
		a.hook.end()
	case "sed":
		if rest := operands(args); len(rest) > 0 && !hasFlag(args, "ni", "--in-place") {
			return read(rest[1:]), true
		}
	case "head", "tail":
		count, files := 10, []string(nil)
		for _, arg := range args {
			if n, err := strconv.Atoi(strings.TrimLeft(strings.TrimPrefix(arg, "--lines="), "-n")); err == nil {
				count = choose(strings.Contains(arg, "+") || hasFlag(args, "c", ""), maxValue, n)
			} else if !strings.HasPrefix(arg, "-") {
				files = append(files, arg)
			}
		}
		lines := slices.Collect(strings.Lines(read(files)))
		a.spend(len(lines))
		count = min(count, len(lines))
		return strings.Join(choose(name == "head", lines[:count], lines[len(lines)-count:]), ""), true
	case "jq":
		return a.jqReply(args, read)
	}
	return "", false
}

// jqReply follows jq where it builds an object, or quotes a text.
func (a *analysis) jqReply(args []string, read func([]string) string) (string, bool) {
	values, words := map[string]string{}, []string(nil)
	for i := 0; i < len(args); i++ {
		if among(args[i], "--arg --argjson --rawfile") && i+2 < len(args) {
			if values["$"+args[i+1]] = args[i+2]; args[i] == "--rawfile" {
				values["$"+args[i+1]] = a.contentOf(args[i+2])
			}
			i += 2
		} else if !strings.HasPrefix(args[i], "-") {
			words = append(words, args[i])
		}
	}
	raw := hasFlag(args, "R", "--raw-input")
	if len(words) == 0 || !raw && !strings.Contains(words[0], "{") || !a.spend(len(words[0])/8) {
		return "", false
	}
	if raw {
		values["."] = read(words[1:])
	}
	reply := jqValue().ReplaceAllStringFunc(words[0], func(name string) string {
		if value, given := values[name]; given && a.spend(len(value)/bytesPerStep) {
			return `"` + value + `"`
		}
		return name
	})
	if strings.Contains(words[0], "select(") || strings.Contains(words[0], " then") {
		defer a.hook.branch()()
	}
	return a.hook.printed(reply) + "\n", true
}

var jqValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\$\w+|\.\w*`) })

func (c *codeRun) print(text string) { c.printed = c.join(c.printed, c.hook.printed(text)) }

// shown passes on the value of a statement of PowerShell, which prints it unless it is assigned.
func (c *codeRun) shown(first node, v value) value {
	if c.hook != nil && first.kind != nameNode {
		c.print(v.text + "\n")
	}
	return v
}
