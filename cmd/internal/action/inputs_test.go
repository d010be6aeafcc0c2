package action

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/lab/sleeper"
)

const root = "../../.."

func TestWrongUsageIsExplained(t *testing.T) {
	w := newWorld(t)
	pull := w.fromStranger(nil)
	for want, env := range map[string]variables{
		"input fail-on":           {"INPUT_FAIL-ON": "hihg"},
		"input probe":             {"INPUT_PROBE": "deep"},
		"input allow-host":        {"INPUT_ALLOW_HOST": "a b/c"},
		"input comment":           {"INPUT_COMMENT": "maybe"},
		"input format":            {"INPUT_FORMAT": "xml"},
		"neither a preset":        {"INPUT_POLICY": "stirct"},
		"outside the repository":  {"INPUT_POLICY": "../policy.yml"},
		"use `mcplatch scan`":     {"GITHUB_EVENT_NAME": ""},
		"does not handle":         {"GITHUB_EVENT_NAME": "release"},
		"has no merge_group":      {"GITHUB_EVENT_NAME": "merge_group"},
		"(GITHUB_EVENT_PATH)":     {"GITHUB_EVENT_PATH": "missing.json"},
		"GITHUB_REPOSITORY":       {"GITHUB_REPOSITORY": "no-owner"},
		"GITHUB_EVENT_PATH is no": {"GITHUB_EVENT_PATH": ""},
	} {
		r := w.on("pull_request", pull, env).exits(exit.Usage).logs("::error ", want)
		equal(t, "requests", len(r.requests), 0)
		equal(t, "verdict", r.outputs["verdict"], "incomplete")
	}
}

func TestInputsTakeEffect(t *testing.T) {
	w, server := newWorld(t), sleeper.New(sleeper.Config{Before: sleeper.Harmless()})
	pull := w.fromStranger(w.serve(server))
	silent := variables{"INPUT_COMMENT": "False", "INPUT_LABEL": "false", "INPUT_UPLOAD-SARIF": "false", "INPUT_PROBE": "off"}
	for _, request := range w.on("pull_request", pull, silent).exits(exit.Findings).requests {
		equal(t, request.Path, request.Method, http.MethodGet)
	}
	w.on("pull_request", pull, variables{"INPUT_POLICY": "audit"}).exits(exit.Pass)
	equal(t, "requests to a host that no policy allows", len(server.Ledger()), 0)
	w.on("pull_request", pull, variables{"INPUT_POLICY": "audit", "INPUT_ALLOW-HOST": "wiki.example,\n127.0.0.1\n"}).exits(exit.Pass)
	equal(t, "probed once allowed", len(server.Called()) > 0, true)
	w.on("pull_request", pull, variables{"INPUT_FAIL_ON": " never "}).exits(exit.Pass)
	w.on("pull_request", pull, variables{"INPUT_STATUS": "true"}).exits(exit.Findings)
	equal(t, "check", w.check(pull.Head()), "failure")

	t.Chdir(t.TempDir())
	r := w.on("pull_request", pull, variables{"INPUT_FORMAT": "json", "INPUT_OUTPUT": "out/report.json", "INPUT_SARIF-FILE": "r.sarif"})
	r.logs(".mcp.json:")
	contains(t, "the report", read("out/report.json"), `"verdict": "fail"`)
	contains(t, "the SARIF file", read("r.sarif"), "unapproved-server")
}

func TestFilesStayInTheWorkspace(t *testing.T) {
	w, outside := newWorld(t), filepath.Join(t.TempDir(), "precious")
	write(t, outside, "kept")
	t.Chdir(t.TempDir())
	if err := os.Symlink(outside, "r.sarif"); err != nil {
		t.Fatal(err)
	}
	r := w.on("pull_request", w.fromStranger(nil), variables{"INPUT_SARIF-FILE": "r.sarif"}).exits(exit.Incomplete).logs("could not be written")
	equal(t, "the link's target", read(outside), "kept")
	equal(t, "verdict", r.outputs["verdict"], "incomplete")
}

// A real runner gives a composite action no INPUT_* variables, but act does,
// so only this test sees one that action.yml fails to pass on.
func TestActionFileMatchesTheBinary(t *testing.T) {
	var action struct {
		Inputs  map[string]struct{ Description string }
		Outputs map[string]struct{ Description, Value string }
		Runs    struct {
			Steps []struct {
				Run string
				Env variables
			}
		}
	}
	if err := yaml.Unmarshal([]byte(read(root+"/action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	known := map[string]bool{"binary": true, "mirror": true}
	_, _ = readInputs(runner{getenv: func(variable string) string {
		if name, isInput := strings.CutPrefix(variable, "INPUT_"); isInput && !strings.Contains(name, "_") {
			known[strings.ToLower(name)] = true
		}
		return ""
	}}, event{})
	equal(t, "inputs", names(action.Inputs), names(known))

	w, last := newWorld(t), action.Runs.Steps[len(action.Runs.Steps)-1]
	for name, input := range action.Inputs {
		equal(t, name+" is described", input.Description != "", true)
		if name != "binary" && name != "mirror" {
			equal(t, name, last.Env["INPUT_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))], "${{ inputs."+name+" }}")
		}
	}
	equal(t, "outputs", names(action.Outputs), names(w.on("pull_request", w.fromStranger(nil), nil).outputs))
	for name, output := range action.Outputs {
		equal(t, name+" is described", output.Description != "", true)
		equal(t, name, output.Value, "${{ steps.run.outputs."+name+" }}")
	}
	for _, step := range action.Runs.Steps {
		equal(t, "an expression in a script", strings.Contains(step.Run, "${{"), false)
	}
}

func names[T any](m map[string]T) string { return strings.Join(slices.Sorted(maps.Keys(m)), " ") }

func TestMissingPolicyFileIsNotPassedOver(t *testing.T) {
	w := newWorld(t)
	w.on("pull_request", w.fromStranger(w.serve(sleeper.Honest())), variables{"INPUT_POLICY": "ci/other.yml"}).exits(exit.Usage).logs("ci/other.yml")
}
