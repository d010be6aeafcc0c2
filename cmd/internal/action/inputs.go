package action

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mcplatch/cmd/internal/basepolicy"
	"mcplatch/cmd/internal/minimum"
	"mcplatch/policies"
)

// inputs are the step's `with:` block. The defaults are here, not in action.yml,
// so that the binary behaves the same however it is started.
type inputs struct {
	token      string
	preset     *policies.Policy
	policyPath string
	floor      *policies.Policy
	overrides  policies.Overrides

	comment, label, status, uploadSARIF bool
	failJob                             bool
	sarifFile                           string
	format, output                      string
}

func readInputs(r runner, e event) (inputs, error) {
	var problems []error
	boolean := func(name string, otherwise bool) bool {
		switch value := r.input(name); strings.ToLower(value) {
		case "":
		case "true", "yes", "on", "1":
			return true
		case "false", "no", "off", "0":
			return false
		default:
			problems = append(problems, fmt.Errorf("input %s: %q is neither true nor false", name, value))
		}
		return otherwise
	}
	list := func(name string) []string {
		return strings.FieldsFunc(r.input(name), func(c rune) bool { return c == ',' || unicode.IsSpace(c) })
	}
	in := inputs{
		token: cmp.Or(r.input("github-token"), r.getenv("GITHUB_TOKEN")),
		overrides: policies.Overrides{
			FailOn:     r.input("fail-on"),
			Probe:      r.input("probe"),
			AllowHosts: list("allow-host"),
			Sandbox:    boolean("sandbox", false),
			Proxy:      r.input("egress-proxy"),
			CAFile:     r.input("ca-file"),
			Packages:   boolean("packages", false),
			Registries: list("registry"),
			Advisories: r.input("advisories"),
		},
		comment:     boolean("comment", true),
		label:       boolean("label", true),
		status:      boolean("status", !e.runsProposedWorkflow()),
		uploadSARIF: boolean("upload-sarif", true),
		failJob:     boolean("fail-job", true),
		sarifFile:   r.input("sarif-file"),
		format:      strings.ToLower(cmp.Or(r.input("format"), "text")),
		output:      r.input("output"),
	}
	if !slices.Contains([]string{"text", "json", "sarif", "markdown"}, in.format) {
		problems = append(problems, fmt.Errorf("input format: %q is not text, json, sarif or markdown", in.format))
	}
	// Checked now, so that a wrong value fails the first run even if it has nothing to judge.
	defaults, _ := policies.Preset("default")
	if _, err := defaults.With(in.overrides); err != nil {
		problems = append(problems, fmt.Errorf("input %w", err))
	}
	var err error
	if in.preset, in.policyPath, err = basepolicy.Choose(r.input("policy"), r.getenv("GITHUB_WORKSPACE")); err != nil {
		problems = append(problems, fmt.Errorf("input policy: %w", err))
	}
	in.floor, err = minimum.Load(cmp.Or(r.getenv("GITHUB_WORKSPACE"), "."), r.getenv(minimum.Variable), r.input("minimum-policy"))
	return in, errors.Join(append(problems, err)...)
}
