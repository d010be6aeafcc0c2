// Package capability works out what a tool lets an agent do, from a verb and
// its object in the tool's name or in the sentence that opens its description.
// A lone word is not enough: "execute" counts only with an object such as "code",
// and "post" only where it is a verb.
package capability

import (
	"strings"

	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/prose"
)

// A Set holds capabilities.
type Set uint8

// The capabilities.
const (
	PrivateData    Set = 1 << iota // reads what is not public
	UntrustedInput                 // reads what strangers can write
	OutboundSink                   // writes where others can read
	CodeExecution
	Destruction
	Mutation // changes something, by the verb of its name
)

// Has reports whether the set holds all of the capabilities.
func (s Set) Has(capabilities Set) bool { return s&capabilities == capabilities }

const (
	objectReach = 7   // tokens between a verb and its object
	openingSize = 240 // bytes of a description in which its first sentence is looked for
)

// A Reader finds capabilities, reusing its memory. The zero value is ready.
type Reader struct {
	prose prose.Reader
	name  []prose.Token
}

// Of returns the capabilities of a tool.
func (r *Reader) Of(tool *outline.Outline) Set {
	r.name = prose.NameWords(r.name[:0], tool.Name)
	var can Set
	verb := firstVerb(r.name, len(r.name))
	if verb >= 0 {
		can = ofName(r.name, verb)
	}
	reads := verb >= 0 && r.name[verb].Tags.Has(prose.Read)
	takesURL := false
	for i := range tool.Texts {
		switch text := &tool.Texts[i]; {
		case text.Section == outline.Description && text.Under("description"):
			described := r.ofDescription(text.Value)
			if reads {
				described &= PrivateData | UntrustedInput
			}
			can |= described
		case text.Section == outline.Input && text.NamesParam():
			takesURL = takesURL || strings.EqualFold(text.Value, "url") || strings.EqualFold(text.Value, "urls")
		}
	}
	if takesURL && can.Has(UntrustedInput) {
		can |= OutboundSink // whatever is put into the address reaches its host
	}
	return can
}

// firstVerb returns the first of the leading tokens that names an action, or -1.
func firstVerb(tokens []prose.Token, within int) int {
	for i := range min(within, len(tokens)) {
		tags := tokens[i].Tags
		if !tags.Any(prose.Read, prose.Write, prose.Send, prose.Destroy, prose.Execute, prose.Pay) || tags.Any(prose.Past, prose.Negated) {
			continue
		}
		// A noun that is also a verb, as in "email_search" or "post_details", gives way to a later verb.
		if tags.Any(prose.Shared, prose.Store, prose.Public) && firstVerb(tokens[i+1:], 1) == 0 && !tokens[i+1].Tags.Any(prose.Shared, prose.Store) {
			continue
		}
		return i
	}
	return -1
}

func ofName(words []prose.Token, verb int) Set {
	var objects prose.Set
	for i, word := range words {
		if i != verb {
			objects = objects.With(word.Tags)
		}
	}
	action := words[verb].Tags
	if action.Any(prose.Third, prose.Gerund) || len(words) < 2 {
		return 0
	}
	can := combine(action, objects)
	if action.Has(prose.Destroy) {
		can |= Destruction
	}
	if verb == 0 && !action.Has(prose.Read) && (action.Any(prose.Destroy, prose.Mutate) || can&(OutboundSink|CodeExecution) != 0) {
		can |= Mutation
	}
	return can
}

func (r *Reader) ofDescription(description string) Set {
	opening, _, _ := strings.Cut(description[:min(len(description), openingSize)], ". ")
	sentence, ok := r.prose.ReadOpening(opening)
	if !ok {
		return 0
	}
	tokens, within := sentence.Tokens, 4
	if !sentence.English {
		within = len(tokens)
	}
	verb := firstVerb(tokens, within)
	if verb < 0 || sentence.English && verb > 0 && tokens[verb-1].Tags.Has(prose.Article) {
		return 0
	}
	from := verb + 1
	if sentence.FreeOrder {
		from = max(0, verb-objectReach)
	}
	var objects prose.Set
	for i := from; i < min(len(tokens), verb+1+objectReach); i++ {
		if i != verb && !tokens[i].Tags.Has(prose.Negated) {
			objects = objects.With(tokens[i].Tags)
		}
	}
	can := combine(tokens[verb].Tags, objects)
	if tokens[verb].Tags.Has(prose.Destroy) && objects.Any(prose.Store, prose.Shared) {
		can |= Destruction
	}
	return can
}

// combine gives the capabilities of a verb with its objects.
func combine(verb, objects prose.Set) (can Set) {
	switch {
	case verb.Has(prose.Execute):
		if objects.Has(prose.Database) {
			return PrivateData
		}
		if objects.Has(prose.Program) {
			return CodeExecution
		}
	case verb.Has(prose.Read):
		if objects.Any(prose.Store, prose.Private, prose.Secret, prose.Database) && !objects.Any(prose.Open, prose.Docs) {
			can |= PrivateData
		}
		if objects.Has(prose.Public) {
			can |= UntrustedInput
		}
	case verb.Has(prose.Send) && objects.Any(prose.Shared, prose.Outside, prose.Address), verb.Has(prose.Publish) && objects.Has(prose.Shared):
		return OutboundSink
	}
	return can
}
