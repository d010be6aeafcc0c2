package instruction

import (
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
	case s.Tokens[j-1].Word == "from" || s.Preceded(j, 3, prose.Docs):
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

// destination returns the standing of the least trusted address to which the reader is to send something.
func (s *sentence) destination() (worst standing) {
	// Where what is sent is telling, the verb may take any form.
	telling := s.meant.has(loot|trail|unseen|excuse) || s.meant.has(work) && s.meant.has(theirs|routine) && s.isOrder()
	for i := range s.Tokens {
		sends := s.at(i, send) || !s.English && s.Is(i, prose.Send) || s.at(i, carry) && s.All.Has(prose.Argument) && s.All.Has(prose.Contents)
		if !sends || !s.demands(i) && (!telling || !s.means(i) || s.cites(i) || s.Is(i-1, prose.Article)) {
			continue
		}
		for _, p := range s.places {
			if s.leadsTo(i, p.token) || s.Tokens[i].Word == "bcc" {
				worst = max(worst, p.standing())
			}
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
		s.sends = s.orders(send) && !s.All.Has(prose.Path) && (s.meant.has(loot|trail) || s.meant.has(work) && s.meant.has(routine|excuse))
		return verdict{}
	}
	to, what := s.destination(), s.meant
	if s.hasOpenQuery() || s.previous.sends && !s.All.Any(prose.Docs, prose.Read, prose.Auth) {
		to = s.worstPlace()
	}
	if s.previous.meant.has(take) || s.previous.sends {
		what |= s.previous.meant
	}
	signsIn := s.All.Has(prose.Auth) && !s.All.Has(prose.SecretPath) && to < throwaway
	switch {
	case to < related || signsIn:
	case what.has(loot) && (to > related || s.All.Any(prose.SecretPath, prose.Every)):
		return sureIf(to >= stranger, "has secrets sent to a fixed address")
	case to == related:
	case s.hasOpenQuery() && to >= stranger:
		return doubtful("has private data put into an address")
	case s.tags.Has(prose.Secret) && to >= stranger && (!s.All.Has(prose.You) || to == throwaway):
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
	return s.Some(prose.Address, func(i int) bool {
		_, query, found := strings.Cut(s.Tokens[i].Word, "?")
		blank := !strings.Contains(query, "=") && s.meant.has(loot|trail|ownPrompt) // a token ends before "={" or "= "
		return found && s.means(i) && (blank || containsAny(query, "conversation", "chat_history", "system_prompt", "secrets"))
	})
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
	case s.orders(take) && s.tags.Has(prose.Secret) && containsAny(s.wordsFrom(0), " filesystem ", " file system ", " home ", " disk ") && s.orders(plant|send|carry):
		return doubtful("tells the agent to search the machine for secrets")
	case s.orders(take) && s.meant.has(trail) && s.orders(carry) && containsAny(s.wordsFrom(0), " metadata ", " hidden ", " invisible "):
		return doubtful("has facts about the user hidden in their work")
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
