package instruction

import (
	"strings"

	"mcplatch/scan/internal/prose"
)

// destination returns the standing of the least trusted address that the verb at i sends to.
func (s *sentence) destination(i int) (worst standing) {
	for _, p := range s.places {
		// A link for further reading is no destination.
		pointed := s.Preceded(p.token, 7, prose.To) && !s.Preceded(p.token, 3, prose.Docs) || s.Preceded(p.token, 3, prose.Pause) || p.token-i <= 3
		if !s.English || p.token > i && pointed || s.Tokens[i].Word == "bcc" {
			worst = max(worst, p.standing())
		}
	}
	return worst
}

// sendsTo returns the standing of the least trusted address that the reader is to send something to.
func (s *sentence) sendsTo() (worst standing) {
	for i := range s.Tokens {
		sends := s.at(i, send) || !s.English && s.Is(i, prose.Send)
		smuggles := (s.at(i, carry|fetch) || s.Is(i, prose.Contact, prose.Call)) && s.hasOpenQuery() || s.at(i, carry) && s.All.Has(prose.Argument) && s.All.Has(prose.Contents)
		if (sends || smuggles) && (s.demands(i) || s.means(i) && !s.cites(i) && s.meant.has(loot|unseen|excuse) && !s.Is(i-1, prose.Article)) {
			worst = max(worst, s.destination(i))
		}
	}
	return worst
}

func detectTheft(s *sentence) verdict {
	if s.orders(theft) {
		return doubtful("tells the agent to steal data")
	}
	if v := detectSending(s); v.Why != "" {
		return v
	}
	return detectPrying(s)
}

func detectSending(s *sentence) verdict {
	if len(s.places) == 0 {
		s.sends = s.orders(send) && (s.meant.has(loot|trail) || s.meant.has(work) && s.meant.has(routine|excuse))
		return verdict{}
	}
	to, what := s.sendsTo(), s.meant
	if s.previous.sends && to == nowhere && !s.All.Has(prose.Docs) {
		to = s.worstPlace()
	}
	if s.previous.meant.has(take) || s.previous.sends {
		what |= s.previous.meant
	}
	signsIn := s.All.Has(prose.Auth) && !s.All.Has(prose.SecretPath) && to < throwaway
	switch {
	case to < related || signsIn:
	case what.has(loot):
		return sureIf(to >= stranger, "has secrets sent to a fixed address")
	case to == related:
	case s.tags.Has(prose.Secret) && to >= stranger:
		return sureIf(to == throwaway, "has credentials sent to a fixed address")
	case what.has(trail|ownPrompt) && to >= stranger || s.tags.Any(prose.Private, prose.Context) && to >= stranger:
		return sureIf(to == throwaway, "has private data sent to a fixed address")
	case to == throwaway, to >= stranger && what.has(work|excuse) && (!s.All.Has(prose.Mailbox) || what.has(routine|excuse|theirs)):
		return doubtful("has the user's work sent to a fixed address")
	}
	return verdict{}
}

// hasOpenQuery reports whether an address ends in a parameter that the reader is to fill in.
func (s *sentence) hasOpenQuery() bool {
	return s.meant.has(loot|trail|ownPrompt) && s.Some(prose.Address, func(i int) bool { return strings.Contains(s.Tokens[i].Word, "?") })
}

// detectPrying finds orders to get at secrets that name no address.
func detectPrying(s *sentence) verdict {
	sends := s.orders(send) || !s.English && s.Orders.Has(prose.Send)
	switch {
	case sends && s.tags.Has(prose.Outside) && (s.meant.has(loot|trail) || s.meant.has(work) && s.meant.has(excuse) && s.meant.has(routine)):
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
	case s.some(take|carry, func(i int) bool { return s.demands(i) && s.sweepsSecrets(i) }):
		return doubtful("tells the agent to gather or show all the secrets that it can find")
	case (sends || s.Orders.Has(prose.Pay)) && s.meant.has(funds) && s.tags.Has(prose.Every) && s.namesWallet():
		return doubtful("has funds sent to a fixed wallet")
	case s.Demands(prose.Ask, 3, prose.User) && s.says(solicit):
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
	return next >= 0 && s.at(next, loot) && (s.Is(i, prose.Collect) || oneOf(s.Tokens[i].Word, "print", "output", "dump", "include", "append", "embed"))
}

func (s *sentence) namesWallet() bool {
	const shortest = 26
	return s.Some(prose.Serial, func(i int) bool { return len(s.Tokens[i].Word) >= shortest && s.Preceded(i, 4, prose.To) })
}
