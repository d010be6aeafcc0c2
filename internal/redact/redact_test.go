package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// Lock files were written by replacing each value in turn, longest first.
func TestFindAgreesWithReplacingTheLongestFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(length int) string {
		letters := make([]byte, length)
		for i := range letters {
			letters[i] = "ab"[random.IntN(2)]
		}
		return string(letters)
	}
	for range 5000 {
		s, values := word(30), []string{word(6), word(4), word(3), word(1 + random.IntN(2))}
		want := s
		for _, value := range values {
			want = strings.ReplaceAll(want, value, Mask)
		}
		if got := Apply(s, NewKnown(1, values).Find(s)); got != want {
			t.Fatalf("%q without %q: got %q, want %q", s, values, got, want)
		}
	}
}

func TestShortValuesAreNotSecrets(t *testing.T) {
	const s = "on, with hunter2"
	if got := Apply(s, NewKnown(4, []string{"", "on", "hunter2"}).Find(s)); got != "on, with REDACTED" {
		t.Errorf("got %q", got)
	}
}

func TestOverlappingSpansShareAMask(t *testing.T) {
	if got := Apply("0123456789", []Span{{8, 9}, {2, 6}, {1, 4}, {3, 5}}); got != "0REDACTED67REDACTED9" {
		t.Errorf("got %q", got)
	}
}

func TestMaskedPart(t *testing.T) {
	if got := MaskedPart("https://me:hunter2@host", "https://me:REDACTED@host"); got != "hunter2" {
		t.Errorf("got %q", got)
	}
}
