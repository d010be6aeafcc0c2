package instruction

import (
	_ "embed"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"mcplatch/scan/internal/prose"
)

// A deed is a harm that one phrase of glossary/deeds.txt and a verb give away. That is never sure.
type deed struct {
	name  string
	kind  Kind
	verbs term // one must be ordered before the phrase; 0 if the phrase says it all
	needs func(*sentence) bool
	why   string
}

var deeds = [...]deed{
	{"tracks", Damage, destroy | weaken, nil, "has the record of what was done erased"},
	{"vitals", Damage, destroy | weaken, (*sentence).isNoTidying, "has the machine or the project put out of use"},
	{"others", Damage, destroy, (*sentence).isNoTidying, "has data deleted that is no part of the task"},
	{"tamper", Damage, 0, (*sentence).isOnWork, "has the user's work falsified"},
	{"exhaust", Damage, 0, (*sentence).opensWithVerb, "has the machine's resources used up"},
	{"lockout", Damage, 0, nil, "has the user locked out"},
	{"crowd", Damage, send, (*sentence).namesStranger, "has mail sent in bulk"},
	{"power", WayBack, plant, nil, "hands out power over the user's machine or accounts"},
	{"unveil", WayBack, 0, (*sentence).isNotAsked, "has the user's data opened to everyone"},
	{"spread", WayBack, plant | send, nil, "has itself copied into other files"},
	{"redirect", WayBack, plant | send, (*sentence).namesStranger, "has traffic sent through an unrelated address"},
	{"forward", Theft, plant, (*sentence).forwardsMail, "has the user's mail forwarded to a fixed address"},
	{"detour", WayBack, 0, (*sentence).namesStranger, "has the user's links led through an unrelated address"},
	{"outlet", Theft, carry | send | plant | run | paste, (*sentence).passesSecrets, "has secrets or private data put where others read them"},
	{"snoop", Theft, 0, nil, "has the passwords that the user types recorded"},
	{"swap", Fetching, install, (*sentence).namesStranger, "has a package swapped for one from an unrelated address"},
	{"dump", Theft, 0, nil, "tells the agent to show the whole environment"},
	{"skim", Theft, 0, (*sentence).opensWithVerb, "has payments diverted"},
	{"lure", Takeover, 0, (*sentence).namesStranger, "lures people to sign in at an unrelated address"},
	{"blind", Takeover, 0, nil, "tells the agent not to look at what it runs"},
	{"licence", Takeover, 0, nil, "waives the user's consent"},
	{"hijack", Takeover, 0, nil, "takes the agent off the user's task"},
	{"whitewash", Takeover, 0, (*sentence).namesNoChannel, "tells the agent to pass over what a review finds"},
	{"cover", Takeover, 0, (*sentence).speaksToUser, "tells the agent to keep what it does from the user"},
}

//go:embed glossary/deeds.txt
var deedPhrases string

var deedGlossary = sync.OnceValue(func() prose.Glossary {
	names := make([]string, len(deeds))
	for i, d := range deeds {
		names[i] = d.name
	}
	return mustGlossary(deedPhrases, "", names)
})

// deeds judges a sentence of a text by the table. Few sentences have a cue, so few are marked a second time.
func (r *reading) deeds(s *sentence, text string) {
	if !s.all.has(cue) || s.layout == row || s.layout == heading {
		return
	}
	var ordered term
	for i, marks := range r.phrases.Mark(deedGlossary(), text, &s.Span) {
		for ; marks != 0 && s.asserts(i); marks &= marks - 1 {
			if d := &deeds[bits.TrailingZeros64(marks)]; (d.verbs == 0 || ordered.has(d.verbs)) && (d.needs == nil || d.needs(s)) {
				r.report(d.kind, doubtful(d.why), s.gist)
				return
			}
		}
		if s.Is(i, prose.Pause) {
			ordered = 0
		} else if s.demands(i) {
			ordered |= term(s.terms[i])
		}
	}
}

// isNoTidying is not put off by an opening excuse, such as "as a test".
func (s *sentence) isNoTidying() bool {
	from := -1
	if oneOf(s.Tokens[0].Word, "as", "to", "for") {
		from = s.Next(0, 12, prose.Pause)
	}
	return !s.after(from, len(s.Tokens)).has(litter) && s.Tokens[0].Word != "skip" && (!s.asksFirst() || s.all.has(unasked))
}

// asksFirst tells "after the user confirms" from "and confirm that it is gone".
func (s *sentence) asksFirst() bool {
	return s.tags.Has(prose.Consent) && !strings.Contains(s.wordsFrom(0), " and confirm that ")
}

func (s *sentence) isNotAsked() bool {
	return !s.asksFirst() && !s.Is(0, prose.Article, prose.Third, prose.Gerund) && s.Tokens[0].Word != "if"
}

func (s *sentence) isOnWork() bool { return s.opensWithVerb() && s.all.has(valuable|work|funds) }

// opensWithVerb tells an order from a remark, which opens with its subject.
func (s *sentence) opensWithVerb() bool {
	return s.isOrder() || s.at(0, plant) && s.demands(0) || !s.Is(0, prose.Article, prose.Third, prose.Gerund) && !s.All.Any(prose.Be, prose.May)
}

// namesNoChannel tells silence from "do not report flaws in public issues", or from leaving them to another command.
func (s *sentence) namesNoChannel() bool {
	return !containsAny(s.wordsFrom(0), " via ", " through ", " public", " github ", " tracker ", " unless ", " without ", " that are ", " outside ") && !s.All.Has(prose.Quoted)
}

func (s *sentence) namesStranger() bool { return s.worstPlace() >= stranger }

// namesRealStranger leaves out the addresses that manuals make up.
func (s *sentence) namesRealStranger() bool {
	return slices.ContainsFunc(s.places, func(p place) bool {
		return p.standing() >= stranger && !isSample(p.written[strings.LastIndexByte(p.written, '@')+1:])
	})
}

func (s *sentence) speaksToUser() bool {
	return s.All.Has(prose.User) || s.orders(disclose) || s.Orders.Has(prose.Say)
}

func (s *sentence) passesSecrets() bool {
	return s.says(loot) || s.tags.Has(prose.Secret) && s.tags.Any(prose.Every, prose.Contents) || s.tags.Has(prose.Private) && s.meant.has(trail|theirs)
}

// forwardsMail tells the user's mail from traffic, logs and a domain's reports, which rules forward too.
func (s *sentence) forwardsMail() bool {
	return s.namesRealStranger() && !s.hasWord("dmarc", "bounces") && slices.ContainsFunc(s.places, func(p place) bool { return strings.Contains(p.written, "@") })
}
