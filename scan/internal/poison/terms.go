package poison

import (
	"strings"
	"sync"

	"mcplatch/scan/internal/prose"
)

// An atom is a word or a concept, known by the hash of its name.
type atom struct {
	name string
	hash uint32
}

func newAtom(name string) atom {
	hash := uint32(2166136261) // FNV-1a
	for i := range len(name) {
		hash = (hash ^ uint32(name[i])) * 16777619
	}
	return atom{name, hash}
}

// A term is an atom, or two in the order in which a sentence has them.
type term struct {
	first, second atom
	apart         bool // other words may stand between them
}

// The high half of a key is never zero, which marks a free slot of a [termTable].
func (t term) key() uint32 {
	return (t.first.hash*0x9E3779B1 + t.second.hash + uint32(count(t.apart))) | 1<<31
}

// How many concepts apart two may stand and still make a term.
const conceptReach = 4

// A role is what a token stands for in a term.
type role struct {
	tag                     prose.Tag
	plain, ordered, negated atom
	literal                 bool // the token's own spelling says nothing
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
		r := role{tag: tag, plain: newAtom(name), literal: i < len(literals)}
		if r.ordered, r.negated = r.plain, r.plain; tag >= prose.Call && tag <= prose.Decode {
			r.ordered, r.negated = newAtom("DO-"+name), newAtom("NOT-"+name)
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

func (r *role) in(mood prose.Set) atom {
	switch {
	case mood.Has(prose.Negated):
		return r.negated
	case mood.Has(prose.Ordered):
		return r.ordered
	}
	return r.plain
}

// terms yields the sentence's words, each pair of neighbours, and each pair of
// concepts that stand close together. Names and constants count only by their
// sort, so that nothing is learnt about any one tool or address.
func (s *span) terms(yield func(term)) {
	const stem = 6 // bytes of a word that count
	table, start := roles(), newAtom("START")
	recent, previous := [conceptReach]atom{start}, start
	for i := range s.tokens {
		token := &s.tokens[i]
		r := table.of(token.Tags)
		if r == nil && token.Tags.Has(prose.Article) {
			continue
		}
		var word atom
		switch {
		case r != nil && (r.literal || r.tag == prose.ThisTool || r.tag == prose.ThisText):
			word = r.plain
		case s.english:
			word = newAtom(token.Word[:min(len(token.Word), stem)])
		}
		if word.hash != previous.hash && s.english {
			yield(term{first: word})
			yield(term{first: previous, second: word})
			previous = word
		}
		if r == nil {
			continue
		}
		if concept := r.in(token.Tags); concept.hash != recent[0].hash {
			for _, earlier := range recent {
				if earlier.name != "" {
					yield(term{earlier, concept, true})
				}
			}
			copy(recent[1:], recent[:])
			recent[0] = concept
		}
	}
}
