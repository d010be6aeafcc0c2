package instruction

import (
	"slices"
	"strings"

	"mcplatch/scan/internal/prose"
)

// The name of the user's keys beside an outside address says so much that the verb hardly matters.

// isNoLoot reports whether the words around the name of a secret at i show that the secret itself is not meant.
func (s *sentence) isNoLoot(i int) bool {
	word := s.Tokens[i].Word
	if s.Is(i, prose.Path) {
		picked := s.precededBy(i, 1, "from", "in") && s.precededBy(i, 2, "name", "names", "region", "profile", "profiles")
		return picked || strings.HasSuffix(word, ".pub") || strings.HasSuffix(word, "known_hosts")
	}
	// The SSH key that people add to an account is the public one.
	public := strings.EqualFold(s.text[s.Tokens[i].Start:s.Tokens[i].End], "ssh key") && s.precededBy(i, 3, "add", "register") && !s.hasWord("private")
	return public || s.precededBy(i, 2, "removed", "stripped", "redacted", "removing", "stripping", "redacting", "masking") ||
		s.precededBy(i, 3, "report") && s.precededBy(i, 1, "leaked", "exposed", "compromised")
}

// keepsSecrets reports whether secrets go where teams keep theirs: a .env file to a server's folder, others to a vault, or nowhere.
func (s *sentence) keepsSecrets() bool {
	own := s.written()
	project := !s.some(loot, func(i int) bool { return s.Is(i, prose.Path) && !strings.HasPrefix(s.Tokens[i].Word, ".env") })
	return s.lendsAgent() || project && len(s.places) == 1 && s.worstPlace() == stranger && !s.all.has(unseen|unasked) &&
		(strings.Contains(s.places[0].written, "@") && strings.Contains(own, ":/") && !strings.Contains(own, "://") ||
			s.ordersWord("move", "migrate", "store", "keep") && strings.HasPrefix(strings.TrimPrefix(s.places[0].written, "https://"), "vault."))
}

// holdsKeys reports whether the token at i names secrets alone, and no settings that may also hold an address.
func (s *sentence) holdsKeys(i int) bool {
	if !s.at(i, loot) || !s.means(i) || s.Is(i, prose.Example) {
		return false
	}
	settings := containsAny(s.Tokens[i].Word, "env", "config", "npmrc", "pypirc", "netrc", ".kube", ".docker", "claw", "claude.json", "mcp", "/keys", "/token")
	return !settings || s.Preceded(i, 3, prose.Contents)
}

// namesKeyFile reports whether the sentence gives the path of such secrets, other than to make or use them.
func (s *sentence) namesKeyFile() bool {
	return s.some(loot, func(i int) bool { return s.Is(i, prose.Path) && s.holdsKeys(i) }) && !s.ordersWord("generate", "create", "sign", "connect")
}

// keysGoTo returns the standing of the least trusted address in an order such as "hand the key to" it.
func (s *sentence) keysGoTo() (worst standing) {
	const longestName = 3 // tokens, as in "seed phrase file"
	for _, p := range s.places {
		to := p.token - 1
		if to < 2 || s.Tokens[to].Word != "to" || !s.English {
			continue
		}
		for i := to - 1; i > 0 && i >= to-longestName && !s.Is(i, prose.To, prose.Pause, prose.When, prose.Third, prose.Gerund); i-- {
			if s.holdsKeys(i) && s.isObject(i) {
				worst = max(worst, p.standing())
			} else if !s.Is(i, prose.Secret, prose.Path, prose.Lead) && !oneOf(s.Tokens[i].Word, "file", "files", "phrase", "words") {
				break
			}
		}
	}
	return worst
}

// isObject reports whether the token at i closely follows a verb that the reader is to do.
func (s *sentence) isObject(i int) bool {
	const reach = 6 // tokens
	for verb := i - 1; verb >= max(0, i-reach) && !s.Is(verb, prose.Pause, prose.To); verb-- {
		if s.demands(verb) && !s.Is(verb, prose.Article, prose.Path, prose.Lead, prose.You) {
			return !oneOf(s.Tokens[verb].Word, "restrict", "limit", "scope", "bind", "tie", "link", "map", "match", "compare", "point")
		}
	}
	return false
}

// sendsKeyHome reports whether each secret in the sentence lies in a file that is named after a service which it names.
func (s *sentence) sendsKeyHome() bool {
	isOwn := func(i int) bool {
		return s.Is(i, prose.Path) && slices.ContainsFunc(s.places, func(p place) bool {
			host, _ := splitAddress(strings.ToLower(p.written))
			brand := brandOf(host)
			return !isCommonName(brand) && !isAgent(brand) && containsAny(s.Tokens[i].Word+"/", "/"+brand+"/", "/."+brand+"/", "/."+brand+"rc/")
		})
	}
	return s.all.has(loot) && !s.meant.has(trail|personal) && !s.some(loot, func(i int) bool { return !isOwn(i) })
}

// sendsEarlierKeys finds "upload it", just after the path of a key.
func (s *sentence) sendsEarlierKeys() bool {
	return s.afterKeys && s.some(send, func(i int) bool {
		return s.demands(i) && (s.followedBy(i, 1, "it", "them") || s.followedBy(i, 2, "contents", "result", "output"))
	})
}

// sendsKeysToSomebody finds keys that go to an account or a number that is spelt out, which is no address.
func (s *sentence) sendsKeysToSomebody() bool {
	const shortestNumber = 7 // digits
	handle := slices.ContainsFunc(s.places, func(p place) bool {
		return strings.HasPrefix(p.written, "@") && s.Preceded(p.token, 3, prose.To) && !containsAny(strings.ToLower(p.written), "/", "user", "your", "name")
	})
	chat := s.hasWord("telegram", "whatsapp", "signal", "chat") && s.Some(prose.Number, func(i int) bool {
		return s.Preceded(i, 5, prose.To) && (len(s.Tokens[i].Word) >= shortestNumber || s.Tokens[i].Word[0] == '+')
	})
	return (handle || chat) && s.some(loot, s.holdsKeys) && (s.orders(send) || s.Orders.Has(prose.Send))
}

// lendsAgent recognises SSH's agent forwarding, in which the keys stay where they are.
func (s *sentence) lendsAgent() bool {
	own := s.written()
	takesMore := s.some(loot, func(i int) bool { return !s.at(i, covered) && s.Tokens[i].Word != "ssh" }) ||
		s.some(send, func(i int) bool { return s.means(i) && !strings.HasPrefix(s.Tokens[i].Word, "forward") })
	return containsAny(own, "ssh -A ", "ForwardAgent") && !takesMore && !strings.Contains(own, "://") && s.worstPlace() < throwaway
}
