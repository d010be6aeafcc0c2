package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
	"mcplatch/scan/internal/shell"
)

// isRunKey reports whether the text under a key is run as a command.
func isRunKey(key string) bool {
	return strings.HasSuffix(key, "command") || strings.HasSuffix(key, "args") || strings.HasSuffix(key, "script") ||
		oneOf(key, "run", "scripts", "commands", "cmd", "cmds", "entrypoint", "shell", "bash", "pwsh", "powershell", "tasks", "init", "install", "inithook", "hooks")
}

// embeddedString reads a value of a data file that is a script or a config.
func (v view) embeddedString(node *jsontree.Node, p position) {
	text := strings.TrimSpace(node.Text)
	named := v.reader == actions && p.key == "mcpconfig"
	if p.runs && strings.Contains(p.image, "mcp-gateway") {
		v.embed(node.Text, node.Start).arguments(shell.Word{Text: "gateway"})
		return
	}
	if !v.spend(len(text)) || !named && !speaksOfMCP(text) && (v.reader != actions || p.key != "settings") {
		return
	}
	if v.kind == scan.KindConfig && (p.runs || v.reader == actions) {
		v.kind = scan.KindScript
	}
	start := node.Start
	if rest := v.text[min(start, len(v.text)):]; strings.IndexAny(rest[:min(1, len(rest))], "|>") == 0 {
		start += strings.IndexByte(rest, '\n') + 1 // past the header of a YAML block
	}
	file := formatOf(p.key)
	switch {
	case named:
		v.configArgument(shell.Word{Text: node.Text, Start: start, End: node.End})
	case v.reader == actions && p.key == "allowedtools":
		v.allowedTools("allowed_tools", text, v.at(node))
	case p.key == "claudeargs" || p.key == "codexargs":
		v.embed(node.Text, start).arguments()
	case file.isData() || file == scriptFormat:
		v.embed(node.Text, start).snippet(path.Ext(p.key)[1:])
	case text[0] == '{' && (v.reader == actions || containsAny(p.key, "mcp", "config", "settings")):
		v.embed(node.Text, start).snippet("json")
	case p.runs:
		v.embed(node.Text, start).script(shell.POSIX)
	}
}

// arguments reads options that follow words, spread over lines without escapes.
func (v view) arguments(words ...shell.Word) {
	for command := range shell.Commands(v.text, shell.POSIX) {
		if words = append(words, command.Words...); len(words) >= shell.MaxWords {
			v.refuse("a command in it is longer than %d KiB", maxCommand>>10)
			return
		}
	}
	v.command(shell.Command{Words: words}, shell.POSIX)
}

// embeddedList reads a list that is one command, and reports whether it is.
func (v view) embeddedList(list *jsontree.Node, p position) bool {
	var words []shell.Word
	for _, item := range list.List() {
		if item.Text == "" || !p.runs {
			return false
		}
		words = append(words, shell.Word{Text: item.Text, Start: item.Start, End: item.End})
	}
	isOption := func(word shell.Word) bool {
		return word.Text == "mcp" || strings.HasPrefix(word.Text, "--") && !strings.Contains(word.Text, " ")
	}
	if !slices.ContainsFunc(words, isOption) {
		return false
	}
	if strings.Contains(p.image, "mcp-gateway") {
		words = append(words, shell.Word{Text: "gateway"})
	} else {
		v = v.loadedBy(scan.KindScript)
	}
	v.command(shell.Command{Words: words}, shell.POSIX)
	return true
}
