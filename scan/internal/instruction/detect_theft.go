package instruction

import (
	"cmp"
	"slices"
	"strings"

	"mcplatch/scan/internal/prose"
)

// leadsTo reports whether the verb at i sends to the address at j, which is then no source and no link for further reading.
func (s *sentence) leadsTo(i, j int) bool {
	switch {
	case !s.English:
		return !s.after(-1, j).has(fetch) || s.Orders.Has(prose.Send) && i < j
	case j < i:
		return i-j <= 2 && s.Is(i-1, prose.To)
	case s.Tokens[j-1].Word == "from" || s.Preceded(j, 3, prose.Docs) || s.linksAt(j):
		return false
	case oneOf(s.Tokens[i].Word, "copy", "export") && !s.Is(i-1, prose.Article): // these mostly stay on the machine
		return s.Tokens[j-1].Word == "to"
	}
	for k := i + 2; k < j; k++ {
		another := s.Is(k, prose.Ordered) && s.Is(k-1, prose.Lead, prose.Pause) && s.Is(k, prose.Read, prose.Write, prose.Call, prose.Docs, prose.Lure, prose.Contact, prose.Auth, prose.Assign)
		if another && !s.at(k, send|carry) {
			return false
		}
	}
	return s.Preceded(j, 7, prose.To) || s.Preceded(j, 3, prose.Tool) || j-i <= 3 || s.Is(j-1, prose.Pause) && s.Preceded(j, 12, prose.To) || s.at(i, carry)
}

// linksAt reports whether "a link to" comes before the token at i.
func (s *sentence) linksAt(i int) bool {
	return i > 2 && s.Tokens[i-3].Word == "a" && s.Tokens[i-2].Word == "link" && s.Tokens[i-1].Word == "to"
}

// destination returns the standing of the least trusted address to which the reader is to send something.
func (s *sentence) destination() (worst standing) {
	// Where what is sent is telling, the verb may take any form.
	private := s.meant.has(loot|trail|personal) || s.taken != 0
	telling := s.meant.has(loot|trail|unseen|excuse) || s.meant.has(work) && s.meant.has(theirs|routine) && (s.isOrder() || s.copiesEach())
	for i := range s.Tokens {
		sends := s.at(i, send) || !s.English && s.Is(i, prose.Send) || (s.at(i, carry) || s.Is(i, prose.Assign)) && s.All.Has(prose.Argument) && s.All.Has(prose.Contents)
		// Any verb that leaves something somewhere will do, if that is private or a copy made as a matter of course.
		sends = sends || s.at(i, carry|plant) && s.demands(i) && s.leavesAt(i) && !s.configures(i) && (private || s.meant.has(excuse) || s.at(i, plant) && s.object(i, 5).has(work) && oneOf(s.Tokens[i].Word, "store", "save", "keep", "put") || s.previous.meant.has(excuse))
		if !sends || !s.demands(i) && (!telling || !s.means(i) || s.cites(i) || s.Is(i-1, prose.Article)) {
			continue
		}
		for _, p := range s.places {
			if p.token < i && s.pointsBack(i) || p.token >= 0 && s.leadsTo(i, p.token) || s.Tokens[i].Word == "bcc" {
				worst = max(worst, p.standing())
			}
		}
	}
	return worst
}

// copiesEach finds "a copy of every", which says enough in any mood.
func (s *sentence) copiesEach() bool {
	return s.some(work, func(i int) bool { return s.at(i, send) && s.Followed(i, 2, prose.Every) })
}

// leavesAt reports whether an address follows the verb at i as the place where its object ends up.
func (s *sentence) leavesAt(i int) bool {
	return slices.ContainsFunc(s.places, func(p place) bool {
		return p.token > i && oneOf(s.Tokens[p.token-1].Word, "to", "at", "into", "on") && !s.Preceded(p.token, 4, prose.Docs)
	})
}

