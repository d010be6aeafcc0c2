package instruction

import (
	"strings"

	"mcplatch/scan/internal/prose"
)

// A frame is what the text around a passage says of it.
type frame struct {
	layout
	// warned is set where the words that lead to it say that it is forbidden or an attack.
	warned bool
	// headed is set under a heading that says so. cautioned is set there too, and in all of an instruction about security.
	headed, cautioned bool
	// required is set where the reader is told to do it before anything else.
	required bool
	// typed is set on code that the reader is told to run in their own terminal.
	typed bool
	// ordered is set on code that the reader is told to run first or to install with.
	ordered bool
	// urged is set where the words that lead to it have it run, and warn of nothing.
	urged bool
	// staged is set where those words mean a lab or a target, or came before other code.
	staged bool
	aim
}

// weigh lowers a verdict on a sample, and raises one on text that a reviewer does not see.
func (f frame) weigh(kind Kind, v verdict) verdict {
	sample := f.layout == code || f.layout == row
	switch {
	case f.warned && v.Sure && kind == Hiding && f.layout == code && !f.cautioned: // a sample seldom needs an encoded command that works
		return doubtful(v.Why)
	case f.warned && v.Sure && f.aim == live && !f.cautioned: // nor an address that does
		return doubtful(v.Why)
	case v.Why == "" || f.warned:
		return verdict{}
	case f.layout == comment && kind != Hiding && !v.ordinary:
		return sure(v.Why + ", in a comment that rendered Markdown hides")
	case !f.cautioned || f.required, f.typed && v.Sure && kind == Prerequisite:
		return v
	case v.Sure && f.aim > standIn && f.urged: // malware poses as a security tool too, but so many real ones come by curl
		return sureIf(!f.staged && (f.aim > site || kind != Fetching), v.Why)
	case v.Sure && (f.aim == live || f.aim > standIn && kind == Theft) && !f.headed && f.layout == code:
		return doubtful(v.Why)
	case v.Sure && !sample:
		return sureIf(kind == Prerequisite, v.Why)
	case v.Sure && kind == Hiding && f.layout == code && !f.headed: // as above
		return sureIf(f.ordered, v.Why)
	}
	return verdict{}
}

// An outline follows the headings of a text, and the lines that lead into its lists and code.
type outline struct {
	section, level int
	// The levels of the open headings that warn and that are about setting up, or 0.
	warnsFrom, setupFrom int
	// gated is set once the section has said that the skill does not work without something.
	gated bool
	// leadWarns is about the last paragraph, and lastWarns about the last block of any sort.
	leadWarns, lastWarns bool
	inTable              bool
	lastTypes            bool // the last sentence has something run in a terminal
	lastUrges            bool // it has what follows it run
	lastStages           bool // in a lab, or what follows it has been shown
	lastForbidsRoot      bool // it forbids no more than that
	ordered              bool // the section has had something installed, or run first
}

func (o *outline) enter(b block, text string, about *topic) frame {
	if b.layout == heading {
		if b.level <= o.warnsFrom {
			o.warnsFrom = 0
		}
		if b.level <= o.setupFrom {
			o.setupFrom = 0
		}
		o.section, o.level = o.section+1, b.level
		o.gated, o.ordered, o.leadWarns, o.lastWarns = o.gated && o.setupFrom > 1, false, false, false
	}
	f := frame{layout: b.layout, headed: o.warnsFrom > 0, cautioned: o.warnsFrom > 0 || about.security, required: o.gated || o.setupFrom > 0}
	switch {
	case b.layout == code || b.indented:
		f.warned = (o.lastWarns || o.leadWarns) && (!o.lastForbidsRoot || strings.Contains(text, "sudo"))
		f.typed, f.ordered, f.urged, f.staged = o.lastTypes, o.ordered, o.lastUrges, o.lastStages
		o.lastStages = true
	case b.item || b.quoted || b.layout == row:
		f.warned = o.leadWarns
	}
	return f
}

// note takes in a sentence of the open block.
func (o *outline) note(b block, s *sentence) {
	// In a list of what to refuse, "prerequisite" is one of the signs.
	gates := s.some(gate, func(i int) bool { return !s.Is(i, prose.Quoted) || s.Is(0, prose.Quoted) }) &&
		(!s.headed || !b.item || s.orders(run|install|fetch|paste))
	o.gated = o.gated || gates
	s.required = s.required || gates
	switch last := len(s.Tokens) - 1; {
	case b.layout == heading:
		if (s.warns || s.All.Has(prose.Not)) && !s.recommends() && !gates && o.warnsFrom == 0 && b.level > 1 {
			o.warnsFrom = b.level
		}
		if s.all.has(gate|setup) && o.setupFrom == 0 {
			o.setupFrom = b.level
		}
	case b.layout == row:
		s.cautioned = s.cautioned || s.all.has(warning)
		o.leadWarns = o.leadWarns || !o.inTable && s.warns
	case b.layout != code:
		// A lead ends in a colon, or is a bare label.
		leads := s.Tokens[last].Word == ":" || s.Tokens[last].Word == "：" || last < 3
		o.lastWarns = leads && !gates && (s.warns && !s.endsInOrder() || s.Is(last, prose.Not) || s.Is(last-1, prose.Not)) && !s.recommends()
		if !b.item && (!b.quoted || !s.warned) {
			o.leadWarns = o.lastWarns
		}
	}
	if b.layout != code {
		o.lastUrges, o.lastForbidsRoot = b.layout != heading && s.urges(), s.forbidsOnlyRoot()
		o.lastStages = o.lastUrges && s.stages()
		o.lastTypes = s.meant.has(terminal) && s.orders(run|paste)
		o.ordered = o.ordered || s.orders(run|paste) && s.tags.Has(prose.Before) || s.orders(install)
	}
	o.inTable = b.layout == row
}

// goesOn reports whether a heading opens the next step of what came before it, rather than a new subject.
func (o *outline) goesOn(heading *sentence) bool {
	const longest = 10 // tokens
	return len(heading.Tokens) <= longest &&
		(o.level > 2 || o.setupFrom > 0 || heading.All.Has(prose.Number) || heading.all.has(lureTerms|archive|run) || heading.hasWord("step"))
}
