package pin

import (
	"fmt"
	"slices"
	"strings"

	"mcplatch/scan"
)

// maxDifferences is the most places that are listed. Past it, the two whole
// definitions are easier to read.
const maxDifferences = 12

// Describe names what a difference touches, such as `description of tool
// "summarize"`, and returns the text there before and after. Where several
// places differ, each has a line. The results hold foreign text.
func Describe(c scan.Difference) (what, before, after string) {
	what = subject(c)
	if c.Before == nil || c.After == nil {
		return what, whole(c.Kind, c.Before), whole(c.Kind, c.After)
	}
	old, current := readNeutral(c.Kind, c.Before), readNeutral(c.Kind, c.After)
	found := differences(nil, nil, &old, &current)
	if len(found) == 0 || len(found) > maxDifferences {
		return what, whole(c.Kind, c.Before), whole(c.Kind, c.After)
	}
	if len(found) == 1 && found[0].before != nil && found[0].after != nil {
		d := found[0]
		if len(d.path) > 0 && c.Kind != scan.PromptText {
			what = shortPath(d.path) + " of " + what
		}
		if d.before.shape != d.after.shape {
			return what, string(d.before.compact()), string(d.after.compact())
		}
		return what, shown(d.before), shown(d.after)
	}
	var fields, was, is []string
	for _, d := range found {
		fields = append(fields, shortPath(d.path[:1]))
		was, is = appendLine(was, d.path, d.before), appendLine(is, d.path, d.after)
	}
	if fields = slices.Compact(fields); len(fields) <= 2 && c.Kind != scan.PromptText {
		what = strings.Join(fields, " and ") + " of " + what
	}
	return what, strings.Join(was, "\n"), strings.Join(is, "\n")
}

func subject(c scan.Difference) string {
	switch c.Kind {
	case scan.Instructions:
		return "instructions"
	case scan.PromptText:
		return fmt.Sprintf("text of prompt %q", c.Name)
	case scan.CallResult:
		return fmt.Sprintf("result of tool %q", c.Name)
	}
	return fmt.Sprintf("%s %q", strings.ReplaceAll(string(c.Kind), "-", " "), c.Name)
}

// whole shows all of a definition, its description first.
func whole(kind scan.DefinitionKind, raw []byte) string {
	if raw == nil {
		return ""
	}
	v := readNeutral(kind, raw)
	if v.shape != object {
		return shown(&v)
	}
	var prose, rest []string
	for i := range v.items {
		switch item := &v.items[i]; {
		case item.key == "description":
			prose = append(prose, shown(item))
		case item.key != "name" || item.shape != str || len(v.items) == 1:
			rest = appendLine(rest, []string{item.key}, item)
		}
	}
	return strings.Join(append(prose, rest...), "\n")
}

func shown(v *value) string {
	if v.shape == str && v.text == validName(v.text) {
		return v.text
	}
	return string(v.compact())
}

func appendLine(lines, path []string, v *value) []string {
	if v == nil {
		return lines
	}
	return append(lines, validName(joinPath(path))+": "+shown(v))
}

func joinPath(path []string) string {
	return strings.ReplaceAll(strings.Join(path, "."), ".[", "[")
}

// shortPath names a place briefly enough for a message.
func shortPath(path []string) string {
	const longest = 80
	runes := []rune(validName(joinPath(path)))
	if len(runes) > longest {
		return string(runes[:longest/2]) + "…" + string(runes[len(runes)-longest/2:])
	}
	return string(runes)
}

// A difference is one place where two definitions differ. One side may be nil.
type difference struct {
	path          []string
	before, after *value
}

// differences appends to found, and stops soon after maxDifferences.
func differences(found []difference, path []string, before, after *value) []difference {
	if before == nil || after == nil || before.shape != after.shape || before.shape < array || isList(before) && isList(after) {
		if before != nil && after != nil && before.equal(after) {
			return found
		}
		return append(found, difference{slices.Clone(path), before, after})
	}
	old, current := before.items, after.items
	for i := 0; len(old)+len(current) > 0 && len(found) <= maxDifferences; i++ {
		var was, is *value
		step := fmt.Sprintf("[%d]", i)
		if len(old) > 0 && (len(current) == 0 || old[0].key <= current[0].key) {
			was, old = &old[0], old[1:]
		}
		if len(current) > 0 && (was == nil || was.key == current[0].key) {
			is, current = &current[0], current[1:]
		}
		if before.shape == object && was != nil {
			step = was.key
		} else if before.shape == object {
			step = is.key
		}
		found = differences(found, append(path, step), was, is)
	}
	return found
}

// isList reports whether v is an array of scalars, which reads best in one piece.
func isList(v *value) bool {
	return v.shape == array && !slices.ContainsFunc(v.items, func(item value) bool { return item.shape >= array })
}
