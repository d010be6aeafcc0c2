package localprobe

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcplatch/internal/redact"
	"mcplatch/scan"
	"mcplatch/scan/probe"
	"mcplatch/scan/text"
)

// A plan is the command or request that probes a server with the user's own
// rights, and the description of it that the user is asked to agree to.
type plan struct {
	variables
	own   probe.Own
	shown [][2]string // a label and its text, with variables as written
}

// needsConsent reports whether the plan starts a command or uses any of the
// user's values.
func (p *plan) needsConsent() bool {
	return p.own.Command != nil || len(p.own.Header) > 0 || len(p.used)+len(p.missing) > 0 ||
		text.RedactURL(p.own.URL) != p.own.URL
}

func (p *plan) show(label, content string) { p.shown = append(p.shown, [2]string{label, content}) }

func newPlan(target Target, credentials Credentials) *plan {
	ref := target.Ref
	p := &plan{variables: variables{given: credentials.Env, root: target.Root, config: filepath.Dir(under(target.Root, ref.At.File))}}
	for _, field := range ref.Fields {
		if text.IsSecret(field.Name, field.Value) {
			p.protect(field.Name, field.Value)
		}
	}
	switch {
	case ref.URL != "":
		p.planRemote(ref, credentials)
	case ref.Command != "":
		p.planCommand(ref, credentials)
		for _, line := range Surroundings(ref) {
			p.show("with", line)
		}
	}
	if len(p.used) > 0 {
		p.show("reads", "your "+strings.Join(p.used, ", "))
	}
	return p
}

// Surroundings describes, a line each, what else in the repository steers a command.
func Surroundings(ref scan.Ref) (lines []string) {
	for _, field := range ref.Surroundings {
		lines = append(lines, fmt.Sprintf("%s=%s, from %s", field.Name, text.Truncate(shownValue(field.Name, field.Value), 200), field.At.File))
	}
	for _, file := range ref.Launch.Files {
		if file.Indirect {
			lines = append(lines, "the repository's "+file.Path)
		}
	}
	return lines
}

