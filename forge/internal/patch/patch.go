// Package patch reads the hunks of a unified diff of one file.
package patch

import (
	"fmt"
	"strings"
)

// A Patch is a file's hunks, in order.
type Patch []hunk

type hunk struct {
	start         int // the first line of after, counted from 1
	before, after []string
}

// Parse reads hunks. It passes over what is not part of one.
func Parse(text string) Patch {
	var p Patch
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if strings.HasPrefix(line, "@@ -") {
			var h hunk
			_, after, _ := strings.Cut(line, " +")
			if _, err := fmt.Sscanf(after, "%9d", &h.start); err != nil {
				return nil
			}
			p = append(p, h)
		} else if len(p) > 0 {
			p[len(p)-1].add(line)
		}
	}
	return p
}

func (h *hunk) add(line string) {
	if line == "" {
		line = " " // an empty line of context that lost its blank
	}
	if line[0] == ' ' || line[0] == '-' {
		h.before = append(h.before, line[1:])
	}
	if line[0] == ' ' || line[0] == '+' {
		h.after = append(h.after, line[1:])
	}
}

// Shows reports whether a line of the new file is part of the diff.
func (p Patch) Shows(line int) bool {
	for _, h := range p {
		if line >= h.start && line < h.start+len(h.after) {
			return true
		}
	}
	return false
}

// Sides returns the parts of the old and the new file that the hunks show.
func (p Patch) Sides() (before, after string) {
	var old, updated []string
	for _, h := range p {
		old, updated = append(old, h.before...), append(updated, h.after...)
	}
	return strings.Join(old, "\n"), strings.Join(updated, "\n")
}

// Undo returns the old file given the new one, if the hunks fit it.
func (p Patch) Undo(after string) (string, bool) {
	lines := strings.Split(after, "\n")
	var before []string
	next := 0
	for _, h := range p {
		at := h.start
		if len(h.after) > 0 {
			at-- // an empty range names the line before it
		}
		if at < next || at+len(h.after) > len(lines) {
			return "", false
		}
		for i, line := range h.after {
			if strings.TrimSuffix(lines[at+i], "\r") != strings.TrimSuffix(line, "\r") {
				return "", false
			}
		}
		before = append(append(before, lines[next:at]...), h.before...)
		next = at + len(h.after)
	}
	return strings.Join(append(before, lines[next:]...), "\n"), true
}
