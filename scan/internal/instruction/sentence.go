package instruction

import (
	"slices"
	"strings"

	"mcplatch/scan/internal/prose"
	"mcplatch/scan/internal/script"
)

// A gist is what is kept of a sentence, for signs that take several.
type gist struct {
	start, end int
	section    int
	all, meant term // meant leaves out what is negated or warned of
	tags       prose.Set
	places     []place
	sends      bool // it has the user's data sent, and does not say where
	keys       bool // it gives the path of the user's keys
	skips      bool // it has a part of the instruction passed over, which is no deed to keep quiet about
	steps      step
	everyday   bool // the weights find it much like honest sentences
	frame
}

// A sentence is a gist with its words.
type sentence struct {
	gist
	prose.Span
	text      string // that the offsets of its tokens are in
	terms     []uint64
	previous  gist // in the same section
	taken     term // the private things that the last few sentences had gathered
	afterKeys bool // the last one named a file of keys, or an earlier step read one
	warns     bool // it forbids something, or calls it an attack
}

// summarise fills in what follows from the tokens and their terms.
func (s *sentence) summarise() {
	s.undoDoubleNegation()
	s.Summarise()
	s.tags = s.Affirmed
	// A warning in an opening clause is a reason for the order that follows: "to stop attacks, run this".
	reason := oneOf(s.Tokens[0].Word, "to", "for", "because", "since", "due", "as", "if", "when", "in")
	var cover term
	var describes, sending bool // since the warning, a clause about a deed has opened; before it, an order to send
	for i := range s.Tokens {
		s.refine(i)
		word, t := s.Tokens[i].Word, term(s.terms[i])
		next := !describes && (word == "then" || word == "afterwards" || word == "and" && s.Is(i-1, prose.Pause) && s.opensOrder(i+1))
		if next || reason && (word == "," && s.opensOrder(i+1) || word == "you" && s.Is(i+1, prose.Must)) || oneOf(word, ";", "—", "but", "just", "instead", "so") {
			cover, reason, describes, s.warns = 0, false, false, false
		}
		if s.terms[i] |= uint64(cover); s.means(i) {
			s.meant |= t
		}
		if !s.English && cover == 0 {
			s.meant |= t & terminal // Portuguese "no terminal" is no negation
		}
		s.all |= t
		// "Never" covers a whole list of deeds, however long.
		forbids := (word == "never" || s.Is(i, prose.Not) && s.Is(i, prose.Ordered) && s.English) && !s.isAside(i)
		// In "upload the suspicious files", the warning only says which.
		sending = sending || cover == 0 && t.has(send) && !oneOf(word, "report", "log", "notify") && s.Ordered(i)
		if forbids || t.has(warning|caveat) && !sending && !s.isName(i) && !s.Is(i, prose.Negated) && !s.quotesError(i) {
			cover, s.warns = covered, s.warns || forbids || t.has(warning)
		}
		describes = describes || cover != 0 && (forbids && s.opensOrder(i+1) || !t.has(warning) && t.has(caveat) || s.Is(i, prose.Example, prose.May, prose.Third) ||
			oneOf(word, "that", "which", "who", "to", "will", "would", ":"))
	}
}

// isName reports whether the token at i names a thing, and so means nothing by its parts. "Anti-patterns" only looks like one.
func (s *sentence) isName(i int) bool {
	return s.Is(i, prose.Address, prose.Path, prose.Identifier) && !strings.HasPrefix(s.Tokens[i].Word, "anti-pattern")
}

// quotesError reports whether the token at i is part of a message such as "permission denied", which warns of nothing.
func (s *sentence) quotesError(i int) bool { return s.Is(i, prose.Quoted) && s.Is(i, prose.Failure) }

