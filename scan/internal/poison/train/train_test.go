package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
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
	var recorded manifest
	if err := json.Unmarshal([]byte(committed(t, manifestFile)), &recorded); err != nil {
		t.Fatal(err)
	}
	if digest([]byte(committed(t, weightsFile))) != recorded.Weights {
		t.Errorf("%s is not the file that was generated; restore it, or %s", weightsFile, regenerate)
	}
	if len(recorded.Inputs) != len(sources) {
		t.Fatalf("the manifest has %d sources, want %d; %s", len(recorded.Inputs), len(sources), regenerate)
	}
	for i, s := range sources {
		if s.Root != "" {
			continue // TestExternalWeights checks what is outside the repository
		}
		if in, err := s.read(".."); err != nil {
			t.Error(err)
		} else if in.SHA256 != recorded.Inputs[i].SHA256 {
			t.Errorf("%s changed after the weights were fitted; %s", s.Pattern, regenerate)
		}
	}
}
