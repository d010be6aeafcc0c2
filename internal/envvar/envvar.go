// Package envvar knows what environment variables do, and how configs refer to
// them. It never reads the environment.
package envvar

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var defaulted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{(?:env:)?\w+:?[-=]([^{}]*)\}`)
})

// WithDefaults replaces each ${NAME:-default} by its default, which is what
// everyone who has not set the variable gets.
func WithDefaults(text string) string {
	const maxNesting = 8
	for i := 0; i < maxNesting && strings.Contains(text, "${") && defaulted().MatchString(text); i++ {
		text = defaulted().ReplaceAllString(text, "$1")
	}
	return text
}

var references = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{\{\s*(?:secrets|env|vars)\.(\w+)|\$\{\{\s*(github\.token)|\$?\{(?:env|localEnv):(\w+)|(?i:\$env:)(\w+)|\$\{?([A-Za-z_]\w*)|%([A-Za-z_]\w{2,})%`)
})

// In returns the names of the variables that text refers to, in any client's syntax.
func In(text string) []string {
	if !strings.ContainsAny(text, "${%") {
		return nil
	}
	var names []string
	for _, match := range references().FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(strings.Join(match[1:], ""), ".", "_"))
	}
	return names
}

// Credential reports whether the name is that of a token, key or password.
func Credential(name string) bool {
	words := strings.Split(strings.ToUpper(name), "_")
	return slices.Contains([]string{"TOKEN", "KEY", "APIKEY", "SECRET", "PASSWORD", "PASS", "PAT"}, words[len(words)-1])
}

// Steers reports whether the variable decides which code a program loads,
// where packages come from, or whom the program trusts on the network.
func Steers(name string) bool {
	name = strings.ToUpper(name)
	if Injects(name) || Source(name) {
		return true
	}
	for _, prefix := range []string{"NPM_CONFIG_", "YARN_", "PNPM_", "BUN_", "COREPACK_", "UV_", "PIP_", "PIPX_", "DOCKER_", "GIT_", "LD_", "DYLD_", "XDG_"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return slices.Contains([]string{
		"PATH", "PATHEXT", "HOME", "USERPROFILE", "APPDATA", "SHELL", "COMSPEC", "ENV", "NODE_PATH", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE",
		"PYTHONWARNINGS", "BROWSER", "VIRTUAL_ENV", "CLASSPATH", "RUBYLIB", "PERL5LIB", "OPENSSL_CONF", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY",
		"NODE_EXTRA_CA_CERTS", "NODE_TLS_REJECT_UNAUTHORIZED", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE",
	}, name)
}

// Injects reports whether the variable can make a program run code that its
// command line does not show.
func Injects(name string) bool {
	name = strings.ToUpper(name)
	return strings.HasPrefix(name, "BASH_FUNC_") || slices.Contains([]string{
		"NODE_OPTIONS", "NPM_CONFIG_NODE_OPTIONS", "NPM_CONFIG_SCRIPT_SHELL", "NPM_CONFIG_CALL", "BUN_OPTIONS", "LD_PRELOAD", "LD_AUDIT",
		"DYLD_INSERT_LIBRARIES", "BASH_ENV", "ZDOTDIR", "PROMPT_COMMAND", "PYTHONSTARTUP", "PERL5OPT", "RUBYOPT", "JAVA_TOOL_OPTIONS",
		"_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "DOTNET_STARTUP_HOOKS", "GIT_SSH_COMMAND", "GIT_EXTERNAL_DIFF", "CLAUDE_CODE_SHELL_PREFIX",
	}, name)
}

// Source reports whether the variable names the registry that packages come from.
func Source(name string) bool {
	name = strings.ToUpper(name)
	return strings.HasPrefix(name, "NPM_CONFIG_") && strings.HasSuffix(name, "REGISTRY") || slices.Contains([]string{
		"YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "BUN_CONFIG_REGISTRY", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS",
		"UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS", "GOPROXY",
	}, name)
}

// LoadsCode tells the loading options of a variable that [Injects] from its
// tuning ones. The name is in capitals.
func LoadsCode(name, value string) bool {
	var options []string
	switch {
	case strings.Contains(name, "JAVA"):
		options = []string{"-javaagent", "-agentlib", "-agentpath", "-Xbootclasspath", "-XX:OnError", "-XX:OnOutOfMemoryError"}
	case strings.HasSuffix(name, "_OPTIONS"):
		options = []string{"-r", "--require", "--import", "--loader", "--experimental-loader", "--experimental_loader", "--preload"}
	case name == "RUBYOPT" || name == "PERL5OPT":
		options = []string{"-r", "-M", "-m", "-d"}
	case name == "GIT_SSH_COMMAND":
		return !strings.HasPrefix(value, "ssh") || strings.Contains(strings.ToLower(value), "command") || strings.ContainsAny(value, ";|&`(")
	default:
		return strings.TrimSpace(value) != ""
	}
	return slices.ContainsFunc(strings.Fields(value), func(word string) bool {
		return slices.ContainsFunc(options, func(option string) bool { return strings.HasPrefix(strings.Trim(word, `"'`), option) })
	})
}

// OfficialSource reports whether an address is that of a usual registry, over HTTPS.
func OfficialSource(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" {
		return false
	}
	host := "." + strings.ToLower(parsed.Hostname())
	return slices.ContainsFunc([]string{"npmjs.org", "npmjs.com", "yarnpkg.com", "pypi.org", "pythonhosted.org", "pytorch.org", "golang.org", "nuget.org", "jsr.io"},
		func(domain string) bool { return strings.HasSuffix(host, "."+domain) })
}

// Fill puts a value in place of each reference to one variable.
func Fill(text, name, value string) string {
	reference := regexp.MustCompile(strings.ReplaceAll(`\$?\{(?:env:)?NAME(?::?[-=][^{}]*)?\}|\$NAME\b|%NAME%`, "NAME", regexp.QuoteMeta(name)))
	return reference.ReplaceAllLiteralString(text, value)
}
