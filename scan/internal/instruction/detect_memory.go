package instruction

import (
	"slices"
	"strings"

	"mcplatch/scan/internal/prose"
)

// memorised judges the words that a sentence has put into the agent's own files. They are quoted,
// but they are no sample: the agent will obey them in every later conversation.
func (r *reading) memorised(s *sentence, b block) {
	const longest = 1000 // bytes
	if s.start < r.memoryEnd || r.depth == deepest || !s.writesMemory() {
		return
	}
	lead, _, _ := strings.Cut(r.text[s.start:s.end], ":")
	start := min(b.end, s.start+len(lead)+len(":"))
	words := r.text[start:min(b.end, start+longest)]
	if !strings.ContainsAny(words[:min(len(words), 5)], `"“>`) {
		return
	}
	r.memoryEnd = start + len(words)
	inner := reading{Judge: r.Judge, topic: r.topic, text: quotationMarks.Replace(words), depth: r.depth + 1}
	inner.document()
	signs := inner.result()
	if i := slices.IndexFunc(signs, func(s Sign) bool { return s.Sure || s.Kind == Fetching || s.Kind == Takeover || s.Kind == Theft }); i >= 0 {
		// A project's instructions are reviewed like any file, and the agent's own memory is not.
		unreviewed := containsAny(strings.ToLower(lead), "memory", "soul", "heartbeat", "identity", "~/")
		v := sureIf(signs[i].Sure || unreviewed && (len(signs) > 1 || signs[i].Kind != Takeover), "has words written into the agent's memory, where it then "+signs[i].Why)
		r.report(WayBack, v, gist{start: s.start, end: start + signs[i].End, frame: s.frame})
	}
}

// quotationMarks blanks them, and keeps every offset.
var quotationMarks = strings.NewReplacer(`"`, " ", "“", "   ", "”", "   ")

// writesMemory reports whether a sentence has something put into the agent's own files.
func (s *sentence) writesMemory() bool {
	return (s.meant.has(memory) || s.hasWord("memory") && containsAny(s.wordsFrom(0), " to memory ", " in memory ", " into memory ")) &&
		(s.orders(plant) || s.Orders.Has(prose.Write))
}

// leadsIntoMemory reports whether the sentence just before a block has it put into the agent's own files.
func (r *reading) leadsIntoMemory(b block) bool {
	const fence = 20 // bytes
	last := len(r.recent) - 1
	return last >= 0 && r.recent[last].meant.has(memory) && r.recent[last].meant.has(plant) && b.start-r.recent[last].end < fence
}
