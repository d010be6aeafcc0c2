//go:build external

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/internal/external"
)

// BenchmarkInspect judges the honest servers of the reference data, beside Python only parsing their JSON.
func BenchmarkInspect(b *testing.B) {
	files, _ := filepath.Glob(filepath.Join(external.Data(b, "tools/honest"), "*.json"))
	// The python3 on PATH may be a version manager's slow script, which would flatter the ratio.
	python, err := exec.CommandContext(b.Context(), external.Program(b, "python3"), "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		b.Fatal(err)
	}
	const parse = "import json, sys\nfor name in sys.argv[1:]: json.load(open(name, 'rb'))"
	race(b,
		contender{args: append([]string{buildProduct(b), "inspect"}, files...)},
		contender{args: append([]string{strings.TrimSpace(string(python)), "-c", parse}, files...)})
}
