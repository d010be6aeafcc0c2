// Command train fits the detector's weights. Run it with go generate, after
// reading .ci/env. It writes weights.txt, and train/manifest.json, which says
// what they were fitted on. The same inputs give the same files.
package main

import (
	"fmt"
	"os"

	"mcplatch/scan/internal/fit"
	"mcplatch/scan/internal/poison"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(1)
	}
}

func run() error {
	in, err := fit.Read(".", sources)
	if err != nil {
		return err
	}
	all, err := corporaOf(in)
	if err != nil {
		return err
	}
	return in.Write(".", newTrainingSet(all).Fit(poison.FeatureNames(), fit.EveryRow))
}
