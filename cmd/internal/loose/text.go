package loose

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcplatch/internal/decode"
	"mcplatch/internal/safefile"
)

// maxSniffed is the size of the largest file whose content is asked what it is. No instruction may be larger.
const maxSniffed = 4 << 20

// IsText reports whether a file is a document or a script, which is no saved tool list.
// Where its name could be either, its content decides.
func IsText(name string) bool {
	switch {
	case isDocument(name) || isScript(name):
		return true
	case !hasExtension(name, "", ".txt", ".text", ".yaml", ".yml", ".skill", ".prompt") || IsConfig(name):
		return false
	}
	text := contentOf(name)
	return text != "" && !isAnswer(text)
}

func isDocument(name string) bool {
	return hasExtension(name, ".md", ".mdc", ".mdx", ".markdown", ".cursorrules", ".windsurfrules", ".clinerules", ".roomodes", ".goosehints")
}

func isScript(name string) bool {
	return hasExtension(name, ".sh", ".bash", ".zsh", ".ps1", ".bat", ".cmd", ".py", ".js", ".mjs", ".cjs", ".ts")
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// contentOf returns the text of a file, or nothing if it has none that can be read.
func contentOf(name string) string {
	if !isFile(name) {
		return "" // a pipe can be read only once
	}
	data, err := safefile.Read(name, maxSniffed)
	if err == nil {
		data, err = decode.Text(data)
	}
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(data))
}

// answerOpening matches how JSON, an event stream, a web page and a program's complaint begin.
var answerOpening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:\{|\[\s*(?:[{\["\]]|$)|(?:data|event|id|retry):\s*(?:[{\[\d]|message|endpoint)|HTTP/|<(?:!doctype|html|\?xml)|[45]\d\d\b|` +
		`(?:curl|wget|sh|bash|zsh|npm|fatal|panic|traceback|usage)\b ?(?:[:(]|err)|(?:\S+ ){0,2}\w*error(?::|$)|(?:unauthorized|forbidden|not found|bad gateway|bad request|null)$)`)
})

// isAnswer reports whether a text is what came of asking a server for its tools, however broken.
func isAnswer(text string) bool {
	if strings.HasPrefix(text, "---") || strings.HasPrefix(text, "# ") {
		return false
	}
	return answerOpening().MatchString(text) || listsTools(text)
}

func listsTools(text string) bool {
	return strings.Contains(text, "inputSchema") || strings.Contains(text, `"jsonrpc"`) || strings.Contains(text, `"tools":`)
}

// documents returns the documents of a folder with its scripts. It returns nothing if the
// folder has no document, or has saved tool lists, which would pass for checked.
func (t *tree) documents() (paths []string) {
	for _, file := range t.files {
		switch name := file.Path; {
		case strings.Contains(name, "/node_modules/"):
		case isDocument(name) || isScript(name):
			paths = append(paths, name)
		case hasExtension(name, "", ".json", ".jsonc", ".jsonl", ".txt"):
			if text := contentOf(t.shown(name)); listsTools(text) && isAnswer(text) {
				return nil
			}
		}
	}
	if !slices.ContainsFunc(paths, isDocument) {
		return nil
	}
	return paths
}
