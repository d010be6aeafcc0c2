package proxy

import (
	"go/build"
	"slices"
	"testing"
)

func TestRelayingAndEnforcingStayApart(t *testing.T) {
	const proxy = "mcplatch/cmd/internal/proxy/"
	for half, foreign := range map[string][]string{
		"relay":   {proxy + "enforce", proxy + "incident", proxy + "report", "mcplatch/policies", "mcplatch/scan/pin", "mcplatch/scan/rules"},
		"enforce": {proxy + "relay", "net", "net/http", "os/exec"},
	} {
		pkg, err := build.ImportDir(half, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range foreign {
			want(t, half+" imports "+path, slices.Contains(pkg.Imports, path), false)
		}
	}
}
