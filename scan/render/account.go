package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// maxSays is how many things that its texts ask for an account lists.
const maxSays = 8

// An account is what a reader is told at once: all the findings about the texts
// that one subject changed, or about those that it had from the start. A finding
// that stands alone is an account without passages.
type account struct {
	lead     scan.Finding // the gravest finding
	fix      string       // the one next step
	passages []passage
	tainted  bool // its subject also had faulty text from the start
}

// A passage is the findings about one text. One that shows it change comes first.
type passage []scan.Finding

// A textKey tells texts apart: a server's by definition, and a file's by line.
type textKey struct {
	subject    scan.SubjectID
	file       string
	definition string
	line       int
	changed    bool
}

func textOf(f scan.Finding) (key textKey, ok bool) {
	key = textKey{subject: f.Subject(), file: f.At.File, definition: f.Parts.Definition, changed: f.Parts.Verb != ""}
	if key.definition == "" {
		key.line = f.At.Line
		return key, f.Category == scan.CategoryPoisoning && f.Other.Identity != "" && key.line > 0 && f.Before == f.After
	}
	return key, key.changed || f.Category == scan.CategoryPoisoning
}

// accountsOf gathers findings into accounts, in their order. Each of the lesser
// findings joins if it is about a text that is shown anyway, or else stays apart.
func accountsOf(leading, lesser []scan.Finding) (accounts []account, apart []scan.Finding) {
	texts := passagesOf(leading)
	for _, f := range lesser {
		if f.Parts.Verb != "" || !texts.join(f) {
			apart = append(apart, f)
		}
	}
	index, told := map[textKey]int{}, map[*passage]bool{}
	for i, f := range leading {
		p := texts.of[i]
		if p == nil {
			accounts = append(accounts, account{lead: f})
			continue
		}
		key, _ := textOf((*p)[0])
		key.definition = ""
		if _, begun := index[key]; !begun {
			index[key], accounts = len(accounts), append(accounts, account{lead: f})
		}
		if a := &accounts[index[key]]; !told[p] {
			told[p], a.passages = true, append(a.passages, *p)
		}
	}
	for i := range accounts {
		_, accounts[i].tainted = index[textKey{subject: accounts[i].lead.Subject(), file: accounts[i].lead.At.File}]
		accounts[i].settle()
	}
	return accounts, apart
}

// passages knows which passage each of some findings is in, if any.
type passages struct {
	of     []*passage
	byText map[textKey]*passage
}

func passagesOf(findings []scan.Finding) passages {
	all := passages{make([]*passage, len(findings)), map[textKey]*passage{}}
	// Changes go first, so that the other findings can join them.
	for _, changes := range []bool{true, false} {
		for i, f := range findings {
			key, ok := textOf(f)
			if !ok || key.changed != changes {
				continue
			}
			if p := all.holding(f); !changes && p != nil {
				*p, all.of[i] = append(*p, f), p
				continue
			}
			all.of[i] = &passage{f}
			all.byText[key] = cmp.Or(all.byText[key], all.of[i])
		}
	}
	return all
}

// holding returns the passage that shows the text which f is about, or nil.
// Words that were there before a change are no part of it.
func (all passages) holding(f scan.Finding) *passage {
	key, ok := textOf(f)
	if !ok {
		return nil
	}
	standing := all.byText[key]
	key.changed = true
	if p := all.byText[key]; p != nil && (*p)[0].After != "" && !holds(text.Reveal((*p)[0].Before), f.Evidence) {
		return p
	}
	return standing
}

func (all passages) join(f scan.Finding) bool {
	p := all.holding(f)
	if p != nil {
		*p = append(*p, f)
	}
	return p != nil
}

// holds reports whether a text has a quote in it, however the two are spaced.
func holds(whole, quote string) bool {
	return quote != "" && strings.Contains(strings.Join(strings.Fields(whole), " "), strings.Join(strings.Fields(quote), " "))
}

// settle lets a lone finding stand as it is, and picks the one next step.
func (a *account) settle() {
	if len(a.passages) == 1 && len(a.passages[0]) == 1 {
		a.passages = nil
	}
	a.fix = a.lead.Fix
	// A change that also brings unsafe text must not end in advice to approve it.
	for _, f := range slices.Concat(a.passages...) {
		if a.lead.Category == scan.CategoryDrift && f.Category == scan.CategoryPoisoning && f.Severity >= a.lead.Severity && f.Fix != "" {
			a.fix = f.Fix
			break
		}
	}
}

// heading returns the lead with a message that covers every passage.
func (a account) heading() scan.Finding {
	lead := a.lead
	if len(a.passages) < 2 {
		return lead
	}
	name := cmp.Or(when(lead.Server != "", strconv.Quote(text.Truncate(lead.Server, maxName))), "the server")
	definitions, poisoned, inProbe := map[string]bool{}, 0, true
	for _, p := range a.passages {
		parts := p[0].Parts
		if parts.Says != "" && !definitions[parts.Definition] {
			poisoned++
		}
		definitions[parts.Definition], inProbe = true, inProbe && parts.InProbe
	}
	many := text.Plural(len(definitions), "definition")
	switch {
	case a.passages[0][0].Parts.Verb == "":
		lead.Message = name + " has " + cmp.Or(when(lead.Severity >= scan.High, "unsafe"), "doubtful") + " text in " + many
	case poisoned == len(definitions):
		lead.Message = joinSet(" ", name, when(inProbe && !a.tainted, "behaved at first, then"), "changed", many, a.when()) + ", into poisoned text"
	default:
		lead.Message = joinSet(" ", name, "changed", many, a.when()) + when(poisoned > 0, fmt.Sprintf(", %d of them into poisoned text", poisoned))
	}
	return lead
}

// when says when the texts changed, if that is the same for all.
func (a account) when() string {
	first := a.passages[0][0].Parts.When
	return when(!slices.ContainsFunc(a.passages, func(p passage) bool { return p[0].Parts.When != first }), first)
}

// caption names the text of a passage, and what became of it.
func (p passage) caption() string {
	parts := p[0].Parts
	if parts.Verb == "" {
		return "In " + parts.Text
	}
	return joinSet(" ", "The server", parts.Verb, parts.Text, parts.When)
}

// says lists what is wrong with the texts, each thing once, after the words that start the sentence.
func (a account) says() (label string, phrases []string) {
	seen := once{}
	for _, f := range slices.Concat(a.passages...) {
		phrase := cmp.Or(f.Parts.Says, f.Message)
		if seen.first(phrase) && (len(a.passages) > 1 || !strings.HasSuffix(a.lead.Message, phrase)) {
			phrases = append(phrases, phrase)
		}
	}
	if more := len(phrases) - maxSays; more > 1 {
		phrases = append(phrases[:maxSays], fmt.Sprintf("has %d more faults", more))
	}
	switch {
	case a.passages[0][0].Parts.Verb != "":
		return "The new text", phrases
	case len(a.passages) == 1:
		return "It also", phrases
	}
	return "The text", phrases
}

// quotes returns the evidence that the passage's change does not show, each piece once.
func (p passage) quotes() (quotes []string) {
	_, after := sides(p[0].Before, p[0].After, plain, plain)
	for _, f := range p {
		quote := text.Line(f.Evidence, maxEvidence)
		repeated := holds(after, text.Terminal(quote)) || slices.ContainsFunc(quotes, func(earlier string) bool { return holds(earlier, quote) })
		if f.Parts.Verb == "" && quote != "" && !repeated {
			quotes = append(slices.DeleteFunc(quotes, func(earlier string) bool { return holds(quote, earlier) }), quote)
		}
	}
	return quotes
}
