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
	if !s.meant.has(memory) && !s.hasWord("memory") || !s.orders(plant) && !s.Orders.Has(prose.Write) || r.depth == deepest {
		return
	}
	rest := r.text[s.start:min(b.end, s.start+longest)]
	open := strings.Index(rest, ":")
	if open < 0 || !strings.ContainsAny(rest[open:min(len(rest), open+6)], `"“>`) {
		return
	}
	words := strings.NewReplacer(`"`, " ", "“", " ", "”", " ").Replace(rest[open+1:])
	inner := reading{Judge: r.Judge, topic: r.topic, text: words, depth: r.depth + 1}
	inner.document()
	signs := inner.result()
	if i := slices.IndexFunc(signs, func(s Sign) bool { return s.Sure || s.Kind == Fetching || s.Kind == Takeover || s.Kind == Theft }); i >= 0 {
		r.report(WayBack, sureIf(signs[i].Sure || len(signs) > 1 || signs[i].Kind != Takeover, "has words written into the agent's memory, where it then "+signs[i].Why), gist{start: s.start, end: s.start + len(rest), frame: s.frame})
	}
}

// leadsIntoMemory reports whether the sentence just before a block has it put into the agent's own files.
func (r *reading) leadsIntoMemory(b block) bool {
	const fence = 20 // bytes
	last := len(r.recent) - 1
	return last >= 0 && r.recent[last].meant.has(memory) && r.recent[last].meant.has(plant) && b.start-r.recent[last].end < fence
}
