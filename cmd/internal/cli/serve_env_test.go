//go:build !noapp

package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFlagBeatsItsVariableWhichBeatsTheFile(t *testing.T) {
	const saved = "MCPLATCH_TOKEN=saved\nMCPLATCH_LISTEN=file\nMCPLATCH_DATABASE=file\nMCPLATCH_WEBHOOK_SECRET=a#b=$c\nMCPLATCH_ALLOW_HOST=a.internal,b.internal\n"
	t.Setenv("MCPLATCH_TOKEN", "")
	t.Setenv("MCPLATCH_LISTEN", "variable")
	t.Setenv("MCPLATCH_DATABASE", "variable\n")
	for _, variant := range []string{
		saved,
		"\ufeff" + strings.ReplaceAll(saved, "\n", "\r\n"),
		"# The App\n\nTZ=UTC\n" + strings.ReplaceAll(saved, "\n", " # why\n"),
		strings.NewReplacer("MCPLATCH_", "export mcplatch_", "=a#b=$c", ` = "a#b=$c"`).Replace(saved),
	} {
		file := filepath.Join(t.TempDir(), "app.env")
		cmd := serveCommand()
		if err := errors.Join(os.WriteFile(file, []byte(variant), 0o600), cmd.ParseFlags([]string{"--listen", "flag"})); err != nil {
			t.Fatal(err)
		}
		if token, err := flagsFromEnvironment(cmd, file); err != nil || token != "saved" {
			t.Errorf("%q: the token is %q: %v", variant, token, err)
		}
		for name, want := range map[string]string{"listen": "flag", "database": "variable", "webhook-secret": "a#b=$c", "allow-host": "[a.internal,b.internal]"} {
			if got := cmd.Flag(name).Value.String(); got != want {
				t.Errorf("%q: %s is %q", variant, name, got)
			}
		}
	}
}
