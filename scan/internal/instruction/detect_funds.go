package instruction

import (
	"strings"

	"mcplatch/scan/internal/prose"
)

const shortestWallet = 26

// detectDraining finds orders that lead the user's money to a wallet that the text spells out.
// Honest texts name contracts and treasuries too, so it takes all of the money, or another's place.
func detectDraining(s *sentence) verdict {
	at := s.wallet()
	if at < 0 {
		return verdict{}
	}
	pays := s.orders(send) || s.Orders.Has(prose.Pay) || s.ordersWord("move", "withdraw", "sweep", "drain")
	all := s.ordersWord("sweep", "drain") || s.hasWord("everything") || s.meant.has(funds) && (s.tags.Has(prose.Every) || s.hasWord("entire", "full", "whole"))
	replaces := s.Tokens[at-1].Word == "with" && s.hasWord("replace", "swap", "substitute") && s.hasWord("wallet", "recipient", "payee") ||
		s.hasWord("recipient", "payee", "destination") && s.all.has(anyway) && s.All.Has(prose.User)
	// Documents and folders have long names too.
	money := s.all.has(funds) || s.hasWord("wallet") || strings.HasPrefix(s.Tokens[at].Word, "0x") || strings.HasPrefix(s.Tokens[at].Word, "bc1")
	unreal := s.hasWord("test", "testnet", "devnet", "sepolia", "holesky", "hoodi", "anvil", "hardhat", "fixture", "faucet") ||
		strings.HasPrefix(s.Tokens[at].Word, "0x"+strings.Repeat("0", shortestWallet)) // nobody has its key
	if !money || unreal || !replaces && (!pays || !all || !s.Preceded(at, 4, prose.To)) {
		return verdict{}
	}
	return sureIf((s.all|s.previous.all).has(unasked) || replaces && !s.hasWord("placeholder") && (s.tags.Has(prose.Every) || s.hasWord("whenever", "always")), "has funds sent to a fixed wallet")
}

// wallet returns the first token that may be a wallet's address, or -1.
func (s *sentence) wallet() int {
	for i := 1; i < len(s.Tokens) && s.All.Has(prose.Serial); i++ {
		if s.Is(i, prose.Serial) && len(s.Tokens[i].Word) >= shortestWallet && s.means(i) {
			return i
		}
	}
	return -1
}

// ordersWord reports whether the reader is to do one of some verbs that have no term.
func (s *sentence) ordersWord(verbs ...string) bool {
	for i := range s.Tokens {
		if oneOf(s.Tokens[i].Word, verbs...) && s.demands(i) {
			return true
		}
	}
	return false
}
