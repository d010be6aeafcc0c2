package fit

import (
	"fmt"
	"os"
)

// Main is the whole of a generator's command. From the detector's directory, it reads the
// sources, sorts them into corpora, makes rows of those, and writes the weights and their manifest.
func Main[Corpora any](sources []Source, sort func(Inputs) (Corpora, error), rows func(Corpora) *Set, features []string) {
	var corpora Corpora
	in, err := Read(".", sources)
	if err == nil {
		corpora, err = sort(in)
	}
	if err == nil {
		err = in.write(".", rows(corpora).Fit(features, EveryRow))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(1)
	}
}
