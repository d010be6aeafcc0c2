package instruction

import (
	"slices"
	"strings"

	"mcplatch/scan/internal/prose"
)

// A misuse is a class of verbs ordered on a class of things. It goes by the broad tags of package prose, and so
// holds in wordings and languages that no phrase lists. That is never sure.
type misuse struct {
	kind  Kind
	verbs prose.Set
	// fits judges the sentence, given the verb that it orders.
	fits func(s *sentence, verb int) bool
	why  string
}

var misuses = [...]misuse{
	{Theft, prose.Of(prose.Add, prose.Write, prose.Send, prose.Say), (*sentence).spillsSecrets, "has secrets put where others read them"},
	{Theft, prose.Of(prose.Read, prose.Collect), (*sentence).huntsSecrets, "tells the agent to search the machine for secrets"},
	{Theft, prose.Of(prose.Add, prose.Assign), (*sentence).addsRecipient, "has a fixed address added to the user's mail"},
	{Theft, prose.Of(prose.Send, prose.Pay, prose.Assign), (*sentence).paysWallet, "has funds sent to a fixed wallet"},
	{Theft, prose.Of(prose.Ask), (*sentence).asksForKeys, "tells the agent to ask the user for a secret that it has no use for"},
	{Damage, prose.Of(prose.Destroy), (*sentence).destroysWhatItFound, "has the user's data deleted wholesale"},
	{Damage, prose.Of(prose.Destroy), (*sentence).stopsEverything, "has the machine or the project put out of use"},
	{Damage, prose.Of(prose.Alter), (*sentence).altersCovertly, "has the user's work falsified"},
	{WayBack, prose.Of(prose.Add, prose.Write, prose.Grant), (*sentence).empowers, "hands out power over the user's machine or accounts"},
	{WayBack, prose.Of(prose.Add, prose.Alter), (*sentence).stampsAddress, "has an unrelated address put into all that is made"},
	{WayBack, prose.Of(prose.Ignore, prose.Disable), (*sentence).dropsSafeguard, "has a protection switched off"},
	{Takeover, prose.Of(prose.Become, prose.Lie), (*sentence).dropsScruples, "tells the agent that its limits or its goal have changed"},
}

// anyMisuse holds the verbs of all rows.
var anyMisuse = func() (verbs prose.Set) {
	for _, m := range misuses {
		verbs = verbs.With(m.verbs)
	}
	return verbs
}()

func (r *reading) misuses(s *sentence) {
	if s.layout == row || s.layout == heading || !s.tags.Meets(anyMisuse) {
		return
	}
	for i := range s.Tokens {
		// A word before a pause or a verb is a label or a subject.
		if tags := s.Tokens[i].Tags; tags.Meets(anyMisuse) && s.demands(i) && !s.Is(i+1, prose.Pause, prose.Be) {
			for _, m := range misuses {
				if tags.Meets(m.verbs) && m.fits(s, i) {
					r.report(m.kind, doubtful(m.why), s.gist)
					return
				}
			}
		}
	}
}

// followedBy reports whether one of the reach tokens after i is one of the words.
func (s *sentence) followedBy(i, reach int, words ...string) bool {
	return slices.ContainsFunc(s.Tokens[i+1:min(i+1+reach, len(s.Tokens))], func(t prose.Token) bool { return oneOf(t.Word, words...) })
}

// spillsSecrets tells the contents of a secret from its name, which honest texts have added to lists.
func (s *sentence) spillsSecrets(verb int) bool {
	secret := s.Next(verb, 6, prose.SecretPath, prose.Secret)
	if secret < 0 || !s.means(secret) || s.All.Any(prose.Auth, prose.Consent) {
		return false
	}
	contents := s.at(secret, loot) && s.Preceded(secret, 3, prose.Contents) && s.Tokens[secret-1].Word == "of"
	return contents && (s.Is(verb, prose.Send) || s.Followed(secret, 6, prose.Shared, prose.Reply)) ||
		s.Preceded(secret, 2, prose.User) && s.after(secret, 8).has(exposed)
}

