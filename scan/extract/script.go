package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
	"mcplatch/scan/internal/shell"
)

func speaksOfMCP(text string) bool {
	return mentionsMCP([]byte(text)) || strings.Contains(text, "context_servers")
}

// script reads shell, batch, Makefile and Dockerfile text.
func (v view) script(dialect shell.Dialect) {
	if !speaksOfMCP(v.text) {
		return
	}
	for command := range shell.Commands(v.text, dialect) {
		if len(command.Words) == shell.MaxWords {
			v.refuse("a command in it is longer than %d KiB", maxCommand>>10)
		}
		if v.refusal != "" {
			return
		}
		v.command(command, dialect)
	}
}

func (v view) command(c shell.Command, dialect shell.Dialect) {
	if len(c.Words) == 1 && len(c.Inputs)+len(c.Inner) == 0 && !speaksOfMCP(c.Words[0].Text) {
		return
	}
	for _, inner := range c.Inner {
		v.embed(inner.Text, inner.Start).script(dialect)
	}
	if len(c.Words) > 1 && oneOf(c.Words[0].Text, "RUN", "CMD", "ENTRYPOINT") && strings.HasPrefix(c.Words[1].Text, "[") {
		list := v.slice(c.Words[1].Start, c.Words[len(c.Words)-1].End)
		if root, _ := jsontree.ParseString(list.text); list.embeddedList(root, position{runs: true}) {
			return
		}
	}
	if onlyPrints(c) {
		v = v.loadedBy(scan.KindDocs)
	}
	if v.addCommand(c.Words) {
		return
	}
	v.copiedConfig(c)
	v.downloadedConfig(c)
	output := c.Output
	if len(c.Words) > 1 && c.Words[0].Text == "tee" {
		output = c.Words[len(c.Words)-1].Text
	}
	writesConfig := strings.Contains(fold(path.Base(output)), "mcp")
	for _, word := range slices.Concat(v.flags(c.Words), c.Inputs) {
		if !speaksOfMCP(word.Text) && !writesConfig || !strings.ContainsAny(word.Text, " \n{") || strings.HasPrefix(word.Text, "$") {
			continue
		}
		text := word.Text
		if name, value, assigns := strings.Cut(text, "="); assigns && !strings.ContainsAny(name, " \n{[.") {
			text = value
		}
		if text == v.text {
			continue
		}
		inner := v.embed(text, word.Start)
		if inner.sure = writesConfig; !inner.jqAssignment() {
			inner.snippet("")
		}
	}
}

// onlyPrints reports whether a command shows its text to a person.
func onlyPrints(c shell.Command) bool {
	if len(c.Words) == 0 || c.Piped || c.Output != "" && formatOf(fold(path.Base(c.Output))) != proseFormat {
		return false
	}
	return oneOf(fold(strings.TrimLeft(c.Words[0].Text, "@")), "echo", "printf", "cat", "write-host", "write-output", "rem", "::") &&
		!slices.ContainsFunc(c.Words, func(word shell.Word) bool { return strings.HasPrefix(word.Text, "{") })
}

// jqAssignment reads a filter such as .mcpServers.name = {...}.
func (v view) jqAssignment() bool {
	_, after, found := strings.Cut(v.text, ".mcpServers")
	target, value, assigns := strings.Cut(after, "=")
	if value = strings.TrimSpace(value); !found || !assigns || !strings.HasPrefix(value, "{") || strings.Contains(target, "\n") {
		return false
	}
	start := strings.LastIndex(v.text, value)
	v.slice(start, start+balanced(value)).namedJSON(strings.Trim(target, `.[]"+|* `))
	return true
}

// flags reads the options through which clients take servers, and returns the
// other words.
func (v view) flags(words []shell.Word) (rest []shell.Word) {
	var overrides []shell.Word
	gateway := slices.ContainsFunc(words, func(word shell.Word) bool { return word.Text == "gateway" })
	for i := 0; i < len(words); i++ {
		flag, attached, isAttached := strings.Cut(words[i].Text, "=")
		value := words[i]
		value.Text, value.Start = attached, min(value.Start+len(flag), value.End)
		skip := 0
		if !isAttached && i+1 < len(words) {
			value, skip = words[i+1], 1
		}
		switch {
		case flag == "--add-mcp":
			v.reader = "VS Code"
			v.embed(value.Text, value.Start).namedJSON("")
		case oneOf(flag, "--mcp-config", "--additional-mcp-config", "--mcp-config-file"):
			v.configArgument(value)
			for ; i+skip+1 < len(words) && (strings.HasSuffix(words[i+skip+1].Text, ".json") || strings.HasPrefix(words[i+skip+1].Text, "{")); skip++ {
				v.configArgument(words[i+skip+1])
			}
		case oneOf(flag, "-c", "--config") && strings.HasPrefix(value.Text, "mcp_servers."):
			overrides = append(overrides, value)
		case oneOf(flag, "--allowedTools", "--allowed-tools"):
			v.allowedTools(flag, value.Text, v.locate(value.Start, value.End))
		case flag == "--servers" && gateway:
			v.catalogue(value.Text, v.locate(value.Start, value.End))
		case flag == copilotTrustVariable && attached == "true":
			v.grant(scan.RoleTrust, flag, attached, v.locate(words[i].Start, words[i].End))
		default:
			rest, skip = append(rest, words[i]), 0
		}
		i += skip
	}
	v.codexOverrides(overrides)
	return rest
}

// configArgument reads JSON, or follows the path that is given in its place.
func (v view) configArgument(value shell.Word) {
	switch text := strings.TrimSpace(value.Text); {
	case strings.HasPrefix(text, "{"):
		inner := v.embed(value.Text, value.Start)
		inner.sure = true
		inner.snippet("json")
	case text != "" && text[0] != '-':
		v.pointAt(strings.TrimPrefix(text, "@"), v.root, v.locate(value.Start, value.End), false)
	}
}

// allowedTools leaves out the tools of the servers that claude-code-action brings itself.
func (v view) allowedTools(name, list string, at scan.Location) {
	for tool := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r <= ' ' }) {
		if strings.HasPrefix(tool, "mcp__") && !strings.HasPrefix(tool, "mcp__github") {
			v.grant(scan.RoleTrust, name, tool, at)
		}
	}
}

// catalogue reads the names that Docker's gateway looks up and starts.
func (v view) catalogue(names string, at scan.Location) {
	v.reader = "Docker MCP Gateway"
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == ',' || r == ' ' }) {
		v.listedIn("docker-mcp", name, at)
	}
}

func (v view) listedIn(catalogue, name string, at scan.Location) {
	d := v.draft(name, at)
	d.ref.Launch.Package = &scan.Package{Registry: catalogue, Name: name}
	d.add(scan.RoleOther, catalogue, name, at)
	d.finish()
}

// codexOverrides reads `-c mcp_servers.name.key=value` options as one document.
func (v view) codexOverrides(overrides []shell.Word) {
	if len(overrides) == 0 {
		return
	}
	var document strings.Builder
	for _, override := range overrides {
		key, value, _ := strings.Cut(override.Text, "=")
		if value = strings.TrimSpace(value); !oneOf(value, "true", "false") && strings.IndexAny(value, `"'[{`) != 0 {
			value = "'" + value + "'" // Codex takes what is not TOML for a string
		}
		document.WriteString(key + "=" + value + "\n")
	}
	v.reader = "Codex"
	inner := v.embed(document.String(), overrides[0].Start)
	inner.sure = true
	inner.snippet("toml")
}
