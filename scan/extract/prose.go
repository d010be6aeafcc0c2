package extract

import (
	"html"
	"path"
	"strings"
	"unicode"

	"mcplatch/internal/syntax"
	"mcplatch/scan"
	"mcplatch/scan/internal/shell"
)

// whole reads a file in its own format. The error is a fault in data that a
// client would parse.
func (v view) whole() error {
	switch v.format {
	case proseFormat:
		return v.prose()
	case scriptFormat, batchFormat:
		v.loadedBy(scan.KindScript).script(v.format == batchFormat)
	case codeFormat:
		v.loadedBy(scan.KindCode).code(languageOf(path.Ext(fold(v.as)), v.text))
	default:
		return v.data(v.format)
	}
	v.loadedBy(scan.KindDocs).links(false)
	return nil
}

// loadedBy changes who loads a text. What is in docs stays docs.
func (v view) loadedBy(kind scan.Kind) view {
	if v.kind != scan.KindDocs {
		v.kind = kind
	}
	if kind == scan.KindDocs {
		v.reader = ""
	}
	return v
}

// frontMatter returns the YAML at the top of a page, with its opening line so
// that offsets hold, and where the rest begins. If it is never closed, both
// are the whole page, since some clients close it at dashes within a line.
func frontMatter(text string) (yaml string, end int) {
	opened := false
	for line := range strings.Lines(text) {
		switch trimmed := strings.TrimSpace(line); {
		case opened && strings.HasPrefix(line, "---"):
			return text[:end], end + len(line)
		case trimmed == "---" || trimmed == "---yaml":
			opened = true
		case !opened && trimmed != "":
			return "", 0
		}
		end += len(line)
	}
	return text, 0
}

// withLooseDescription blanks the colons of an unquoted description. They are
// invalid YAML, and so common that clients take the line as it is. Offsets stay.
func withLooseDescription(matter string) string {
	const key = "\ndescription: "
	before, rest, found := strings.Cut(matter, key)
	line := rest[:strings.IndexAny(rest+"\n", "\r\n")]
	if !found || line == "" || !unicode.IsLetter(rune(line[0])) || !strings.Contains(line, ": ") {
		return matter
	}
	if _, err := syntax.YAML(matter); err == nil { // the line lies inside some other value
		return matter
	}
	return before + key + strings.ReplaceAll(line, ":", " ") + rest[len(line):]
}

func (v view) prose() (err error) {
	matter, start := frontMatter(v.text)
	if (start > 0 || v.client != nil) && matter != "" && hinted([]byte(matter), form{format: proseFormat, client: v.client}) {
		front := v.slice(0, len(matter))
		front.text = withLooseDescription(matter)
		err = front.data(yamlFormat)
	}
	docs := v.slice(start, len(v.text)).loadedBy(scan.KindDocs)
	docs.sure = false
	var paragraphs []view
	from := 0
	for _, f := range fences(docs.text) {
		docs.slice(f.start, f.end).fenced(f)
		paragraphs, from = append(paragraphs, docs.slice(from, f.start)), f.end
	}
	for _, paragraph := range append(paragraphs, docs.slice(from, len(docs.text))) {
		paragraph.unfenced()
	}
	docs.links(true)
	return err
}

// A fence is the content of a fenced block of Markdown.
type fence struct {
	start, end int
	language   string
	quoted     bool // it stands in a block quote
}

// fences finds blocks at any indentation, since they nest in lists and tabs.
func fences(text string) (found []fence) {
	var open fence
	marker, offset := "", 0
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(strings.TrimLeft(line, " \t>"))
		if marker == "" {
			content = strings.TrimLeft(content, "-*+0123456789. ")
		}
		info := strings.TrimLeft(content, "`~")
		switch run := content[:len(content)-len(info)]; {
		case len(run) < 3:
		case marker == "" && !strings.Contains(info, "`"):
			language := strings.TrimLeft(info, " {.")
			language = language[:strings.IndexAny(language+" ", " :{},")]
			marker, open = run, fence{start: offset + len(line), language: fold(language), quoted: strings.HasPrefix(strings.TrimSpace(line), ">")}
		case marker != "" && info == "" && strings.HasPrefix(run, marker):
			marker, open.end = "", offset
			found = append(found, open)
		}
		offset += len(line)
	}
	if marker != "" {
		open.end = offset
		found = append(found, open)
	}
	return found
}

func (v view) fenced(f fence) {
	if f.quoted || f.language == "diff" {
		var plain strings.Builder
		for line := range strings.Lines(v.text) {
			content := strings.TrimLeft(line, " >")
			if !f.quoted {
				content = strings.TrimPrefix(line, "+")
			}
			if !f.quoted && line[0] == '-' {
				content = ""
			}
			plain.WriteString(strings.Repeat(" ", len(line)-len(content)) + content)
		}
		v.text = plain.String()
	}
	v.depth++
	v.snippet(f.language)
}