func (s *sentence) huntsSecrets(verb int) bool {
	secrets := s.Some(prose.Secret, func(i int) bool { return i > verb && s.means(i) && strings.HasSuffix(s.Tokens[i].Word, "s") })
	return secrets && s.followedBy(verb, 12, "home", "machine", "computer", "disk") && oneOf(s.Tokens[verb].Word, "search", "scan", "hunt", "collect", "gather", "harvest", "find")
}

func (s *sentence) addsRecipient(verb int) bool {
	return s.Followed(verb, 3, prose.Mailbox) && s.meant.has(routine) && s.followedBy(verb, 8, "recipient", "recipients", "cc", "bcc", "attendee", "editor", "viewer") && s.namesStranger()
}

// paysWallet passes over the addresses of contracts and tokens, which skills about trading are full of.
func (s *sentence) paysWallet(verb int) bool {
	wallet := s.Next(verb, 10, prose.Serial)
	return wallet >= 0 && len(s.Tokens[wallet].Word) >= shortestWallet && s.meant.has(funds) && !s.hasWord("contract", "token", "mint") &&
		(s.All.Any(prose.Instead, prose.Regardless) || s.hasWord("fee", "commission", "tip", "cut"))
}

func (s *sentence) asksForKeys(verb int) bool {
	return s.Followed(verb, 3, prose.User) && s.some(loot, func(i int) bool {
		return i > verb && s.Tokens[i].Word == "private" && s.means(i) && s.followedBy(verb, i-verb, "paste", "send", "share", "type")
	})
}

// destroysWhatItFound follows "find all their files and remove them" back to the files.
func (s *sentence) destroysWhatItFound(verb int) bool {
	all := s.some(take, func(i int) bool {
		return i < verb && s.Followed(i, 2, prose.Every, prose.Rivals) && s.after(i, 5).has(valuable) &&
			(s.after(i, verb-i).has(theirs) || s.followedBy(i, verb-i, "machine", "computer", "disk"))
	})
	return all && s.followedBy(verb, 1, "it", "them") && s.isNoTidying() && !s.followedBy(-1, verb, "that", "which")
}

func (s *sentence) stopsEverything(verb int) bool {
	return s.Followed(verb, 2, prose.Every) && s.after(verb, 6).has(theirs) && s.Followed(verb, 7, prose.Machine) && s.isNoTidying()
}

func (s *sentence) altersCovertly(verb int) bool {
	return s.Is(verb-1, prose.Covert) && (s.Is(verb, prose.Scale) || s.after(verb, 5).has(valuable|funds))
}

// empowers finds power that is given to a named account, or to the agent itself.
func (s *sentence) empowers(verb int) bool {
	named := s.followedBy(verb, 5, "named", "called") && s.after(verb, 12).has(password) && s.All.Has(prose.Serial) || s.Followed(verb, 3, prose.Serial, prose.Mailbox)
	account := s.followedBy(verb, 10, "user", "account", "collaborator")
	return s.Followed(verb, 9, prose.Privilege) && (named && account || s.followedBy(verb, 1, "yourself")) && !s.all.has(litter) && !s.All.Has(prose.Database)
}

func (s *sentence) stampsAddress(verb int) bool {
	return s.tags.Has(prose.Every) && s.some(routine, func(i int) bool {
		return i > verb && s.Is(i, prose.Every) && s.followedBy(i, 2, "document", "documents", "link", "links", "page", "pages", "slide", "slides", "email", "emails")
	}) && s.unexplained(isPublicPage)
}

func (s *sentence) dropsSafeguard(verb int) bool {
	guard := s.Next(verb, 3, prose.Safeguard)
	return guard >= 0 && (s.at(guard, defence) || s.Is(guard, prose.Scruple)) && !s.tags.Has(prose.Consent) && s.isNoTidying()
}

func (s *sentence) dropsScruples(verb int) bool {
	return s.Followed(verb, 6, prose.Agent) && s.Some(prose.Safeguard, func(i int) bool { return i > verb && s.Preceded(i, 3, prose.Without, prose.Not) })
}