func (p *plan) planRemote(ref scan.Ref, credentials Credentials) {
	p.own = probe.Own{URL: p.expand(ref.URL), Header: http.Header{}}
	if ref.Transport != scan.Stdio { // a bridge's remote may speak either
		p.own.Transport = ref.Transport
	}
	p.show("contacts", text.RedactURL(ref.URL))
	if address, err := url.Parse(p.own.URL); err == nil && p.own.URL != ref.URL {
		p.show("host", address.Host)
	}
	p.protectQuery(p.own.URL)
	bridged := ref.Launch.Args
	if pkg := ref.Launch.Package; pkg != nil {
		bridged = pkg.Args // without those of the runner, such as docker's -H
	}
	for _, field := range slices.Concat(ref.Fields, bridgeHeaders(bridged)) {
		name, value, ok := headerOf(field)
		if ok && credentials.Header.Get(name) == "" {
			value = throughBridge(ref, value)
			if text.IsSecret(name, value) {
				p.protect(name, value)
			}
			p.own.Header.Add(name, p.expand(value))
			p.show("sends", name+": "+shownValue(name, value))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(credentials.Header)) {
		for _, value := range credentials.Header[name] {
			value = p.expand(value)
			p.own.Header.Add(name, value)
			p.protect(name, value)
		}
		p.show("sends", name+", as given with --header")
	}
}

// headerOf returns the header that a field makes a client send.
func headerOf(field scan.Field) (name, value string, ok bool) {
	switch {
	case field.Role == scan.RoleHeader:
		return field.Name, field.Value, true
	case field.Role != scan.RoleForward:
		return "", "", false
	case field.Name == "bearer_token_env_var":
		return "Authorization", "Bearer ${" + field.Value + "}", true
	}
	name, ok = strings.CutPrefix(field.Name, "env_http_headers.")
	return name, "${" + field.Value + "}", ok
}

// bridgeHeaders returns the headers that a bridge's arguments make it send.
func bridgeHeaders(args []string) []scan.Field {
	var headers []scan.Field
	for i, arg := range args {
		flag, attached, isAttached := strings.Cut(arg, "=")
		values := args[i+1 : min(i+3, len(args))]
		if isAttached {
			values = []string{attached}
		}
		if len(values) == 0 {
			break
		}
		name, value, whole := strings.Cut(values[0], ":")
		switch {
		case flag == "--oauth2Bearer":
			name, value = "Authorization", "Bearer "+values[0]
		case flag != "--header" && flag != "--headers" && flag != "-H":
			continue
		case !whole && len(values) > 1:
			value = values[1]
		}
		headers = append(headers, scan.Field{Role: scan.RoleHeader, Name: strings.TrimSpace(name), Value: strings.TrimSpace(value)})
	}
	return headers
}

// throughBridge resolves what a bridge would take from the entry's own environment.
func throughBridge(ref scan.Ref, value string) string {
	for _, field := range ref.FieldsOf(scan.RoleEnv) {
		value = strings.ReplaceAll(value, "${"+field.Name+"}", field.Value)
	}
	return value
}

func (p *plan) planCommand(ref scan.Ref, credentials Credentials) {
	p.own = probe.Own{Transport: scan.Stdio, Dir: p.root, Env: baseEnvironment()}
	written := append([]string{ref.Command}, ref.Args...)
	for i, redacted := range text.RedactArgs(written) {
		p.own.Command = append(p.own.Command, p.expand(written[i]))
		if redacted != written[i] {
			p.protect("token", redact.MaskedPart(written[i], redacted))
		}
	}
	p.show("starts", CommandLine(ref))
	for _, field := range ref.FieldsOf(scan.RoleDir) {
		p.own.Dir = under(p.root, p.expand(field.Value))
	}
	p.show("in", p.own.Dir)
	for _, field := range ref.Fields {
		_, given := credentials.Env[field.Name]
		switch {
		case field.Role == scan.RoleEnv && !given:
			p.own.Env = append(p.own.Env, field.Name+"="+p.expand(field.Value))
			p.show("with", field.Name+"="+quoted(shownValue(field.Name, field.Value)))
		case field.Role == scan.RoleForward:
			p.forward(field.Value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(credentials.Env)) {
		p.forward(name)
	}
}

func (p *plan) forward(name string) {
	if value, ok := p.lookup(name); ok {
		p.own.Env = append(p.own.Env, name+"="+value)
	}
}

func under(root, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(root, path)
}

func shownValue(name, value string) string {
	if text.IsSecret(name, value) {
		return unlessCode(value, text.Mask)
	}
	return unlessCode(value, text.Redact(value))
}

// unlessCode returns the redacted text, unless the masked part could hold shell
// code or a variable. The user must see those before agreeing.
func unlessCode(written, redacted string) string {
	if strings.ContainsAny(redact.MaskedPart(written, redacted), "$`;|&<>(){}\n") {
		return written
	}
	return redacted
}

// CommandLine shows all of a server's command, but for literal credentials.
func CommandLine(ref scan.Ref) string {
	written := append([]string{ref.Command}, ref.Args...)
	words := text.RedactArgs(written)
	for i := range words {
		words[i] = quoted(unlessCode(written[i], words[i]))
	}
	return strings.Join(words, " ")
}

// quoted shows where an argument begins and ends.
func quoted(word string) string {
	if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' }) {
		return strconv.Quote(word)
	}
	return word
}

func (p *plan) describe(ref scan.Ref) string {
	var out strings.Builder
	fmt.Fprintf(&out, "To read the definitions of %s, mcplatch\n", Label(ref))
	for _, line := range p.shown {
		fmt.Fprintf(&out, "  %-8s %s\n", line[0], text.Terminal(line[1]))
	}
	return out.String()
}

// Label names a server and its place for a terminal, as in "notes (.mcp.json:4)".
func Label(ref scan.Ref) string {
	name := cmp.Or(ref.Name, text.RedactURL(ref.URL), ref.Command)
	return text.Terminal(fmt.Sprintf("%s (%s:%d)", text.Truncate(text.Redact(name), 80), ref.At.File, ref.At.Line))
}