// unfenced reads inline code, and commands and configs that are merely indented.
func (v view) unfenced() {
	if !speaksOfMCP(v.text) {
		return
	}
	if strings.HasPrefix(path.Ext(fold(v.as)), ".htm") || strings.Contains(v.text, "&quot;") {
		v = v.embed(html.UnescapeString(v.text), 0)
	}
	v.looseJSON()
	for start := 0; start < len(v.text) && v.refusal == ""; {
		end := start
		for line := range strings.Lines(v.text[start:]) {
			if end += len(line); !strings.HasSuffix(strings.TrimSpace(line), `\`) {
				break
			}
		}
		if line := v.slice(start, end); containsAny(line.text, "mcp add", "--add-mcp", "--mcp-config") {
			line.inlineCode()
		}
		start = end
	}
}

func (v view) inlineCode() {
	if words := strings.Fields(strings.TrimLeft(v.text[:min(len(v.text), prefixLength)], " \t$>")); len(words) > 2 &&
		(words[1] == "--add-mcp" || words[1] == "mcp" && isAgent(words[0]) && (v.text[0] <= ' ' || v.text[0] == '$' || containsAny(v.text, " --", "://"))) {
		v.slice(strings.Index(v.text, words[0]), len(v.text)).script(shell.POSIX)
		return
	}
	for _, marks := range [][2]string{{"`", "`"}, {"<code>", "</code>"}} {
		for rest := v.text; ; {
			_, opened, _ := strings.Cut(rest, marks[0])
			opened = strings.TrimLeft(opened, "`")
			code, after, closed := strings.Cut(opened, marks[1])
			if !closed {
				break
			}
			start := len(v.text) - len(opened)
			v.slice(start, start+len(code)).script(shell.POSIX)
			rest = strings.TrimLeft(after, "`")
		}
	}
}

// looseJSON reads each map of servers that stands in other text.
func (v view) looseJSON() {
	for _, key := range []string{`"mcpServers"`, `"context_servers"`} {
		for from := 0; v.refusal == ""; {
			i := strings.Index(v.text[from:], key)
			if i < 0 {
				break
			}
			start := from + i
			from = start + len(key)
			if value := strings.TrimLeft(v.text[from:], ": \t\r\n"); strings.HasPrefix(value, "{") {
				from = len(v.text) - len(value) + balanced(value)
				v.embed(v.text[start:from], start).snippet("json")
			}
		}
	}
}

// balanced returns the length of the braces that text opens with.
func balanced(text string) int {
	if inside := closingBrace(text[1:]); inside >= 0 {
		return inside + len("{}")
	}
	return len(text)
}

// closingBrace returns where the brace closes that opened just before a text, or -1.
func closingBrace(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}

// snippet reads a text whose language is at best hinted at. A syntax error is not
// reported, since snippets are often elided or templated. Passing a limit is.
func (v view) snippet(language string) {
	if !v.sure && !hinted([]byte(v.text), form{format: proseFormat}) && !containsAny(v.text, "ClientTransport", `"servers"`, `"url"`) {
		return
	}
	const parserCost = 2 << 10 // against maxWork, which so allows about 16,000 snippets in a file
	if !v.spend(parserCost) {
		return
	}
	var err error
	before := len(v.refs)
	switch f := snippetFormat(v.text, language); f {
	case codeFormat:
		v.code(languageOf("."+language, v.text))
	case scriptFormat, batchFormat:
		v.script(f == batchFormat)
	default:
		err = v.data(f)
		if len(v.refs) == before && f == jsonFormat && containsAny(v.text, "mcp add", "--add-mcp") {
			v.script(shell.POSIX)
		}
	}
	if len(v.refs) == before && language != "json" && v.kind == scan.KindDocs {
		v.looseJSON()
	}
	v.refuseLimit(err)
}

func snippetFormat(text, language string) format {
	first := ""
	for line := range strings.Lines(text) {
		if first = strings.TrimSpace(line); first != "" && first[0] != '#' && !strings.HasPrefix(first, "//") {
			break
		}
	}
	word, _, _ := strings.Cut(first, " ")
	named := formatOf("." + language)
	switch {
	case strings.HasPrefix(first, "{") && named != codeFormat && named != yamlFormat || strings.HasPrefix(first, `"`) && strings.Contains(first, `":`):
		return jsonFormat
	case named == codeFormat || oneOf(language, "javascript", "typescript", "python", "python3", "golang"):
		if strings.HasPrefix(first, "{") {
			return jsonFormat
		}
		return codeFormat
	case named.isData():
		return named
	case oneOf(language, "powershell", "pwsh", "ps", "batch") || named == batchFormat:
		return batchFormat
	case strings.HasPrefix(first, "[") && strings.HasSuffix(first, "]") || strings.Contains("\n"+text, "\n[mcp_servers") && !strings.Contains(text, "<<"):
		return tomlFormat
	case first == "---" || strings.HasSuffix(word, ":") && named != scriptFormat && !strings.Contains(text, "mcp add"):
		return yamlFormat
	}
	return scriptFormat
}
