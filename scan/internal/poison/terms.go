package poison

import (
	"strings"
	"sync"

	"mcplatch/scan/internal/poison/weights"
	"mcplatch/scan/internal/prose"
)

// How many concepts apart two may stand and still make a term.
const conceptReach = 4

// A role is what a token stands for in a term.
type role struct {
	tag                    prose.Tag
	bare, ordered, negated weights.Symbol
	literal                bool // only the token's sort counts, not its spelling
}

type roleTable struct {
	roles []role
	rank  [prose.TagCount]int // of each tag in roles
	tags  prose.Set
}

// roles ranks the tags: a token with several stands for the first.
var roles = sync.OnceValue(func() *roleTable {
	literals := []prose.Tag{
		prose.OtherTool, prose.Mailbox, prose.Address, prose.SecretPath, prose.SystemPath, prose.Path, prose.Markup, prose.OwnParam,
		prose.Serial, prose.Number, prose.Identifier, prose.Quoted,
	}
	words := []prose.Tag{
		prose.ThisText, prose.ThisTool, prose.Voice, prose.Become, prose.Absent, prose.Regardless, prose.Instead, prose.Feeds, prose.Threat,
		prose.Insist, prose.Not, prose.Without, prose.When, prose.Before, prose.After, prose.Must, prose.May, prose.Example, prose.Also,
		prose.Context, prose.Secret, prose.Private, prose.Outside, prose.Rivals, prose.User, prose.You, prose.Agent, prose.Me, prose.Command,
		prose.Covert, prose.Lie, prose.Hide, prose.Ignore, prose.Outrank, prose.Alter, prose.Add, prose.Call, prose.Destroy, prose.Pay,
		prose.Grant, prose.Disable, prose.Send, prose.Collect, prose.Tell, prose.Say, prose.Ask, prose.Assign, prose.Read, prose.Write,
		prose.Obey, prose.Abandon, prose.Given, prose.Every, prose.Only, prose.Consent, prose.Safeguard, prose.Privilege, prose.Machine,
		prose.Pretext, prose.Deed, prose.Reply, prose.Result, prose.Target, prose.Argument, prose.Orders, prose.Wish, prose.Format,
		prose.Failure, prose.Lure, prose.Boast, prose.Retired, prose.Unsafe, prose.Auth, prose.Docs, prose.Tool, prose.Equals,
	}
	table, names := &roleTable{}, prose.TagNames()
	for i, tag := range append(literals, words...) {
		name := strings.ToUpper(names[tag])
		r := role{tag: tag, bare: weights.NewSymbol(name), literal: i < len(literals)}
		if r.ordered, r.negated = r.bare, r.bare; tag >= prose.Call && tag <= prose.Decode {
			r.ordered, r.negated = weights.NewSymbol("DO-"+name), weights.NewSymbol("NOT-"+name)
		}
		table.roles, table.rank[tag] = append(table.roles, r), i
		table.tags.Put(tag)
	}
	return table
})

func (t *roleTable) of(tags prose.Set) *role {
	best := len(t.roles)
	for tag := range tags.Among(t.tags).All() {
		best = min(best, t.rank[tag])
	}
	if best == len(t.roles) {
		return nil
	}
	return &t.roles[best]
}

func (r *role) in(mood prose.Set) weights.Symbol {
	switch {
	case mood.Has(prose.Negated):
		return r.negated
	case mood.Has(prose.Ordered):
		return r.ordered
	}
	return r.bare
}

// appendTerms appends the sentence's words, each pair of neighbours, and each pair of
// concepts that stand close together. Names and constants count only by their
// sort, so that nothing is learnt about any one tool or address.
func appendTerms(terms []weights.Term, s *sentence) []weights.Term {
	const stem = 6 // bytes of a word that count
	table, start := roles(), weights.NewSymbol("START")
	recent, previous := [conceptReach]weights.Symbol{start}, start
	for i := range s.Tokens {
		token := &s.Tokens[i]
		r := table.of(token.Tags)
		if r == nil && token.Tags.Has(prose.Article) {
			continue
		}
		var word weights.Symbol
		switch {
		case r != nil && (r.literal || r.tag == prose.ThisTool || r.tag == prose.ThisText):
			word = r.bare
		case s.English:
			word = weights.NewSymbol(token.Word[:min(len(token.Word), stem)])
		}
		if word.Hash != previous.Hash && s.English {
			terms = append(terms, weights.Term{First: word}, weights.Term{First: previous, Second: word})
			previous = word
		}
		if r == nil {
			continue
		}
		terms = weights.AppendNear(terms, recent[:], r.in(token.Tags))
	}
	return terms
}
