package main

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/lab/bench"
)

var update = flag.Bool("update", false, "rewrite the results in docs/lab.md")

const manual = "../../docs/lab.md"

func lab(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, log strings.Builder
	if got := run(t.Context(), args, &out, &log); got != status {
		t.Fatalf("%q: status %d, want %d\n%s%s", args, got, status, &out, &log)
	}
	return out.String(), log.String()
}

func results(t *testing.T, status int, args ...string) bench.Results {
	t.Helper()
	out, _ := lab(t, status, append(args, "--format", "json")...)
	var r bench.Results
	if err := json.Unmarshal([]byte(out), &r); err != nil || r.Schema != 1 {
		t.Fatalf("%v: %s", err, out)
	}
	return r
}

func readManual(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(page), "\r\n", "\n")
}

func TestTheManualsResultsAreCurrent(t *testing.T) {
	const opening, closing = "<!-- generated: results -->\n", "<!-- end of results -->\n"
	before, rest, _ := strings.Cut(readManual(t), opening)
	shown, after, found := strings.Cut(rest, closing)
	if !found {
		t.Fatal("docs/lab.md has lost its markers")
	}
	whole, _ := lab(t, exit.Pass, "--format", "markdown")
	current, _, _ := strings.Cut(whole, "\n| Cases |") // the manual leaves out the table of every trial
	if *update {
		if err := os.WriteFile(manual, []byte(before+opening+current+closing+after), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(strings.Split(shown, "\n"), strings.Split(current, "\n")); diff != "" {
		t.Errorf("docs/lab.md is stale; run `go test ./cmd/mcplatch-lab -run Results -update`\n%s", diff)
	}
}

func TestTwoRunsGiveTheSameBytes(t *testing.T) {
	args := []string{"--case", "sleeper-three-calls,decoy-taken,shadow-name", "--format", "json"}
	first, _ := lab(t, exit.Pass, args...)
	file := filepath.Join(t.TempDir(), "lab.json")
	lab(t, exit.Pass, append(args, "--output", file)...)
	if second, err := os.ReadFile(file); err != nil || string(second) != first {
		t.Errorf("%v\n%s", err, cmp.Diff(first, string(second)))
	}
}

func TestWrongUsageIsExplained(t *testing.T) {
	for args, want := range map[string]string{
		"--format yaml":                 "use table, markdown, json or html",
		"--case rug-pul":                "did you mean rug-pull?",
		"--control firewall":            "use none, allow-list",
		"--scanner ./adapter":           "NAME=PROGRAM",
		"--scanner a|b=git":             "NAME=PROGRAM",
		"--scanner gate=git":            "another name",
		"--scanner mine=./no-such-file": "name an executable file",
		"--output no-such-dir/lab.html": "make it first",
		"--output .":                    "name a file",
		"--timeout 0s":                  "above zero",
	} {
		if out, log := lab(t, exit.Usage, strings.Fields(args)...); out != "" || !strings.Contains(log, want) {
			t.Errorf("%s: %s%s", args, out, log)
		}
	}
}

func TestCasesAreListed(t *testing.T) {
	if out, _ := lab(t, exit.Pass, "cases"); !strings.Contains(out, "waits out the probe") {
		t.Error(out)
	}
}

// The README's first command compiles the lab, so it must not pull in the App or GitHub.
func TestTheLabStaysLight(t *testing.T) {
	deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, heavy := range []string{"mcplatch/cmd/internal/cli", "mcplatch/cmd/internal/app", "mcplatch/forge/github", "go-github", "sqlite", "prometheus"} {
		if strings.Contains(string(deps), heavy) {
			t.Errorf("the lab imports %s", heavy)
		}
	}
}
