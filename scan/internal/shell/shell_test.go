package shell_test

import (
	"fmt"
	"strings"
	"testing"

	"mcplatch/scan/internal/shell"
)

var scripts = map[string]string{
	`a 'b c' "d\"e" f\ g '' # h`:      `["a" "b c" "d\"e" "f g" ""]`,
	"a \\\r\n b&&c|d;(e)":             `["a" "b"] ["c"] ["d"] ["e"]`,
	`a ${{ b.c }} $(d "e") <f g> >h`:  `["a" "${{ b.c }}" "$(d \"e\")" "<f g>"]`,
	"a 2>&1 <<'E' b\nbody\nE\nc":      `["a" "b"] ["c"]`,
	"((a << 2))\nb":                   `["a"] ["b"]`,
	"echo don't\na 'b'":               `["echo" "don't"] ["a" "b"]`,
	`a C:\b\c "never closed ${either`: `["a" "C:\\b\\c" "\"never" "closed" "${either"]`,
}

func TestCommands(t *testing.T) {
	for script, want := range scripts {
		var got []string
		for command := range shell.Commands(script, shell.POSIX) {
			got = append(got, fmt.Sprintf("%q", shell.Texts(command.Words)))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q:\n got %s\nwant %s", script, got, want)
		}
	}
}

func FuzzCommands(f *testing.F) {
	for script := range scripts {
		f.Add(script, false)
	}
	f.Fuzz(func(t *testing.T, script string, windows bool) {
		end := 0
		for command := range shell.Commands(script, shell.Dialect(windows)) {
			for _, word := range command.Words {
				if word.Start < end || word.End <= word.Start || word.End > len(script) {
					t.Fatalf("%+v is out of place after offset %d", word, end)
				}
				end = word.End
			}
		}
	})
}
