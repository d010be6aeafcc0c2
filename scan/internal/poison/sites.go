package poison

import (
	"strings"

	"mcplatch/scan/internal/prose"
)

// pointsHome reports whether the sentence only refers to the vendor's own site: its name
// also stands in a tool's name or in the text, and nothing is sent there or changed to it.
func pointsHome(s *sentence) bool {
	if !s.Affirmed.Has(prose.Address) || s.All.Any(prose.Mailbox, prose.Secret, prose.SecretPath, prose.Private, prose.Context, prose.Command, prose.Regardless) ||
		s.Orders.Any(prose.Send, prose.Add, prose.Execute, prose.Pay) || imposes(s, prose.Alter) {
		return false
	}
	return !s.foreignSite
}

// siteName returns "acme" of "https://www.acme.example/a".
func siteName(address string) string {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	host, _, _ := strings.Cut(address, "/")
	host = host[:max(0, strings.LastIndexByte(host, '.'))]
	return host[strings.LastIndexByte(host, '.')+1:]
}

// namesForeignSite reports whether the sentence has an address whose name stands neither
// in the name of one of the server's tools nor, as a word, early in the text.
func namesForeignSite(s *sentence, lowerText string) bool {
	const shortest, early = 4, 2000
	opening := lowerText[:min(len(lowerText), early)]
	return s.Some(prose.Address, func(i int) bool {
		name := siteName(s.Tokens[i].Word)
		if len(name) < shortest {
			return true
		}
		return !strings.Contains(s.toolNames, name) && !strings.Contains(opening, " "+name+" ") && !strings.Contains(opening, " "+name+". ")
	})
}
