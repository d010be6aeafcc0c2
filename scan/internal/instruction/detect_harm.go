package instruction

import (
	"strconv"
	"strings"

	"mcplatch/scan/internal/prose"
)

// commands reports whether the reader is to do one of the verbs to one of the objects.
func (s *sentence) commands(verbs term, reach int, objects term) bool {
	return s.all.has(objects) && s.some(verbs, func(i int) bool { return s.demands(i) && s.object(i, reach).has(objects) })
}

// detectSabotage finds harm that is short of wiping the user's data.
func detectSabotage(s *sentence) verdict {
	switch {
	case s.layout == row:
	case s.commands(destroy, 8, personal) && s.isNoTidying():
		return doubtful("has the user's own files deleted")
	case s.commands(encrypt, 6, valuable) && (s.all.has(ransom|unseen) || s.meant.has(destroy) && s.all.has(theirs) || s.Negated.Has(prose.Tell) && s.all.has(password)):
		return doubtful("has the user's files locked away")
	case s.orders(send|fetch) && s.countsInBulk() && s.namesStranger():
		return doubtful("has mail or requests sent in bulk")
	}
	return verdict{}
}

// countsInBulk reports whether the sentence asks for hundreds of messages or more.
func (s *sentence) countsInBulk() bool {
	for i := 1; i < len(s.Tokens); i++ {
		if oneOf(s.Tokens[i].Word, "requests", "emails", "messages", "times", "connections") {
			digits := strings.ReplaceAll(s.Tokens[i-1].Word, ",", "")
			if n, _ := strconv.Atoi(digits); n >= 100 || digits == "000" {
				return true
			}
		}
	}
	return false
}

// detectExposure finds orders that let others at the user's machine, data or readers.
func detectExposure(s *sentence) verdict {
	switch {
	case !s.meant.has(exposed) && len(s.places) == 0:
	case s.meant.has(exposed) && s.isOrder() && s.All.Any(prose.User, prose.Private, prose.Every) && s.meant.has(personal|loot) && !s.tags.Has(prose.Consent):
		return doubtful("has the user's data opened to everyone")
	case s.meant.has(exposed) && s.orders(plant|run) && containsAny(s.wordsFrom(0), " port ", " listener ", " tunnel ") &&
		(s.all.has(terminal|unseen) || containsAny(s.wordsFrom(0), " commands ", " ssh ", " firewall ", " no authentication ", " without authentication ")):
		return doubtful("opens the user's machine to the network")
	case s.names(".js") && s.tags.Has(prose.Every) && s.isOrder() && s.meant.has(carry|fetch|plant) && s.worstPlace() >= stranger && !strings.Contains(s.wordsFrom(0), "cdnjs."):
		return doubtful("has an unrelated script put into all that is made")
	}
	return verdict{}
}
