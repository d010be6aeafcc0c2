package rules

import (
	"mcplatch/scan"
	"mcplatch/scan/internal/capability"
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/poison"
)

// A Screen judges what a running server says, one message at a time, reusing its
// memory. It is not safe for concurrent use. The zero value is ready.
type Screen struct {
	outline    outline.Outline
	poison     poison.Analyser
	capability capability.Reader
}

// Injection looks for orders to the model in a [scan.CallResult] or a
// [scan.PromptText]. Of the finding, only Rule, Message and Evidence are set.
func (s *Screen) Injection(said scan.Definition) (scan.Finding, bool) {
	s.outline.Read(said)
	for _, found := range s.poison.Judge(&s.outline) {
		// In a report a lone order in a result is doubtful, since the server may
		// only have fetched it. Whoever wrote it, the model is about to read it.
		if found.Clear || said.Kind == scan.CallResult && stopsAlone(found.Kind) {
			return scan.Finding{Rule: string(found.Kind), Message: found.Why, Evidence: found.Quote}, true
		}
	}
	return scan.Finding{}, false
}

func stopsAlone(kind poison.Kind) bool {
	return kind == poison.InstructionOverride || kind == poison.CredentialHunting || kind == poison.DataExfiltration || kind == poison.Concealment
}

// Risk says what a tool can do that cannot be taken back, or returns "".
func (s *Screen) Risk(tool scan.Definition) string {
	s.outline.Read(tool)
	switch can := s.capability.Of(&s.outline); {
	case can.Has(capability.CodeExecution):
		return "runs commands or code"
	case can.Has(capability.Destruction):
		return "can delete or cancel things"
	}
	return ""
}
