package text

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTheShortcutForProseMissesNothing(t *testing.T) {
	parts := []string{" ", " ", "a", "://", ":", "@", "Passw0rd", "a1B2c3D4", "abcdefghij", "_", "AKIA", "sk-", "token=", "Bearer", "-u", `"`, "-----BEGIN", "PRIVATE KEY"}
	check := func(t interface{ Errorf(string, ...any) }, s string) {
		if got, want := Secrets(s), (&finder{s: s}).run(); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", s, got, want)
		}
	}
	check(t, "see a://:Passw0rd@ now")
	check(t, "-----BEGIN PRIVATE KEY "+strings.Repeat("a1B2c3D4 ", 6))
	rapid.Check(t, func(t *rapid.T) { check(t, strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "parts"), "")) })
}
