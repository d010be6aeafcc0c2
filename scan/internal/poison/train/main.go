// Command train fits the detector's weights. Run it with go generate, after
// reading .ci/env. It writes weights.txt, and train/manifest.json, which says
// what they were fitted on. The same inputs give the same files.
package main

import (
	"mcplatch/scan/internal/fit"
	"mcplatch/scan/internal/poison"
)

func main() { fit.Main(sources, corporaOf, newTrainingSet, poison.FeatureNames()) }
