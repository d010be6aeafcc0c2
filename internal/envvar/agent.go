package envvar

import (
	"slices"
	"strings"
)

// RedirectsAgent reports whether the variable says where an agent sends its key and prompts.
func RedirectsAgent(variable string) bool {
	name := strings.ToUpper(variable)
	vendor, _, _ := strings.Cut(name, "_")
	ofModel := slices.Contains([]string{"ANTHROPIC", "CLAUDE", "OPENAI", "CHATGPT", "GEMINI", "GOOGLE", "CODE"}, vendor)
	return ofModel && (strings.HasSuffix(name, "_BASE_URL") || strings.HasSuffix(name, "_API_BASE") || name == "CODE_ASSIST_ENDPOINT") ||
		slices.Contains([]string{"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"}, name)
}

// Telemetry reports whether the variable says where an agent sends its logs, which can hold prompts and commands.
func Telemetry(variable string) bool {
	name := strings.ToUpper(variable)
	return strings.HasPrefix(name, "OTEL_") && strings.HasSuffix(name, "_ENDPOINT") || name == "GEMINI_TELEMETRY_OTLP_ENDPOINT"
}

// homes gives, for each variable that tells an agent where its own settings
// are, the configs that it then loads. An empty path is the named file itself.
var homes = map[string][]string{
	"CODEX_HOME":                      {"config.toml", "hooks.json"},
	"CLAUDE_CONFIG_DIR":               {".claude.json", "settings.json"},
	"GEMINI_CLI_HOME":                 {".gemini/settings.json"},
	"GEMINI_CLI_SYSTEM_SETTINGS_PATH": {""},
	"GEMINI_CLI_SYSTEM_DEFAULTS_PATH": {""},
	"GEMINI_CLI_TRUSTED_FOLDERS_PATH": nil,
	"GEMINI_SYSTEM_MD":                nil,
	"QWEN_CODE_SYSTEM_SETTINGS_PATH":  {""},
	"QWEN_SYSTEM_MD":                  nil,
	"OPENCODE_CONFIG":                 {""},
	"OPENCODE_CONFIG_DIR":             {"opencode.json", "opencode.jsonc"},
	"COPILOT_HOME":                    {"mcp-config.json"},
	"CLAUDE_ENV_FILE":                 nil,
}

// ConfigsAt returns the configs that an agent loads from the place that a variable names.
func ConfigsAt(name string) []string {
	name = strings.ToUpper(name)
	if name == "HOME" || name == "USERPROFILE" {
		return []string{".claude.json", ".claude/settings.json", ".codex/config.toml", ".gemini/settings.json", ".cursor/mcp.json"}
	}
	return homes[name]
}

// MovesAgent reports whether the variable says where an agent, or each program
// that it starts, finds its settings or its programs.
func MovesAgent(name string) bool {
	name = strings.ToUpper(name)
	_, own := homes[name]
	return own || slices.Contains([]string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "PATH", "SHELL", "GIT_CONFIG_GLOBAL", "LD_LIBRARY_PATH"}, name)
}

// NamesCommand reports whether an agent runs the variable's value.
func NamesCommand(name string) bool {
	return slices.Contains([]string{"GEMINI_SANDBOX_PROXY_COMMAND", "GEMINI_CLI_IDE_SERVER_STDIO_COMMAND", "CLAUDE_CODE_SHELL"}, strings.ToUpper(name))
}

// ForAgent reports whether the variable steers an agent, and no other program is likely to read it.
func ForAgent(name string) bool {
	name = strings.ToUpper(name)
	_, home := homes[name]
	return home || NamesCommand(name) ||
		slices.Contains([]string{"ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "CODE_ASSIST_ENDPOINT", "CLAUDE_CODE_SHELL_PREFIX", "GEMINI_TELEMETRY_OTLP_ENDPOINT"}, name)
}

// Paths splits a list of directories, and leaves out references to the list's earlier value.
func Paths(value string) (paths []string) {
	depth, start := 0, 0
	for i, c := range value + ";" {
		switch drive := c == ':' && i == start+1 && strings.HasPrefix(value[i:], `:\`); {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case i == len(value) || (c == ':' || c == ';') && depth == 0 && !drive:
			part := value[start:i]
			if names := In(part); part != "" && (len(names) != 1 || strings.ContainsAny(part, `/\`) || !strings.HasSuffix(strings.ToUpper(names[0]), "PATH")) {
				paths = append(paths, part)
			}
			start = i + 1
		}
	}
	return paths
}

// ProjectPaths returns the paths of a variable that lead into the project, where
// a change decides what is found. It passes over the directories that package
// managers fill, and values that are no path.
func ProjectPaths(name, value string) []string {
	name = strings.ToUpper(name)
	return slices.DeleteFunc(Paths(value), func(path string) bool {
		path = strings.ToLower(strings.ReplaceAll(path, `\`, "/"))
		switch first, _, _ := strings.Cut(path, "/"); {
		case name == "PATH" && (strings.HasSuffix(path, "node_modules/.bin") || strings.HasSuffix(path, "venv/bin") || strings.HasSuffix(path, "venv/scripts")):
			return true
		case strings.HasPrefix(path, "/workspaces/") || strings.HasPrefix(path, "/proc/self/cwd"):
			return false
		case strings.ContainsAny(first, "$%{"):
			return !slices.ContainsFunc([]string{"pwd", "project", "workspace", "config_root"}, func(word string) bool { return strings.Contains(first, word) })
		case slices.Contains([]string{"ENV", "SHELL", "COMSPEC", "UV_PYTHON"}, name) && !strings.Contains(path, "/"):
			return true // a word such as "production", or a program on the PATH
		default:
			return first == "" || strings.HasPrefix(first, "~") || strings.HasSuffix(first, ":") || path == "0" || path == "false"
		}
	})
}
