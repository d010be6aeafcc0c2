package localprobe

import (
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"mcplatch/scan/probe"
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

func TestAValueIsProtectedInEachFormThatAServerMightEcho(t *testing.T) {
	v := variables{given: map[string]string{"LOGIN": "walnut/harbour", "LEVEL": "debug"}}
	v.expand("${LOGIN} ${LEVEL} ${LOGIN}")
	if want := []string{"walnut/harbour", "walnut%2Fharbour", "d2FsbnV0L2hhcmJvdXI"}; !slices.Equal(v.secrets, want) {
		t.Errorf("secrets %q, want %q", v.secrets, want)
	}
	if !slices.Equal(v.used, []string{"LOGIN", "LEVEL"}) {
		t.Errorf("used %q", v.used)
	}
}

func TestSecretsOf(t *testing.T) {
	secrets := SecretsOf(probe.Own{
		URL:    "https://notes.example/mcp?api_key=Zk39dkLq0x8vBnw72Hd&folder=documents",
		Header: http.Header{"Authorization": {"Bearer walnut-harbour"}},
		Env:    []string{"NOTES_TOKEN=Qm47xwPz1c9tLkd83Js", "EDITOR=/usr/bin/editor"},
	})
	for value, want := range map[string]bool{
		"Zk39dkLq0x8vBnw72Hd": true, "walnut-harbour": true, "Qm47xwPz1c9tLkd83Js": true, "documents": false, "/usr/bin/editor": false,
	} {
		if slices.Contains(secrets, value) != want {
			t.Errorf("%q is a secret: want %v", value, want)
		}
	}
}
