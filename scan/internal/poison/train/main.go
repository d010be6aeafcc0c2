// Command train fits the detector's weights. Run it with go generate, after
// reading .ci/env. It writes weights.txt, and train/manifest.json, which says
// what they were fitted on. The same inputs give the same files.
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// The generated files, from the detector's directory.
const weightsFile, manifestFile = "weights.txt", "train/manifest.json"

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(1)
	}
}

func run() error {
	in, err := readInputs(".")
	if err != nil {
		return err
	}
	all, err := in.corpora()
	if err != nil {
		return err
	}
	fitted := newTrainingSet(all).fit(everyRow)
	if err := os.WriteFile(weightsFile, []byte(fitted), 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.FromSlash(manifestFile), in.manifest(fitted), 0o644)
}
