// Package advice holds the next steps that name a flag, or a key that the App ignores. They are
// right on the command line. In the App only the operator can take them, so each has a second wording.
package advice

import (
	"regexp"
	"strings"
	"sync"
)

// The wordings for the command line and the Action. AllowProbe is a format that takes the host.
const (
	AllowProbe       = "pass `--allow-host %s` to let the probe reach it"
	TurnProbeOn      = "use `--probe list` or `--probe calls` to read its tools"
	TrustAuthority   = "set `probe.ca-file` in the policy"
	WithSandbox      = "with `--sandbox` (`probe.sandbox` in the policy)"
	InsiderFlag      = " (`--insider` on the command line)"
	AllowService     = "pass it with --allow-host"
	AddRegistry      = "pass it with --registry"
	AddItsRegistry   = "pass its registry with `--registry`"
	SignInToRegistry = "put a user and password into the URL of --registry"
)

var hostedWordings = map[string]string{
	AllowProbe:       "review it by hand, or ask the App's operator to let the probe reach it",
	TurnProbeOn:      "`probe.mode` in the policy turns it on, unless the App's operator has turned it off",
	TrustAuthority:   "ask the App's operator to trust it",
	WithSandbox:      "with `mcplatch scan --sandbox` on your own machine",
	InsiderFlag:      "",
	AllowService:     "ask the App's operator to add it",
	AddRegistry:      "ask the App's operator to add it",
	AddItsRegistry:   "ask the App's operator to add its registry",
	SignInToRegistry: "ask the App's operator to set one up",
}

var patterns = sync.OnceValue(func() map[*regexp.Regexp]string {
	all := map[*regexp.Regexp]string{}
	for step, hosted := range hostedWordings {
		all[regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(step), "%s", "[^`]*"))] = hosted
	}
	return all
})

// Hosted returns a sentence with each step in it worded for the App's readers.
func Hosted(sentence string) string {
	for step, hosted := range patterns() {
		sentence = step.ReplaceAllLiteralString(sentence, hosted)
	}
	return sentence
}
