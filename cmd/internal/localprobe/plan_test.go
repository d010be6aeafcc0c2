package localprobe

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcplatch/scan"
)

func TestVariables(t *testing.T) {
	t.Setenv("LOGIN", "walnut-${OTHER}")
	t.Setenv("EMPTY", "")
	for written, want := range map[string]string{
		"${LOGIN}": "walnut-${OTHER}", "a${env:LOGIN}b": "awalnut-${OTHER}b", "{env:LOGIN}": "walnut-${OTHER}",
		"${{ secrets.LOGIN }}": "walnut-${OTHER}", "Bearer $LOGIN": "Bearer walnut-${OTHER}", "${input:api-key}": "given",
		"${EMPTY:-usual}": "usual", "${UNSET_HERE:-}": "", "${workspaceFolder}${/}a": "root" + string(filepath.Separator) + "a",
		"cd $LOGIN && run": "cd $LOGIN && run", "$(whoami)": "$(whoami)",
	} {
		v := variables{root: "root", given: map[string]string{"api-key": "given"}}
		if got := v.expand(written); got != want || len(v.missing) > 0 {
			t.Errorf("%s: got %q, missing %q", written, got, v.missing)
		}
	}
	var v variables
	if v.expand("${UNSET_HERE}"); !slices.Equal(v.missing, []string{"UNSET_HERE"}) {
		t.Errorf("missing %q", v.missing)
	}
}

func TestWhatNeedsConsent(t *testing.T) {
	t.Setenv("LOGIN", "walnut-harbour")
	const address = "https://notes.example/mcp"
	remote := func(fields ...scan.Field) scan.Ref { return scan.Ref{URL: address, Fields: fields} }
	bridged := func(args ...string) scan.Ref { return scan.Ref{URL: address, Launch: scan.Launch{Args: args}} }
	for _, c := range []struct {
		ref   scan.Ref
		shown string // empty if nothing needs to be asked
	}{
		{remote(), ""},
		{remote(scan.Field{Role: scan.RoleHelper, Name: "headersHelper", Value: "print-headers"}), ""},
		{remote(scan.Field{Role: scan.RoleForward, Name: "bearer_token_env_var", Value: "LOGIN"}), "Authorization: Bearer ${LOGIN}"},
		{remote(scan.Field{Role: scan.RoleForward, Name: "env_http_headers.X-User", Value: "LOGIN"}), "X-User: ${LOGIN}"},
		{scan.Ref{
			URL: address, Fields: []scan.Field{{Role: scan.RoleEnv, Name: "AUTH", Value: "Bearer ${LOGIN}"}},
			Launch: scan.Launch{Args: []string{"mcp-remote", address, "--header", "Authorization:${AUTH}"}},
		}, "Authorization: Bearer ${LOGIN}"},
		{bridged("--header=X-User:${LOGIN}"), "X-User: ${LOGIN}"},
		{bridged("-H", "X-User", "${LOGIN}"), "X-User: ${LOGIN}"},
		{bridged("--oauth2Bearer", "${LOGIN}"), "Authorization: Bearer ${LOGIN}"},
		{bridged("--transport", "sse"), ""},
		{scan.Ref{URL: address + "?user=${LOGIN}"}, "your LOGIN"},
		{scan.Ref{URL: address + "?api_key=Zk39dkLq0x8vBnw72Hd"}, "api_key=REDACTED"},
		{scan.Ref{Command: "notes", Args: []string{"--token", "Zk39dkLq0x8vBnw72Hd", "a\x1b[2Jb"}}, `notes --token REDACTED "a\x1b[2Jb"`},
		{scan.Ref{Command: "sh", Args: []string{"-c", "API_KEY=Zk39dkLq0x8v;other notes"}}, ";other notes"},
	} {
		p := newPlan(Target{Ref: c.ref}, Credentials{})
		shown := p.describe(c.ref)
		if p.needsConsent() != (c.shown != "") || !strings.Contains(shown, c.shown) || strings.Contains(shown, "walnut") {
			t.Errorf("want %q in:\n%s", c.shown, shown)
		}
	}
}