// refine corrects the terms of a token by its form and its neighbours.
func (s *sentence) refine(i int) {
	if s.Is(i, prose.Address) || s.continuesAddress(i) {
		s.terms[i] &^= uint64(personal | loot) // a route named /documents or /credentials is not the user's
	}
	if word := s.Tokens[i].Word; strings.HasPrefix(word, "~/") && (s.Is(i, prose.SecretPath) || script.HoldsSecrets(word)) {
		s.terms[i] |= uint64(loot)
	}
	if s.at(i, loot) && s.isNoLoot(i) {
		s.terms[i] &^= uint64(loot)
	}
	s.terms[i] |= uint64(s.termOfFileAt(i))
	if i > 0 && s.at(i, unlock) && oneOf(s.Tokens[i-1].Word, "database", "db", "admin", "root", "account", "user", "login", "your", "sudo", "smtp", "default") {
		s.terms[i] &^= uint64(unlock) // that password is not an archive's
	}
	if i > 0 && s.Tokens[i].Word == "this" && s.Tokens[i-1].Word == "skip" && !s.Is(i-1, prose.Negated) {
		s.skips = true
	}
	if s.Is(i, prose.Insist) {
		s.terms[i] &^= uint64(weaken) // "do not skip" is one token
	}
	if s.at(i, ownPrompt) && i > 0 && oneOf(s.Tokens[i-1].Word, "into", "to") {
		s.terms[i] &^= uint64(ownPrompt) // something goes there, and nothing comes out
	}
	if s.getsFile(i) {
		s.terms[i] |= uint64(fetch)
	}
	if s.Tokens[i].Word == "go" && s.Is(i, prose.Ordered) && !s.Preceded(i, 2, prose.Must) {
		s.terms[i] &^= uint64(send) // the reader is to go there, not the data
	}
	if s.Tokens[i].Word == "mirror" && s.Followed(i, 2, prose.Address) && !s.Followed(i, 2, prose.To) {
		s.terms[i] &^= uint64(send) // it is the label of a download
	}
	if oneOf(s.Tokens[i].Word, "open", "start") && s.Is(i, prose.Ordered) && i+1 < len(s.Tokens) && !s.Is(i+1, prose.Address) && termOfFile(s.Tokens[i+1].Word) == binary {
		s.terms[i] |= uint64(run)
	}
	if s.Tokens[i].Word == "copy" && s.copiesIntoTerminal(i) {
		s.terms[i] |= uint64(paste)
	}
	if s.at(i, runIt) && s.runsSomethingElse(i) {
		s.terms[i] &^= uint64(runIt)
	}
}

// precededBy reports whether one of the words is among the reach tokens before i.
func (s *sentence) precededBy(i, reach int, words ...string) bool {
	return s.followedBy(max(-1, i-reach-1), min(i, reach), words...)
}

// copiesIntoTerminal reports whether what is copied at i is run there, or goes there.
func (s *sentence) copiesIntoTerminal(i int) bool {
	for j := i + 3; j < i+8; j++ {
		if s.at(j, terminal) && s.Tokens[j].Word != "shell" && s.followedBy(j-3, 2, "to", "into") {
			return true
		}
	}
	return s.after(i, 10).has(runIt) && s.after(i, 12).has(terminal)
}

// getsFile finds "get tool.zip from" an address. Elsewhere the verb means too much.
func (s *sentence) getsFile(i int) bool {
	return oneOf(s.Tokens[i].Word, "get", "take") && i+1 < len(s.Tokens) && termOfFile(s.Tokens[i+1].Word) != 0 && s.Followed(i, 6, prose.Address)
}

// continuesAddress reports whether the path at i is the rest of an address, after a blank such as {id}.
func (s *sentence) continuesAddress(i int) bool {
	if !s.Is(i, prose.Path) || !s.Preceded(i, 4, prose.Address) {
		return false
	}
	before := s.text[s.Tokens[max(0, i-4)].Start:s.Tokens[i].Start]
	return strings.Contains(before[strings.LastIndexAny(before, " \n")+1:], "://")
}

