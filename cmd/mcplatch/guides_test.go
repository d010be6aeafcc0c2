//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestGuides follows each guide, and fails if the output that it shows is stale.
//
// The commands of a console block are run, and must end with status 0. A comment
// on the line before a block, which readers do not see, asks for more:
//
//	<!-- test: exits 1 -->      the block's last command must end with that status
//	<!-- test: write FILE -->   the block is written to that file
//	<!-- test: STEP WORD... --> one of the steps in guides_steps_test.go happens
//
// What a step shows is the block or quotation after it.
func TestGuides(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/guides/*.md")
	followed := 0
	for _, page := range pages {
		data, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(string(data), directive) {
			continue // it is about another forge, whose tests follow it
		}
		followed++
		t.Run(strings.TrimSuffix(filepath.Base(page), ".md"), func(t *testing.T) {
			t.Parallel()
			got := follow(newWorld(t), strings.Split(string(data), "\n"))
			if *update {
				if err := os.WriteFile(page, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(data), got); diff != "" {
				t.Errorf("%s is stale; run `go test ./cmd/mcplatch -run Guides -update`:\n%s", page, diff)
			}
		})
	}
	if followed == 0 {
		t.Fatal("there is no guide")
	}
}

const directive = "<!-- test: "

// follow returns a guide with today's output in place of what it shows.
func follow(w *world, lines []string) string {
	var out []string
	for len(lines) > 0 {
		var words []string
		if rest, ok := strings.CutPrefix(lines[0], directive); ok {
			words = strings.Fields(strings.TrimSuffix(rest, "-->"))
			out, lines = append(out, lines[0]), lines[1:]
		}
		b, rest := cutBlock(lines)
		if shown, ok := w.play(words, b); ok {
			out, lines = append(out, b.with(w.forReaders(shown))...), rest
		} else if b.opening != "" {
			out, lines = append(out, lines[:len(lines)-len(rest)]...), rest
		} else if words == nil {
			out, lines = append(out, lines[0]), lines[1:]
		}
	}
	return strings.Join(out, "\n")
}

// A block is fenced code or a quotation. Its opening is empty if it is neither.
type block struct {
	opening string
	body    []string
}

func cutBlock(lines []string) (b block, rest []string) {
	switch {
	case len(lines) > 0 && strings.HasPrefix(lines[0], "```"):
		for i := 1; i < len(lines); i++ {
			if lines[i] == "```" {
				return block{lines[0], lines[1:i]}, lines[i+1:]
			}
		}
	case len(lines) > 0 && strings.HasPrefix(lines[0], ">"):
		for len(lines) > 0 && strings.HasPrefix(lines[0], ">") {
			lines = lines[1:]
		}
		return block{opening: ">"}, lines
	}
	return block{}, lines
}

// with returns the block's lines with another body.
func (b block) with(body string) []string {
	lines := strings.Split(strings.TrimRight(body, "\n"), "\n")
	if b.opening != ">" {
		return append(append([]string{b.opening}, lines...), "```")
	}
	for i, line := range lines {
		lines[i] = strings.TrimSpace("> " + line)
	}
	return lines
}

// commands returns what a console block has its reader type.
func (b block) commands() (commands []string) {
	for _, line := range b.body {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			commands = append(commands, command)
		}
	}
	return commands
}

// play does what a directive and its block ask for, and returns the block's new body, if it has one.
func (w *world) play(words []string, b block) (shown string, ok bool) {
	switch {
	case words == nil && b.opening != "```console":
		return "", false
	case words == nil:
		return w.session(b.commands(), 0), true
	case words[0] == "exits":
		status, err := strconv.Atoi(words[1])
		w.must(err)
		return w.session(b.commands(), status), true
	case words[0] == "write":
		w.write(words[1], strings.Join(b.body, "\n")+"\n")
		return "", false
	}
	step, known := steps()[words[0]]
	if !known {
		w.Fatalf("there is no step %q", words[0])
	}
	shown = step(w, words[1:], b)
	if (shown == "") != (b.opening == "") {
		w.Fatalf("step %q needs a block right after it if, and only if, it shows something:\n%s", words, shown)
	}
	return shown, shown != ""
}
