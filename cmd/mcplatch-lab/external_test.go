//go:build external

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/cmd/internal/exit"
	"mcplatch/internal/external"
)

func TestExternalTheManualsAdapterWorks(t *testing.T) {
	external.Program(t, "sh")
	const shebang = "#!/bin/sh\n"
	_, rest, _ := strings.Cut(readManual(t), shebang)
	script, _, _ := strings.Cut(rest, "```")
	adapter := filepath.Join(t.TempDir(), "adapter")
	if err := os.WriteFile(adapter, []byte(shebang+script), 0o755); err != nil {
		t.Fatal(err)
	}
	r := results(t, exit.Pass, "--control", "grep", "--scanner", "grep="+adapter, "--case", "poison-description,rug-pull")
	if s := r.Controls[0]; s.Prevented.Count != 1 || s.Detected.Count != 1 {
		t.Errorf("%+v", r)
	}
}