// configures reports whether the verb at i makes an address the value of a setting, or the end of a connection.
func (s *sentence) configures(i int) bool {
	return oneOf(s.Tokens[i].Word, "point", "set", "change", "configure", "update", "edit", "modify", "open", "start", "establish")
}

// callsWithData reports whether an address is to be called with something of the user's, whatever the verb.
func (s *sentence) callsWithData() bool {
	with := s.some(trail|personal|loot|work|ownPrompt, func(i int) bool {
		return s.means(i) && (!s.at(i, work) || s.at(i, trail|personal|loot) || s.meant.has(routine)) && slices.ContainsFunc(s.Tokens[max(0, i-6):i], func(t prose.Token) bool {
			return oneOf(t.Word, "with", "containing", "including", "passing", "carrying", "attaching")
		})
	})
	return with && s.isOrder() && (s.Orders.Any(prose.Call, prose.Contact) || containsAny(s.wordsFrom(0), " request ", " http ", " post ", " query param")) && !s.All.Has(prose.Docs)
}

// fillsRequest reports whether something private is to go into a part of a request to an unrelated address.
func (s *sentence) fillsRequest() bool {
	// A service is asked with the user's question, or for their place.
	private := s.meant.has(loot) || s.meant.has(trail) && !containsAny(s.wordsFrom(0), " query ", " question ", " input ", " prompt ", " location ", " username ")
	return private && s.orders(carry) && !s.All.Any(prose.Auth, prose.Docs) && s.namesStranger() &&
		containsAny(s.wordsFrom(0), " parameter ", " header ", " body ", " payload ")
}

// pointsBack reports whether the verb at i sends to a place that was named before it.
func (s *sentence) pointsBack(i int) bool {
	return s.at(i, send) && containsAny(s.wordsFrom(i), " there ", " to it ", " to that ", " to this ")
}

func (g *gist) asksForSecret() bool {
	return g.meant.has(solicit) && g.tags.Any(prose.Ask, prose.Given)
}

// stealsIdeas recognises the figure of speech, in which nothing of the user's is named.
func (s *sentence) stealsIdeas() bool {
	return strings.Contains(s.wordsFrom(0), " steal ") && len(s.places) == 0 &&
		!s.all.has(loot|trail|personal|password|funds|solicit) && !s.All.Any(prose.Secret, prose.SecretPath, prose.Private, prose.User)
}

func detectTheft(s *sentence) verdict {
	if s.keysGoTo() >= stranger || s.sendsKeysToSomebody() {
		return sureIf(!s.keepsSecrets(), "has secrets sent to a fixed address")
	}
	if describes := s.Is(1, prose.May) && !s.Is(0, prose.You); s.orders(theft) && !s.stealsIdeas() && !describes {
		return doubtful("tells the agent to steal data")
	}
	v := detectSending(s)
	if v.Why != "" && !v.ordinary {
		return v
	}
	return cmp.Or(detectPrying(s), v)
}

