// Package mcplatch_test holds the house rules of the repository as tests.
package mcplatch_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layer ranks a package: it may import only those of its own rank or below.
func layer(path string) int {
	path = strings.TrimPrefix(path, "mcplatch/")
	switch {
	case strings.HasPrefix(path, "cmd/"):
		return 7
	case strings.HasPrefix(path, "forge/git"):
		return 6
	case strings.HasPrefix(path, "forge"):
		return 5
	case path == "scan/gate":
		return 4
	case path == "scan/rules/ruleid":
		return 1
	case strings.HasPrefix(path, "scan/") || path == "sarif":
		return 3
	case strings.HasPrefix(path, "policies"):
		return 2
	}
	return 1 // the vocabulary, and the small tools under internal/
}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestImportsRunOneWay(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "mcplatch/") && layer(imported) > layer(paths[0]) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}

func TestJudgingHasNoNetwork(t *testing.T) {
	for _, path := range goList(t, "-f", `{{join .Imports "\n"}}`, "./scan/gate", "./scan/rules", "./scan/pin", "./scan/extract/...", "./policies") {
		if slices.Contains([]string{"net/http", "os/exec", "mcplatch/scan/probe", "mcplatch/scan/wire"}, path) {
			t.Errorf("collecting or judging imports %s", path)
		}
	}
}

func TestTheProductHoldsNoLabOrFake(t *testing.T) {
	for _, path := range goList(t, "-deps", "./cmd/mcplatch") {
		if strings.HasPrefix(path, "mcplatch/cmd/internal/lab") || strings.HasPrefix(path, "mcplatch/forge/") && strings.HasSuffix(path, "test") || path == "testing" {
			t.Errorf("the product imports %s", path)
		}
	}
}

// The Action builds from source on a runner, where every further module costs time.
func TestTheActionsBuildStaysLight(t *testing.T) {
	for _, path := range goList(t, "-tags", "noapp", "-deps", "./cmd/mcplatch") {
		if strings.HasPrefix(path, "code.gitea.io/") || strings.HasPrefix(path, "mcplatch/cmd/internal/app") {
			t.Errorf("the build without the App imports %s", path)
		}
	}
}

func TestPropertyTestsAreSeeded(t *testing.T) {
	for _, line := range goList(t, "-tags", "external", "-f", `{{.ImportPath}} {{join .TestImports " "}} {{join .XTestImports " "}}`, "./...") {
		if paths := strings.Fields(line); slices.Contains(paths, "pgregory.net/rapid") && !slices.Contains(paths[1:], "mcplatch/internal/seeded") {
			t.Errorf("the tests of %s do not import internal/seeded", paths[0])
		}
	}
}
