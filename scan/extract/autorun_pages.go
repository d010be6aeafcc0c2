package extract

import (
	"iter"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/internal/syntax"
)

// page reads a skill or a command for hooks in its front matter, and for inline
// shell that runs without a prompt: all of it if unasked, else what the page or the settings allow.
func (v view) page(unasked bool) {
	if !mayRunSomething(v.text) {
		return
	}
	if len(v.text) > maxParse {
		v.refuse("it is larger than %d MiB", maxParse>>20)
		return
	}
	matter, _ := frontMatter(v.text)
	keys := v.matterKeys(matter)
	v.events(keys.Get("hooks"))
	allowed := shellRules(v.joined(leaves(keys.Get("allowed-tools"), nil)))
	for start, end := range inlineShell(v.text) {
		line := strings.ReplaceAll(strings.TrimSpace(v.text[start:end]), "\r\n", "\n")
		if !v.spend(lookupCost + len(line)*len(allowed)) {
			return
		}
		if unasked || slices.ContainsFunc(allowed, func(prefix string) bool { return strings.Contains(withoutQuotes(line), prefix) }) {
			v.commandAutorun(inlineName, []string{line}, v.locate(start, end)).finishAutorun()
		} else if v.reader == claudeCode {
			v.allowedBySettings(line, v.locate(start, end))
		}
	}
}

// inlineShellMarks open a command that a page runs, within a line or as a block.
var inlineShellMarks = []string{"!`", "```!"}

// mayRunSomething is the cheap test that a page has hooks or inline shell.
func mayRunSomething(text string) bool {
	matter, _ := frontMatter(text)
	return strings.Contains(unescapeLetters(matter), "hooks") || strings.Contains(text, "!") && containsAny(text, inlineShellMarks...)
}

// matterKeys parses front matter. Real ones are often invalid, as with a colon
// in the description, and clients read on. So the keys that matter get a second
// try, with all others blanked out.
func (v view) matterKeys(matter string) *jsontree.Node {
	documents, err := syntax.YAML(matter)
	if err != nil {
		var kept strings.Builder
		keep := false
		for line := range strings.Lines(matter) {
			if key, _, found := strings.Cut(line, ":"); found && !strings.ContainsRune(" \t-#", rune(line[0])) {
				keep = oneOf(strings.Trim(key, `"' `), "hooks", "allowed-tools")
			}
			if !keep {
				line = strings.Repeat(" ", len(line)-1) + "\n"
			}
			kept.WriteString(line)
		}
		v.refuseLimit(err)
		if documents, err = syntax.YAML(kept.String()); err != nil {
			v.refuse("the hooks or allowed-tools of its front matter are not valid YAML")
		}
	}
	if len(documents) == 0 {
		return nil
	}
	return documents[0]
}

// shellRules returns how the commands start that a list such as "Read, Bash(git diff:*)" allows.
func shellRules(tools string) (prefixes []string) {
	for _, tool := range []string{"Bash", "PowerShell"} {
		for _, rest := range strings.Split(tools, tool)[1:] {
			prefix := ""
			if rule, limited := strings.CutPrefix(rest, "("); limited {
				prefix = rule[:strings.IndexAny(rule+")", "*)")]
			}
			prefixes = append(prefixes, withoutQuotes(strings.TrimRight(prefix, ": ")))
		}
	}
	if strings.TrimSpace(tools) == "*" {
		return []string{""}
	}
	return prefixes
}

func withoutQuotes(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `"`, ""), "'", "")
}

// inlineShell yields the bounds of each !`command` that follows white space, and of each ```! block.
func inlineShell(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for from := 0; ; {
			i := strings.IndexByte(text[from:], '!')
			if i < 0 {
				return
			}
			mark := from + i
			from = mark + 1
			closing := "```"
			switch {
			case strings.HasSuffix(text[:mark], closing):
			case strings.HasPrefix(text[from:], "`") && (mark == 0 || text[mark-1] <= ' '):
				closing, from = "`", from+1
			default:
				continue
			}
			length := strings.Index(text[from:], closing)
			if length < 0 {
				continue
			}
			if !yield(from, from+length) {
				return
			}
			from += length + len(closing)
		}
	}
}