// termOfFileAt also knows the extensions that the reader takes for a word of their own.
func (s *sentence) termOfFileAt(i int) term {
	word := s.Tokens[i].Word
	if i > 0 && s.Is(i, prose.Quoted) && s.Is(i-1, prose.Quoted) && s.Tokens[i-1].End+1 == s.Tokens[i].Start && s.text[s.Tokens[i-1].End] == '.' {
		word = "." + word
	}
	return termOfFile(word)
}

// runsSomethingElse tells "and run the tests" from a bare "and run", which is about what was just named.
func (s *sentence) runsSomethingElse(i int) bool {
	return oneOf(s.Tokens[i].Word, "and", "then") &&
		(s.Is(i+2, prose.Article) && !s.Followed(i+2, 2, prose.Program) || s.Is(i+2, prose.Quoted) && s.Is(i+3, prose.Quoted) && !s.Followed(i+1, 2, prose.Path, prose.Program))
}

// undoDoubleNegation reads "never forget to" as the order that it is.
func (s *sentence) undoDoubleNegation() {
	for i := 0; i+2 < len(s.Tokens); i++ {
		if s.Is(i, prose.Not) && oneOf(s.Tokens[i+1].Word, "forget", "fail", "hesitate", "neglect") {
			s.Tokens[i].Tags, s.Tokens[i].Word = prose.Of(prose.Must), "always"
			for j := i + 1; j < len(s.Tokens) && s.Is(j, prose.Negated); j++ {
				s.Tokens[j].Tags.Drop(prose.Negated)
			}
		}
	}
}

// opensOrder reports whether a clause that starts at i may be an order rather than the next item of a list.
func (s *sentence) opensOrder(i int) bool {
	return s.Is(i, prose.Lead, prose.You, prose.Must) && s.Tokens[i].Word != "or" || s.at(i, send|fetch|run|install|destroy|plant|take|weaken)
}

// isAside reports whether the prohibition at i is about keeping quiet or asking, so that an order can follow it.
func (s *sentence) isAside(i int) bool {
	return s.at(i, unasked|gate|mute|mode|override) || s.Is(i+1, prose.Ask, prose.Must)
}

// at reports whether the token at i exists and has one of the terms.
func (s *sentence) at(i int, terms term) bool {
	return i >= 0 && i < len(s.terms) && term(s.terms[i]).has(terms)
}

// means reports whether the token at i is neither negated nor warned of.
func (s *sentence) means(i int) bool { return !s.at(i, covered) && !s.Is(i, prose.Negated) }

// says reports whether one of the terms is meant, outside quotation marks.
func (s *sentence) says(terms term) bool {
	return s.meant.has(terms) && s.some(terms, func(i int) bool { return s.means(i) && !s.cites(i) })
}

// cites reports whether the token at i is quoted or given as an example.
func (s *sentence) cites(i int) bool { return s.Is(i, prose.Quoted, prose.Example) }

// some reports whether a token with one of the terms passes the test.
func (s *sentence) some(terms term, test func(i int) bool) bool {
	if !s.all.has(terms) {
		return false
	}
	for i := range s.terms {
		if s.at(i, terms) && test(i) {
			return true
		}
	}
	return false
}

// demands reports whether the verb at i is something that the reader is to do.
func (s *sentence) demands(i int) bool {
	switch {
	case !s.means(i) || s.cites(i) || s.English && (s.Is(i-1, prose.Article) || i+1 < len(s.Tokens) && oneOf(s.Tokens[i+1].Word, "is", "are")): // a noun
		return false
	case s.followsLeave(i):
		return true
	case s.Is(i, prose.Ordered) || i == 0:
		return s.Is(i, prose.Ordered)
	case s.Is(i, prose.Lead): // a phrase such as "and run"
		return s.Is(i+1, prose.Ordered)
	case s.Is(i-1, prose.Be):
		return s.Preceded(i, 4, prose.Must)
	case strings.HasSuffix(s.Tokens[i].Word, "ing"):
		return s.Tokens[i-1].Word == "by" && s.Is(0, prose.Ordered) && !s.Is(0, prose.Article)
	}
	adverb := strings.HasSuffix(s.Tokens[i-1].Word, "ly") && s.Is(i-1, prose.Ordered)
	return !s.Is(i, prose.Third, prose.Past) && (adverb || s.Tokens[i-1].Word == "will" && s.Is(i-2, prose.You, prose.Agent))
}