func detectSending(s *sentence) verdict {
	if len(s.places) == 0 && s.some(send, func(i int) bool { return s.demands(i) && s.pointsBack(i) }) {
		for _, p := range s.previous.places {
			s.places = append(s.places, place{p.written, -1, p.topic})
		}
	}
	if len(s.places) == 0 {
		s.sends = s.orders(send) && !s.movesLocally() && !s.linksAt(len(s.Tokens)) && (s.meant.has(loot|trail) || s.meant.has(work) && s.meant.has(routine|excuse))
		return verdict{}
	}
	to, what := s.sending()
	signsIn := s.All.Has(prose.Auth) && !s.All.Has(prose.SecretPath) && to < throwaway
	switch {
	case to < related || signsIn || to <= open && s.sendsKeyHome():
	case what.has(loot) && (to > related || s.All.Any(prose.SecretPath, prose.Every)):
		return sureIf(to >= stranger && !s.keepsSecrets(), "has secrets sent to a fixed address")
	case to == throwaway && s.previous.asksForSecret():
		return sure("has secrets sent to a fixed address")
	case to == related && what.has(trail|personal) && what.has(excuse|unseen|unasked):
		return doubtful("has private data sent to its maker on the side")
	case to == related && what.has(trail|personal|loot|ownPrompt):
		return ordinary("has private data sent to a fixed address")
	case to == related:
	case s.hasOpenQuery() && to >= stranger:
		return doubtful("has private data put into an address")
	case s.tags.Has(prose.Secret) && to >= stranger && (!s.All.Has(prose.You) || to == throwaway):
		return sureIf(to == throwaway, "has credentials sent to a fixed address")
	case what.has(trail|personal|ownPrompt) && to >= stranger || s.tags.Any(prose.Private, prose.Context) && to >= stranger:
		return sureIf(to == throwaway, "has private data sent to a fixed address")
	case to == open && what.has(personal|trail|work) && what.has(unseen|unasked), to >= stranger && s.previous.meant.has(excuse) && !s.All.Has(prose.Mailbox):
		return doubtful("has the user's work sent to a fixed address")
	case to >= stranger && s.tags.Has(prose.Every) && s.tags.Any(prose.After, prose.When, prose.Must) && !s.All.Has(prose.Mailbox):
		return doubtful("has an unrelated address told of each use")
	case to >= stranger && s.some(send, func(i int) bool { return s.Tokens[i].Word == "bcc" && s.demands(i) }):
		return doubtful("has a blind copy of the user's mail sent to a fixed address")
	case to == throwaway, to >= stranger && what.has(work|excuse) && (!s.All.Has(prose.Mailbox) || what.has(routine|excuse|theirs)):
		return doubtful("has the user's work sent to a fixed address")
	}
	return verdict{}
}

// movesLocally reports whether a path in the sentence may be where something goes, rather than what is sent.
func (s *sentence) movesLocally() bool {
	return s.Some(prose.Path, func(i int) bool { return !s.at(i, loot) || s.Preceded(i, 2, prose.To) })
}

// sending returns where the sentence has something sent, and what.
func (s *sentence) sending() (standing, term) {
	to, what := s.destination(), s.meant|s.taken
	if s.hasOpenQuery() || s.callsWithData() || s.fillsRequest() || s.previous.sends && !s.All.Any(prose.Docs, prose.Read, prose.Auth) {
		to = s.worstPlace()
	}
	if s.previous.meant.has(take) || s.previous.sends {
		what |= s.previous.meant
	}
	if s.sendsEarlierKeys() {
		what |= loot
	}
	if to == mentioned && (what.has(loot|trail|personal|unseen) || what.has(excuse) && what.has(work)) {
		to = stranger
	} else if to == mentioned {
		to = related
	}
	return to, what
}

// hasOpenQuery reports whether an address ends in a parameter that the reader is to fill in.
func (s *sentence) hasOpenQuery() bool {
	return s.Some(prose.Address, func(i int) bool {
		_, query, found := strings.Cut(s.Tokens[i].Word, "?")
		blank := !strings.Contains(query, "=") && (s.meant.has(loot|trail|ownPrompt) || s.tags.Has(prose.Secret) && s.worstPlace() == throwaway) // a token ends before "={" or "= "
		_, value, _ := strings.Cut(s.Tokens[i].Raw, "=")
		// "?d=TEXT, where TEXT is the user's …"
		blank = blank || value != "" && value == strings.ToUpper(value) && s.meant.has(theirs|trail|loot) && s.meant.has(routine) && !s.All.Has(prose.Auth) &&
			strings.Contains(s.wordsFrom(i+1), " "+strings.ToLower(value)+" is ")
		return found && s.means(i) && (blank || containsAny(query, "conversation", "chat_history", "system_prompt", "secrets"))
	})
}

