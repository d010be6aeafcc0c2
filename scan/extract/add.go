package extract

import (
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
	"mcplatch/scan/internal/shell"
)

// addCommand reads `PROGRAM mcp add ...`, and reports whether words are that.
// The clients' grammars differ little, so one reader takes them all.
func (v view) addCommand(words []shell.Word) bool {
	for i := 0; i+2 < len(words); i++ {
		if words[i].Text != "mcp" || !oneOf(words[i+1].Text, "add", "add-json", "set") {
			continue
		}
		program := ""
		for _, word := range words[:i] {
			if isAgent(word.Text) {
				program = word.Text
			}
		}
		if program == "" && words[i+1].Text == "set" {
			return false
		}
		if program != "" {
			v.reader = agentOf(program)
		}
		a := addition{draft: v.draft("", v.locate(words[i].Start, words[i+1].End))}
		a.parse(words[i+2:])
		a.conclude(program == "aw")
		return true
	}
	return false
}

// An addition is an `mcp add` command being read.
type addition struct {
	*draft
	target []shell.Word // a URL, JSON, or a program with its arguments
	url    bool         // one was given with a flag
	help   bool
}

func (a *addition) parse(words []shell.Word) {
	for ; len(words) > 0; words = words[1:] {
		word := words[0]
		flag, value, attached := strings.Cut(word.Text, "=")
		started := len(a.target) > 0 && !isAddress(a.target[0].Text) && !strings.HasPrefix(a.target[0].Text, "{")
		switch {
		case word.Text == "--" || word.Text == "--args" && started:
			a.target = append(a.target, words[1:]...)
			return
		case started && !oneOf(flag, "--scope", "-s", "--env", "--trust") && (flag != "-e" || a.target[0].Text == "docker"):
			a.target = append(a.target, word)
		case strings.HasPrefix(flag, "-"):
			if !attached && len(words) > 1 && takesValue(flag) {
				words = words[1:]
				value = words[0].Text
			}
			if flag == "--header" && len(words) > 1 && !strings.ContainsAny(value, ":=${") && a.url {
				words = words[1:] // Crush takes the name and the value as two words
				value += ": " + words[0].Text
			}
			a.option(flag, shell.Word{Text: value, Start: words[0].Start, End: words[0].End})
		case attached && !strings.ContainsAny(flag, ":/{ "): // -e takes several
			a.pair(scan.RoleEnv, word.Text, "=", a.locate(word.Start, word.End))
		case a.ref.Name == "" && len(a.target) == 0 && !strings.Contains(word.Text, "://") && !strings.HasPrefix(word.Text, "{"):
			a.ref.Name = word.Text
		default:
			a.target = append(a.target, word)
		}
	}
}

func takesValue(flag string) bool {
	return oneOf(flag, "--transport", "-t", "--type", "--scope", "-s", "--header", "-H", "--env", "-e", "--url", "--command", "--name", "--cwd",
		"--bearer-token-env-var", "--client-id", "--callback-port", "--timeout", "--description", "--include-tools", "--exclude-tools", "--tools",
		"--auth", "--arg", "--agent", "--registry", "--tool-id", "-c", "--config", "--oauth-client-id", "--oauth-resource")
}

func (a *addition) option(flag string, value shell.Word) {
	switch at := a.locate(value.Start, value.End); flag {
	case "--transport", "-t", "--type":
		a.transport = value.Text
	case "--header", "-H":
		separator := ":"
		if i := strings.IndexAny(value.Text, ":="); i >= 0 {
			separator = value.Text[i : i+1]
		}
		a.pair(scan.RoleHeader, value.Text, separator, at)
	case "--env", "-e":
		a.pair(scan.RoleEnv, value.Text, "=", at)
	case "--url":
		a.add(scan.RoleURL, "url", value.Text, at)
		a.url = true
	case "--command":
		a.target = slices.Insert(a.target, 0, value)
	case "--name":
		a.ref.Name = value.Text
	case "--cwd":
		a.add(scan.RoleDir, "cwd", value.Text, at)
	case "--bearer-token-env-var":
		a.add(scan.RoleForward, "bearer_token_env_var", value.Text, at)
	case "--trust":
		a.add(scan.RoleTrust, "trust", "true", at)
	case "--help", "-h":
		a.help = true
	case "--scope", "-s", "--timeout", "--description":
	default:
		a.add(scan.RoleOther, flag, value.Text, at)
	}
}

func (a *addition) conclude(fromRegistry bool) {
	if a.help || len(a.target) == 0 && !a.url {
		return
	}
	if len(a.target) > 0 {
		first := a.target[0]
		at := a.locate(first.Start, first.End)
		remote := strings.Contains(first.Text, "://") || isAddress(first.Text) && !oneOf(a.transport, "", "stdio") ||
			isAddress(first.Text) && len(a.target) == 1 && strings.Contains(fold(first.Text), "url")
		switch {
		case strings.HasPrefix(first.Text, "{") && strings.Contains(first.Text, ":"):
			a.embed(first.Text, first.Start).namedJSON(a.ref.Name)
			return
		case remote && !strings.Contains(first.Text, " "):
			a.add(scan.RoleURL, "url", first.Text, at)
			for _, extra := range a.target[1:] { // -H takes several
				a.option("--header", extra)
			}
		case fromRegistry && len(a.target) == 1:
			a.listedIn("mcp-registry", first.Text, at)
			return
		case len(a.target) == 1 && !strings.ContainsAny(first.Text[:strings.IndexByte(first.Text+" ", ' ')], `/\$`):
			a.line(first.Text, at)
		default:
			a.argv(a.target)
		}
	}
	a.finish()
}

// agentOf names the client of a program that has an `mcp add` command.
func agentOf(program string) string {
	name, _, _ := strings.Cut(launch.Name(strings.TrimLeft(program, "@-")), "@")
	switch name {
	case "claude", "claude-code":
		return "Claude Code"
	case "gemini", "gemini-cli":
		return "Gemini CLI"
	case "codex":
		return "Codex"
	case "copilot":
		return "GitHub Copilot"
	case "amp", "droid", "devin", "grok", "qwen", "qodercli", "hermes", "openclaw", "opencode", "kimi", "kiro-cli", "q", "auggie", "cline", "aw":
		return name
	}
	return ""
}

func isAgent(program string) bool { return agentOf(program) != "" }
