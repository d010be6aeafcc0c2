package localprobe

import (
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcplatch/scan/probe"
	"mcplatch/scan/text"
)

// The clients' ways to name a variable: ${{ secrets.V }}; ${V}, ${env:V},
// ${input:V} and ${V:-default}; {env:V}; and $V at the end of a value.
var variablePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{\{ *\w+\.(\w+) *\}\}|\$\{(?:env:|input:|user_config\.)?([\w./-]+)(:-[^}]*)?\}|\{env:(\w+)\}|(?:^|^\w+ )\$([A-Z_][A-Z0-9_]*)$`)
})

// variables expands variables, and records which were used, missing or secret.
type variables struct {
	given   map[string]string // by --env; ahead of the environment
	root    string
	config  string // the directory of the config file
	used    []string
	missing []string
	secrets []string
}

func (v *variables) expand(s string) string {
	return variablePattern().ReplaceAllStringFunc(s, func(match string) string {
		groups := variablePattern().FindStringSubmatch(match)
		name, lead := groups[1]+groups[2]+groups[4]+groups[5], ""
		if groups[5] != "" {
			lead, _, _ = strings.Cut(match, "$")
		}
		if place, ok := v.place(name); ok {
			return lead + place
		}
		if value, ok := v.lookup(name); ok && (value != "" || groups[3] == "") {
			return lead + value
		}
		if fallback, ok := strings.CutPrefix(groups[3], ":-"); ok {
			return fallback
		}
		v.missing = appendNew(v.missing, name)
		return match
	})
}

// place resolves the variables that name a directory, which are no secret.
func (v *variables) place(name string) (string, bool) {
	switch name {
	case "workspaceFolder", "workspaceRoot", "CLAUDE_PROJECT_DIR", "PWD":
		return v.root, true
	case "workspaceFolderBasename":
		return filepath.Base(v.root), true
	case "CLAUDE_PLUGIN_ROOT", "extensionPath", "__dirname":
		return strings.TrimSuffix(v.config, string(filepath.Separator)+".claude-plugin"), true
	case "userHome", "HOME":
		home, err := os.UserHomeDir()
		return home, err == nil
	case "/", "pathSeparator":
		return string(filepath.Separator), true
	}
	return "", false
}

func (v *variables) lookup(name string) (string, bool) {
	value, ok := v.given[name]
	if !ok {
		value, ok = os.LookupEnv(name)
	}
	if ok {
		v.used = appendNew(v.used, name)
		v.protect(name, value)
	}
	return value, ok
}

// protect records a value as a secret, in each form that a server might echo. A
// short value counts only if its name marks it as a credential, because masking
// "true" or "debug" would damage ordinary text.
func (v *variables) protect(name, value string) {
	if _, token, ok := strings.Cut(value, " "); ok && strings.HasSuffix(strings.ToLower(name), "authorization") {
		value = token
	}
	if len(value) >= 8 || text.IsSecret(name, value) {
		for _, form := range []string{value, url.QueryEscape(value), base64.RawStdEncoding.EncodeToString([]byte(value))} {
			v.secrets = appendNew(v.secrets, form)
		}
	}
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// baseEnvironment is what a command gets unasked: enough to find programs and
// fetch packages, and none of the user's other variables.
func baseEnvironment() []string {
	names := strings.Fields(`PATH HOME USER LOGNAME SHELL TERM LANG LC_ALL TMPDIR TEMP TMP
		HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS NPM_CONFIG_REGISTRY
		XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR DOCKER_HOST
		APPDATA LOCALAPPDATA USERPROFILE USERNAME HOMEDRIVE HOMEPATH SYSTEMROOT SYSTEMDRIVE PROGRAMFILES COMSPEC PATHEXT`)
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(names, strings.ToUpper(name))
	})
}

// SecretsOf returns the user's values that a server is given, for [Conceal].
func SecretsOf(own probe.Own) []string {
	var v variables
	for name, values := range own.Header {
		for _, value := range values {
			v.protect(name, value)
		}
	}
	for _, variable := range own.Env {
		if name, value, _ := strings.Cut(variable, "="); text.IsSecret(name, value) {
			v.protect(name, value)
		}
	}
	v.protectQuery(own.URL)
	return v.secrets
}

func (v *variables) protectQuery(address string) {
	_, query, _ := strings.Cut(address, "?")
	parameters, _ := url.ParseQuery(query) // what can be read of a broken one is enough
	for name, values := range parameters {
		if text.IsSecret(name, values[0]) {
			v.protect(name, values[0])
		}
	}
}
