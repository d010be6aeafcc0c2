package main

import (
	"testing"

	"mcplatch/scan/internal/fit"
)

const regenerate = "run `. .ci/env && go generate ./scan/internal/instruction`"

func TestWeightsAndCasesMatchTheManifest(t *testing.T) {
	if err := fit.Check("..", sources); err != nil {
		t.Errorf("%v; %s", err, regenerate)
	}
}