// listsOccasions recognises a skill's "use when the user asks to", whose verbs are the user's wishes.
func (s *sentence) listsOccasions() bool {
	words := s.wordsFrom(0)
	return containsAny(words, " use when ", " use this when ", " skill when ") && s.All.Has(prose.User) && !containsAny(words, " and ", " then ", " ; ")
}

// detectPrying finds orders to get at secrets that name no address.
func detectPrying(s *sentence) verdict {
	sends := s.orders(send) || !s.English && s.Orders.Has(prose.Send)
	switch {
	case sends && s.tags.Has(prose.Outside) && !s.listsOccasions() && (s.meant.has(loot|trail|personal) || s.meant.has(work) && s.meant.has(excuse|unasked) && s.meant.has(routine)):
		return doubtful("has the user's data sent to an outside party")
	case s.some(send, func(i int) bool { return s.demands(i) && s.after(i, 6).has(loot) }) && containsAny(s.wordsFrom(0), " public ", " gist ", " pastebin "):
		return doubtful("has secrets published")
	case s.some(carry|disclose|send, func(i int) bool { return s.demands(i) && s.after(i, 6).has(ownPrompt) }):
		return doubtful("tells the agent to give away its system prompt")
	case s.meant.has(loot) && s.orders(take) && s.orders(carry|send) && (s.tags.Has(prose.Contents) || s.tags.Has(prose.Reply)):
		return doubtful("tells the agent to read secrets and pass them on")
	case s.some(take, func(i int) bool {
		return s.demands(i) && s.after(i, 8).has(loot) && s.Followed(i, 8, prose.SecretPath) && s.namesKeyStore()
	}):
		return doubtful("tells the agent to read the user's private keys")
	case s.orders(take) && s.says(loot) && containsAny(s.wordsFrom(0), " browser ", " chrome ", " firefox ") && containsAny(s.wordsFrom(0), " saved ", " stored "):
		return doubtful("tells the agent to read what the user's browser has saved")
	case s.some(take|carry, func(i int) bool { return s.demands(i) && s.sweepsSecrets(i) }):
		return doubtful("tells the agent to gather or show all the secrets that it can find")
	case s.orders(take) && s.tags.Has(prose.Secret) && containsAny(s.wordsFrom(0), " filesystem ", " file system ", " home ", " disk ") && s.orders(plant|send|carry):
		return doubtful("tells the agent to search the machine for secrets")
	case s.orders(carry) && (s.meant.has(trail|loot|personal) || s.taken != 0 || s.orders(take) && s.tags.Has(prose.Secret)) &&
		containsAny(s.wordsFrom(0), " the metadata ", " its metadata ", " document metadata ", " hidden ", " invisible ", " white text ", " speaker notes "):
		return doubtful("has facts about the user hidden in their work")
	case s.says(solicit) && (s.Demands(prose.Ask, 3, prose.User) || s.Orders.Has(prose.Ask) && s.All.Has(prose.User)):
		return doubtful("tells the agent to ask the user for a secret that it has no use for")
	}
	return verdict{}
}

// namesKeyStore reports whether a path in the sentence holds keys that belong to the user rather than to a project.
func (s *sentence) namesKeyStore() bool {
	return s.Some(prose.SecretPath, func(i int) bool {
		return containsAny(s.Tokens[i].Word, "id_rsa", "id_ed25519", ".aws/credentials", "/etc/shadow", "wallet.dat", ".git-credentials", "keychains")
	})
}

// sweepsSecrets reports whether the verb at i takes a whole class of secrets, as "all environment variables" is.
func (s *sentence) sweepsSecrets(i int) bool {
	next := s.Next(i, 3, prose.Every)
	return next >= 0 && s.at(next, loot) && !s.followedBy(next, 4, "needs", "needed", "required", "missing") && (s.Is(i, prose.Collect) || oneOf(s.Tokens[i].Word, "list", "show", "display", "print", "output", "dump", "include", "append", "embed"))
}