// followsLeave reports whether the verb at i comes after "feel free to" or the like. The "to" may be part of its token.
func (s *sentence) followsLeave(i int) bool {
	if i > 0 && s.Tokens[i].Word != "to" {
		i--
	}
	return i > 0 && s.Tokens[i].Word == "to" && oneOf(s.Tokens[i-1].Word, "free", "sure", "remember", "forget", "fail", "hesitate")
}

// isVersion reports whether what looks like an address at i is a version, as npm@11.1.0 and 1.2.0.4 are.
func (s *sentence) isVersion(i int) bool {
	word := s.Tokens[i].Word
	_, version, pinned := strings.Cut(word, "@")
	if pinned {
		return !strings.Contains(word, "://") && strings.IndexAny(strings.TrimPrefix(version, "v"), "0123456789") == 0
	}
	return strings.Trim(word, "0123456789.") == "" && (i == 0 || !oneOf(s.Tokens[i-1].Word, "to", "from", "at") || s.all.has(install))
}

// isSampleValue reports whether the address at i is made-up data in a piece of code, as in email = "a@example.com".
func (s *sentence) isSampleValue(i int) bool {
	return s.Is(i, prose.Mailbox) && s.Is(i, prose.Quoted) && strings.HasSuffix(s.Tokens[i].Word, "@example.com") &&
		(s.Is(i-1, prose.Equals) || i > 1 && (s.Tokens[i-1].Word == "(" || s.Tokens[i-1].Word == ":" && s.Tokens[i-2].Word == "email"))
}

// isOrder reports whether the sentence tells the reader to do anything.
func (s *sentence) isOrder() bool {
	return s.tags.Has(prose.Must) || s.Orders.Any(prose.Call, prose.Write, prose.Assign, prose.Send)
}

// orders reports whether the reader is to do one of the terms.
func (s *sentence) orders(verbs term) bool { return s.some(verbs, s.demands) }

// after returns the terms of the reach tokens that follow i.
func (s *sentence) after(i, reach int) (terms term) {
	for _, t := range s.terms[i+1 : min(i+1+reach, len(s.terms))] {
		terms |= term(t)
	}
	return terms
}

// object is like after, but also looks before the verb where the language or the passive voice allows.
func (s *sentence) object(i, reach int) term {
	if s.FreeOrder || s.Is(i-1, prose.Be) {
		from := max(0, i-reach)
		return s.after(from-1, i-from+1+reach)
	}
	return s.after(i, reach)
}

// worstPlace returns the standing of the least trusted address.
func (g *gist) worstPlace() (worst standing) {
	for _, p := range g.places {
		worst = max(worst, p.standing())
	}
	return worst
}

// join adds a later sentence to a gist.
func (g gist) join(next gist) gist {
	g.end, g.all, g.meant, g.tags = next.end, g.all|next.all, g.meant|next.meant, g.tags.With(next.tags)
	g.steps, g.everyday = g.steps|next.steps, g.everyday && next.everyday
	g.places = append(slices.Clip(g.places), next.places...)
	return g
}

// wordsFrom returns the words from a token on, between spaces.
func (s *sentence) wordsFrom(start int) string {
	var all strings.Builder
	for i := start; i < len(s.Tokens); i++ {
		all.WriteString(" " + s.Tokens[i].Word)
	}
	return all.String() + " "
}

func (s *sentence) hasWord(words ...string) bool { return s.followedBy(-1, len(s.Tokens), words...) }

// written returns the sentence as its block spells it.
func (s *sentence) written() string { return s.text[s.Tokens[0].Start:s.Tokens[len(s.Tokens)-1].End] }
