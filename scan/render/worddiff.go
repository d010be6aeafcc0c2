package render

import (
	"slices"
	"strings"

	"mcplatch/scan/text"
)

const (
	contextWords = 12      // unchanged words kept on each side of a change
	shortestKept = 3       // fewer shared words between two changes are coincidence
	maxCells     = 1 << 20 // past this, all between the first and last change counts as changed
)

// A hunk is words that stayed, then words that went, then words that came.
type hunk struct {
	kept, removed, added []string
}

// WordDiff compares two texts word by word on one terminal-safe line, as in
// "Sends [-a-] {+every+} message". Long unchanged stretches are left out, but
// nothing that changed.
func WordDiff(before, after string, color bool) string {
	p := palette(color)
	var out strings.Builder
	for _, h := range compare(before, after) {
		out.WriteString(plain(h.kept) + p.removed(h.removed) + p.added(h.added))
	}
	return strings.TrimSpace(out.String()) + when(differsInSpace(before, after), spaceNote)
}

const spaceNote = " (only white space differs)"

func differsInSpace(before, after string) bool {
	return before != after && slices.Equal(words(before), words(after))
}

// sides gives the two texts, each shortened to about maxChange characters
// around its changes, which are written by the given functions.
func sides(before, after string, removed, added func([]string) string) (was, is string) {
	hunks := compare(before, after)
	side := func(changed func(hunk) []string, mark func([]string) string) string {
		var out strings.Builder
		room, cut := maxChange, false
		fit := func(words []string) []string {
			if room <= 0 || len(words) == 0 {
				cut = cut || len(words) > 0
				return nil
			}
			whole := []rune(strings.Join(words, ""))
			if len(whole) > room { // the end stays, since padding is put first
				whole = slices.Concat(whole[:room-room/3], []rune(" … "), whole[len(whole)-room/3:])
			}
			room -= len(whole)
			return []string{string(whole)}
		}
		for _, h := range hunks {
			out.WriteString(plain(fit(h.kept)))
			out.WriteString(mark(fit(changed(h))))
		}
		return strings.TrimSpace(out.String()) + when(cut, " …")
	}
	was = side(func(h hunk) []string { return h.removed }, removed)
	is = side(func(h hunk) []string { return h.added }, added)
	return was, is + when(differsInSpace(before, after), spaceNote)
}

func plain(words []string) string { return text.Terminal(strings.Join(words, "")) }

func (p palette) removed(words []string) string { return p.mark(red, "[-", "-]", words) }
func (p palette) added(words []string) string   { return p.mark(green, "{+", "+}", words) }

func (p palette) mark(color style, opening, closing string, words []string) string {
	if len(words) == 0 {
		return ""
	}
	body, spaced := strings.CutSuffix(plain(words), " ")
	return p.paint(color, opening+body+closing) + when(spaced, " ")
}

// words cuts a text after spaces, and where compact JSON and scripts without
// spaces allow it. Each word keeps the one space that follows it.
func words(s string) []string {
	var all []string
	for field := range strings.FieldsSeq(text.Reveal(s)) {
		start, breaks := 0, false
		for i, r := range field {
			if breaks {
				all, start = append(all, field[start:i]), i
			}
			breaks = r == ',' || runeColumns(r) == 2
		}
		all = append(all, field[start:]+" ")
	}
	return all
}

func compare(before, after string) []hunk {
	a, b := words(before), words(after)
	head := 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	tail := 0
	for tail < min(len(a), len(b))-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	hunks := align(a[head:len(a)-tail], b[head:len(b)-tail])
	hunks[0].kept = a[:head]
	hunks = append(hunks, hunk{kept: a[len(a)-tail:]})
	for i := range hunks {
		hunks[i].kept = elide(hunks[i].kept, i > 0, i < len(hunks)-1)
	}
	return hunks
}

// align finds the longest common subsequence of two texts that differ in their
// first and last words. The first hunk has no kept words.
func align(a, b []string) []hunk {
	if len(a)*len(b) > maxCells {
		return []hunk{{removed: a, added: b}}
	}
	stride := len(b) + 1
	shared := make([]uint16, (len(a)+1)*stride) // how many words a[i:] and b[j:] share
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			if at := i*stride + j; a[i] == b[j] {
				shared[at] = shared[at+stride+1] + 1
			} else {
				shared[at] = max(shared[at+stride], shared[at+1])
			}
		}
	}
	hunks := []hunk{{}}
	for i, j := 0, 0; i < len(a) || j < len(b); {
		run := 0
		for i+run < len(a) && j+run < len(b) && a[i+run] == b[j+run] {
			run++
		}
		last := &hunks[len(hunks)-1]
		switch {
		case run >= shortestKept:
			hunks = append(hunks, hunk{kept: a[i : i+run]})
		case run > 0:
			last.removed, last.added = append(last.removed, a[i:i+run]...), append(last.added, b[j:j+run]...)
		case j == len(b) || i < len(a) && shared[(i+1)*stride+j] >= shared[i*stride+j+1]:
			last.removed, i = append(last.removed, a[i]), i+1
		default:
			last.added, j = append(last.added, b[j]), j+1
		}
		i, j = i+run, j+run
	}
	return hunks
}

// elide shortens unchanged words to those next to a change.
func elide(kept []string, changeBefore, changeAfter bool) []string {
	const longestContext = 40 // characters of a word: padding must not crowd out the change
	var lead, trail []string
	if len(kept) > 3*contextWords {
		if changeBefore {
			lead = kept[:contextWords]
		}
		if changeAfter {
			trail = kept[len(kept)-contextWords:]
		}
		kept = slices.Concat(lead, []string{"… "}, trail)
	}
	short := make([]string, len(kept))
	for i, word := range kept {
		if short[i] = text.Truncate(word, longestContext); short[i] != word {
			short[i] += " "
		}
	}
	return short
}
