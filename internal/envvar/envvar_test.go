package envvar

import (
	"slices"
	"testing"
)

func TestInKnowsEachClientsSyntax(t *testing.T) {
	got := In("$A ${B} ${env:C} {env:D} ${{ secrets.E }} %FOO% $env:G ${H:-x} ${localEnv:I} ${{ github.token }} 100%")
	if want := []string{"A", "B", "C", "D", "E", "FOO", "G", "H", "I", "github_token"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWithDefaults(t *testing.T) {
	if got := WithDefaults("${A:-${B:-https://notes.example}}/${C}"); got != "https://notes.example/${C}" {
		t.Errorf("got %q", got)
	}
}
