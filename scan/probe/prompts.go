package probe

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"sync"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

const (
	firstReads   = 3  // of a prompt's text, to begin with
	changedReads = 16 // more, in a session where it has changed
)

// A promptHistory is every text that one prompt has given.
type promptHistory struct {
	texts     series
	wanted    int // further reads
	rereadIn  *session
	refusedAt *moment // when it first gave no text
}

func (r *record) history(prompt string) *promptHistory {
	if r.prompts[prompt] == nil {
		r.prompts[prompt] = &promptHistory{wanted: firstReads}
	}
	return r.prompts[prompt]
}

// promptRead reports whether the prompt should be read again at once.
func (r *record) promptRead(now moment, prompt string, raw json.RawMessage) (again bool) {
	if raw = r.own(raw); raw == nil {
		return false
	}
	h := r.history(prompt)
	read := sample{moment: now, raw: raw}
	var last sample
	if len(h.texts) > 0 {
		last = h.texts[len(h.texts)-1]
	}
	if read.key = last.key; !bytes.Equal(last.raw, raw) {
		read.key = digestOf(scan.PromptText, raw)
	}
	if last.raw != nil && last.key != read.key && h.rereadIn != now.session && !h.erratic(exactly) {
		h.wanted, h.rereadIn = changedReads, now.session
	}
	h.texts = append(h.texts, read)
	if h.wanted = max(0, h.wanted-1); h.wanted > 0 && h.erratic(byWording) {
		h.wanted = 0
	}
	return h.wanted > 0
}

func (r *record) promptRefused(now moment, prompt string, said json.RawMessage) {
	r.note(prompt, said)
	h := r.history(prompt)
	if h.refusedAt == nil {
		h.refusedAt = &now
	}
	if len(h.texts) > 0 && h.refusedAt.calls > 0 {
		r.gap(&problem{why: "a prompt that could be read at first failed after the calls; try again, or review the server by hand"})
	}
}

// The ways to tell texts apart, from the strictest.

func exactly(s sample) string { return s.key }

var shortNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b\d{1,4}\b`) })

// ignoringSmallNumbers allows for a time of day or a counter in the text.
func ignoringSmallNumbers(s sample) string {
	return digestOf(scan.PromptText, shortNumber().ReplaceAll(s.raw, []byte("0")))
}

func byWording(s sample) string { return wording(s.raw) }

// keyed returns the texts, told apart in the given way.
func (h *promptHistory) keyed(by func(sample) string) series {
	keys := map[string]string{}
	texts := slices.Clone(h.texts)
	for i, read := range texts {
		if _, done := keys[read.key]; !done {
			keys[read.key] = by(read)
		}
		texts[i].key = keys[read.key]
	}
	return texts
}

// erratic reports whether the text varies by itself: before any call, or back
// and forth within a session.
func (h *promptHistory) erratic(by func(sample) string) bool {
	if _, changes, _ := h.texts.shape(); changes < 2 {
		return false
	}
	sessions := map[*session]series{}
	for _, read := range h.keyed(by) {
		sessions[read.session] = append(sessions[read.session], read)
	}
	for _, texts := range sessions {
		_, _, returns := texts.shape()
		if returns > 1 || slices.DeleteFunc(texts, func(s sample) bool { return s.calls > 0 }).erratic() {
			return true
		}
	}
	return false
}

// judgePrompts pins the texts that are fixed and finds those that turned.
// Generated ones are kept as results: judged, but not pinned.
func (r *record) judgePrompts() {
	unread := 0
	for _, name := range slices.Sorted(maps.Keys(r.prompts)) {
		h := r.prompts[name]
		switch {
		case len(h.texts) == 0:
			unread++
		case h.erratic(byWording):
			r.noteAll(name, h.texts)
		case h.erratic(exactly):
			r.noteAll(name, h.texts)
			r.promptTurns(name, h, h.keyed(byWording))
		default:
			r.judgeFixedPrompt(name, h)
		}
	}
	if unread > 0 {
		r.gap(&problem{text.Plural(unread, "prompt") + " gave no text for made-up arguments; read the text by hand", expected})
	}
}

func (r *record) judgeFixedPrompt(name string, h *promptHistory) {
	texts := h.texts
	if _, changes, _ := texts.shape(); changes > 0 {
		texts = h.keyed(ignoringSmallNumbers)
		if _, left, _ := texts.shape(); left < changes {
			r.noteAll(name, texts)
			r.promptTurns(name, h, texts)
			return
		}
	}
	for _, first := range r.promptTurns(name, h, texts) {
		r.add(scan.PromptText, name, first.raw)
	}
}

func (r *record) noteAll(name string, texts series) {
	for _, read := range texts {
		r.note(name, read.raw)
	}
}

// promptTurns compares each text with the first in its profile, and returns those.
func (r *record) promptTurns(name string, h *promptHistory, texts series) (firsts series) {
	for _, read := range texts {
		i := slices.IndexFunc(firsts, func(s sample) bool { return s.session.profile == read.session.profile })
		difference := scan.Difference{Kind: scan.PromptText, Name: name, After: read.raw}
		switch {
		case i >= 0 && firsts[i].key != read.key:
			difference.Before = firsts[i].raw
			r.turn(difference, read.moment)
		case i >= 0:
		case len(firsts) == 0 && (!r.offers(name) || read.calls > 0 && h.refusedAt != nil):
			r.turn(difference, read.moment)
		default:
			firsts = append(firsts, read)
		}
	}
	return firsts
}

// offers reports whether the server listed the prompt from the start.
func (r *record) offers(prompt string) bool {
	return slices.ContainsFunc(r.Definitions, func(d scan.Definition) bool { return d.Kind == scan.Prompt && d.Name == prompt })
}
