package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/scan/internal/fit"
)

const regenerate = "run `. .ci/env && go generate ./scan/internal/poison`"

// committed reads a file by its path from the detector's directory.
func committed(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", filepath.FromSlash(path)))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestWeightsAndCasesMatchTheManifest(t *testing.T) {
	if err := fit.Check("..", sources); err != nil {
		t.Errorf("%v; %s", err, regenerate)
	}
}
