package extract

import (
	"errors"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// Quotes around a value are syntax, which the model never sees. The judge would
// take them for the marks of a sample, and would miss what escapes spell.

// A value is a string of a data file or of front matter, with the bytes that spell it.
type value struct {
	text       string
	start, end int
}

// AsRead returns a file's text as the judge must see it if an instruction imports the file.
func AsRead(name, text string) string {
	read, _ := asRead(name, text, false, false)
	return read.Content
}

// asRead decodes the quoted values of a file. Unless it is an instruction's main file, data counts
// only under the keys of prompts. After an error, the rest of the text stays as written.
func asRead(name, text string, main, shellInBraces bool) (scan.Text, error) {
	base := fold(path.Base(name))
	f, data := formatOf(base), text
	if main && f == unreadFormat || main && f == unnamedFormat {
		f = sniffData(base, text)
	}
	switch {
	case !f.isData() && (main || f == proseFormat):
		data, _ = frontMatter(text)
	case !f.isData(), !main && (!mentionsPrompts(text) || holdsCases(name)):
		data = ""
	}
	var values []value
	var err error
	if strings.ContainsAny(data, `"'`) {
		values, err = quotedValues(data, f, main || !f.isData())
	}
	shellInBraces = shellInBraces || main && f == tomlFormat
	// A client hands such a file to the model, whatever interpreter its first line names.
	disguised := main && strings.HasPrefix(text, "#!") && (f.isData() || f == proseFormat)
	if len(values) == 0 && !disguised && (!shellInBraces || !strings.Contains(text, "!{")) {
		return scan.Text{At: scan.Location{File: name, Line: 1}, Content: text}, err
	}
	w := &rewriter{raw: text, shellInBraces: shellInBraces}
	if disguised {
		w.content.WriteByte('\n')
	}
	at := 0
	for _, v := range values {
		w.copy(at, v.start)
		w.decoded(v, f.isData())
		at = v.end
	}
	w.copy(at, len(text))
	return w.text(name), err
}

// sniffData says how a client parses a main file whose name has no telling extension.
func sniffData(base, text string) format {
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		return jsonFormat
	case strings.HasSuffix(base, "modes"):
		return yamlFormat
	}
	return proseFormat
}

func mentionsPrompts(text string) bool { return containsAny(text, "rompt", "nstruction") }

func isPromptKey(key string) bool {
	return strings.HasSuffix(key, "prompt") || strings.HasSuffix(key, "instructions") || strings.HasSuffix(key, "instruction")
}

// holdsCases reports whether a data file lies where a skill keeps the prompts that it is tested with.
func holdsCases(name string) bool {
	segments := strings.Split(fold(strings.TrimSuffix(name, path.Ext(name))), "/")
	return slices.ContainsFunc(segments[max(0, len(segments)-2):], func(s string) bool { return namesSample(s) || strings.Contains(s, "eval") })
}

// quotedValues returns, in order, the quoted strings that may be prose. Commands, patterns and the
// items of lists keep their quotes, unless their key is a prompt's. With all unset, only those are returned.
func quotedValues(data string, f format, all bool) (values []value, unread error) {
	// Clients read past faults in front matter. In a whole file, one would leave its prompt to pass for a quotation.
	strict := f.isData()
	if !strict {
		f = yamlFormat
	}
	taken := map[int]bool{} // aliases may repeat a long string many times
	var walk func(node *jsontree.Node, key string, listed bool)
	walk = func(node *jsontree.Node, key string, listed bool) {
		for _, item := range node.List() {
			walk(item, key, true)
		}
		for _, member := range node.Pairs() {
			walk(member.Value, plainKey(member.Key), false)
		}
		if node.Is(jsontree.String) && !taken[node.Start] && (isPromptKey(key) || all && !listed && !isRunKey(key) && !oneOf(key, "pattern", "example", "matcher")) {
			taken[node.Start] = true
			if v, quoted := spelling(data, node, f); quoted {
				values = append(values, v)
			}
		}
	}
	documents, err := parse(data, f)
	for _, document := range documents {
		walk(document, "", false)
	}
	if fault, ok := errors.AsType[*jsontree.Error](err); strict || ok && fault.Limit {
		unread = err
	}
	return inOrder(values), unread
}

// inOrder sorts values, and drops any that overlap.
func inOrder(values []value) []value {
	slices.SortStableFunc(values, func(a, b value) int { return a.start - b.start })
	end := 0
	return slices.DeleteFunc(values, func(v value) bool {
		if v.start < end {
			return true
		}
		end = v.end
		return false
	})
}

// spelling finds the bytes of a quoted string.
func spelling(data string, node *jsontree.Node, f format) (v value, quoted bool) {
	v = value{node.Text, node.Start, node.End}
	if f != yamlFormat {
		return v, v.start < v.end && v.end <= len(data)
	}
	// YAML's parser starts a value at its anchor or tag, and gives no end.
	for v.start < len(data) && (data[v.start] == '&' || data[v.start] == '!') {
		rest := strings.TrimLeftFunc(data[v.start:], func(r rune) bool { return r > ' ' })
		v.start = len(data) - len(strings.TrimLeft(rest, " \t\n"))
	}
	if v.start >= len(data) || data[v.start] != '"' && data[v.start] != '\'' {
		return v, false
	}
	for quote, i := data[v.start], v.start+1; i < len(data); i++ {
		switch {
		case quote == '"' && data[i] == '\\', quote == '\'' && strings.HasPrefix(data[i:], "''"):
			i++
		case data[i] == quote:
			v.end = i + 1
			return v, true
		}
	}
	return v, false
}
