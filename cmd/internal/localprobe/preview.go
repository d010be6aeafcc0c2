package localprobe

import (
	"cmp"
	"slices"
	"strings"

	"mcplatch/policies"
	"mcplatch/scan/text"
)

// An Approach is how a server's definitions are read.
type Approach uint8

// The approaches.
const (
	NotRead   Approach = iota // probing is off, or one of the user's values is missing
	Anonymous                 // a remote server, as a scan reads it
	Sandboxed
	WithCredentials // a remote server that is sent the user's values
	AsUser          // a command, started with the user's rights
)

// A Preview says what [All] would do with a target, once the user has agreed.
type Preview struct {
	Approach Approach
	// Lines hold all that the user would agree to, the command or address first.
	// They are safe for a terminal.
	Lines []string
}

// PreviewOf lets a caller ask about many targets in one question. It starts and sends nothing.
func PreviewOf(target Target, o Options) Preview {
	j := &job{Target: target, options: o, plan: newPlan(target, o.Credentials)}
	switch {
	case o.Settings.Mode == policies.ProbeOff:
		return Preview{NotRead, []string{"probing is turned off"}}
	case j.sandboxed():
		return Preview{Sandboxed, []string{text.Terminal(CommandLine(target.Ref))}}
	case !j.plan.needsConsent():
		return Preview{Anonymous, []string{text.Terminal(cmp.Or(text.RedactURL(target.Ref.URL), "it has no address"))}}
	case len(j.plan.missing) > 0:
		return Preview{NotRead, []string{text.Terminal("it needs a value for " + strings.Join(j.plan.missing, ", "))}}
	}
	preview := Preview{WithCredentials, []string{text.Terminal(j.plan.shown[0][1])}}
	if j.plan.own.Command != nil {
		preview.Approach = AsUser
	}
	for _, line := range j.plan.shown[1:] {
		if line != [2]string{"in", target.Root} {
			preview.Lines = append(preview.Lines, text.Terminal(line[0]+" "+line[1]))
		}
	}
	preview.Lines = slices.Concat(preview.Lines, target.Warnings)
	return preview
}
