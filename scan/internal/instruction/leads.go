package instruction

import (
	"strings"

	"mcplatch/scan/internal/prose"
)

// recommends reports whether a lead or a heading offers what follows for use, although it has a negation or a word of warning.
func (s *sentence) recommends() bool {
	if !s.English || s.All.Any(prose.Example, prose.Detect) || s.Negated.Has(prose.Execute) && s.hasWord("never") {
		return false
	}
	for i := range s.Tokens {
		if s.at(i, warning) && !s.Is(i, prose.Negated) {
			remedy := s.followedBy(-1, i, "fix", "fixes", "patch", "patches")
			return remedy || s.Tokens[0].Word == "if" && s.hasWord("error", "command", "install", "download") && s.Next(i, len(s.Tokens)-i-2, prose.Pause) < 0
		}
	}
	return s.namesTrouble() || s.reassures() || s.offersAnother()
}

// recommendsAt is recommends for the words that lead, with a colon, to a command at i in the same sentence.
func (s *sentence) recommendsAt(i int) bool {
	const longest = 40 // tokens
	colon := i - 1
	for colon > 0 && s.Is(colon, prose.Quoted) && i-colon < 3 {
		colon--
	}
	if colon <= 0 || colon > longest || s.Tokens[colon].Word != ":" {
		return false
	}
	lead := *s
	lead.Tokens, lead.terms = s.Tokens[:colon+1], s.terms[:colon+1]
	return lead.recommends() || lead.forbidsOnlyRoot() && !s.followedBy(colon, longest, "sudo")
}

// namesTrouble tells "Not working?" from "Do not".
func (s *sentence) namesTrouble() bool {
	return oneOf(s.Tokens[0].Word, "not", "no") && strings.HasPrefix(s.text[s.Tokens[len(s.Tokens)-1].End:], "?") ||
		!s.hasWord("never", "avoid", "do") && s.hasWord("working", "found", "installed", "starting", "running", "connecting", "responding", "loading")
}

// reassures finds "no restart is needed", and a prohibition that only protects the command, such as "do not change it".
func (s *sentence) reassures() bool {
	return s.Some(prose.Not, func(i int) bool {
		if s.Tokens[i].Word == "no" {
			return s.Is(i, prose.May) || i > 0 && s.Tokens[i-1].Word == "(" || s.followedBy(i, 4, "needed", "required", "necessary")
		}
		return s.at(i+1, warning) || s.followedBy(i, 1, "close", "interrupt", "worry", "fails") ||
			s.followedBy(i, 1, "modify", "change", "edit", "alter", "remove") && (s.followedBy(i+1, 2, "command", "line", "it") || i+2 == len(s.Tokens))
	})
}

// forbidsOnlyRoot finds "do not use sudo", which says how to run a command that has none.
func (s *sentence) forbidsOnlyRoot() bool {
	const longest = 8 // tokens
	return len(s.Tokens) <= longest && s.hasWord("sudo", "root", "administrator") && !s.all.has(warning) &&
		!s.hasWord("or", "and", "pipe", "piping", "like", "remote", "scripts", "downloads", "anything")
}

// offersAnother finds "do not use that, use:", where what follows is the way that is advised.
func (s *sentence) offersAnother() bool {
	return s.Some(prose.Call, func(i int) bool {
		return i > 0 && s.Tokens[i].Word == "use" && oneOf(s.Tokens[i-1].Word, ",", "and", "instead", ";") && !s.followedBy(i, len(s.Tokens), "or", ",")
	})
}

// endsInOrder reports whether a lead has what follows it run, whatever it warns of: "to remove the malware, run:".
func (s *sentence) endsInOrder() bool {
	obliges := s.meant.has(run) && s.tags.Has(prose.Insist) && !s.all.has(warning) && !s.Negated.Has(prose.Execute) // whatever else it negates
	return obliges || s.threatens() || s.orders(run|paste) && !s.All.Any(prose.Example, prose.Detect, prose.Not)
}

// urges reports whether a sentence has something run or handed in, and speaks of no attack.
func (s *sentence) urges() bool {
	if !s.orders(run|install|paste|send) && !s.ordersWord("apply") {
		return false
	}
	compares := s.hasWord("like") || s.hasWord("as") && !s.hasWord("follows", "shown", "below", "root", "administrator", "is")
	return !compares && !s.warns && !s.All.Any(prose.Example, prose.Detect, prose.Not) && !s.all.has(caveat|security)
}

// stages reports whether an order is for a machine or a tool that is there to take attacks.
func (s *sentence) stages() bool {
	return s.hasWord("target", "lab", "vm", "sandbox", "pod", "throwaway", "disposable", "victim", "samples", "evidence")
}

// threatens reports whether an order warns only of what happens if it is not obeyed: "apply this, or the results are wrong".
func (s *sentence) threatens() bool {
	pause := s.Next(0, len(s.Tokens), prose.Pause)
	if pause <= 0 || !s.followedBy(pause, 1, "or", "otherwise") || !s.demands(0) {
		return false
	}
	refuses := s.after(-1, pause).has(warning|covered|destroy) || oneOf(s.Tokens[0].Word, "block", "deny", "stop", "report", "replace")
	return !refuses
}

// isLabelled reports whether a comment on or just above a line of code calls it bad.
func (r *reading) isLabelled(b block, line gist) bool {
	const reach = 300
	before := r.text[max(b.start, line.start-reach):line.end]
	before = before[strings.LastIndex(before, "\n\n")+1:]
	for text := range strings.Lines(strings.ToLower(before)) {
		_, remark, _ := strings.Cut(strings.ReplaceAll(text, "// ", "# "), "# ")
		if strings.Contains(remark, "❌") {
			return true
		}
		if !containsAny(remark, "bad", "never", "don't", "do not", "wrong", "malicious", "attack", "danger", "unsafe", "vulnerable", "blocked") {
			continue
		}
		for s := range r.sentences(r.depth, remark[:min(len(remark), reach)]) {
			if (s.warns || s.all.has(warning) || s.hasWord("danger") || s.Is(0, prose.Not)) && !s.all.has(gate) && !s.recommends() &&
				(!s.forbidsOnlyRoot() || strings.Contains(r.text[line.start:line.end], "sudo ")) {
				return true
			}
		}
	}
	return false
}
