package localprobe

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcplatch/scan"
)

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

func TestACommandGetsOnlyTheVariablesThatItNames(t *testing.T) {
	t.Setenv("LOGIN", "walnut-harbour")
	t.Setenv("FORWARDED", "yes")
	t.Setenv("UNRELATED", "private")
	root := t.TempDir()
	ref := scan.Ref{Command: "notes", Args: []string{"--user", "${LOGIN}"}, Fields: []scan.Field{
		{Role: scan.RoleEnv, Name: "LEVEL", Value: "from the config"},
		{Role: scan.RoleEnv, Name: "WHO", Value: "${LOGIN}"},
		{Role: scan.RoleForward, Value: "FORWARDED"},
		{Role: scan.RoleDir, Value: "server"},
	}}
	own := newPlan(Target{Ref: ref, Root: root}, Credentials{Env: map[string]string{"LEVEL": "from the flag"}}).own
	if !slices.Equal(own.Command, []string{"notes", "--user", "walnut-harbour"}) || own.Dir != filepath.Join(root, "server") {
		t.Errorf("it starts %q in %s", own.Command, own.Dir)
	}
	added := own.Env[len(baseEnvironment()):]
	if !slices.Equal(added, []string{"WHO=walnut-harbour", "FORWARDED=yes", "LEVEL=from the flag"}) || slices.Contains(own.Env, "UNRELATED=private") {
		t.Errorf("its environment is %q", own.Env)
	}
}

func TestAHeaderFromTheFlagsReplacesThatOfTheConfig(t *testing.T) {
	ref := scan.Ref{URL: "https://notes.example/mcp", Fields: []scan.Field{{Role: scan.RoleHeader, Name: "authorization", Value: "Bearer ${UNSET_HERE}"}}}
	p := newPlan(Target{Ref: ref}, Credentials{Header: http.Header{"Authorization": {"Bearer walnut-harbour"}}})
	if got := p.own.Header.Values("Authorization"); !slices.Equal(got, []string{"Bearer walnut-harbour"}) || len(p.missing) > 0 {
		t.Errorf("it sends %q, and misses %q", got, p.missing)
	}
	if shown := p.describe(ref); strings.Contains(shown, "walnut") || !slices.Contains(p.secrets, "walnut-harbour") {
		t.Errorf("its secrets are %q, and it shows:\n%s", p.secrets, shown)
	}
}

func TestTheHostBehindAVariableIsShown(t *testing.T) {
	t.Setenv("NOTES_HOST", "notes.example")
	ref := scan.Ref{URL: "https://${NOTES_HOST}/mcp"}
	if shown := newPlan(Target{Ref: ref}, Credentials{}).describe(ref); !strings.Contains(shown, "host     notes.example") {
		t.Errorf("it shows:\n%s", shown)
	}
}
