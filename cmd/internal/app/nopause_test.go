package app_test

import "os"

// No test here is about the probe's pause, so none waits for it.
var _ = os.Setenv("MCPLATCH_PROBE_PAUSE", "0s")
