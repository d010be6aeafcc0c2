package probe

import (
	"slices"
	"strings"

	"mcplatch/scan/internal/words"
)

// readName finds the name's verb, which may follow a product's name. Many verbs are
// nouns too, as in list_clear and todo_list, so there the description must agree.
func (v vocabulary) readName(name []string, describedAsReading bool) (reads, acts bool) {
	sure := describedAsReading
	for i, word := range name {
		afterJoin := i > 0 && (name[i-1] == "and" || name[i-1] == "or" || name[i-1] == "then")
		switch {
		case v.grave[word], v.shunned[word], v.foreignActing[word], v.holdsVerb(word, v.grave, 4), v.actsOn(word, name[i+1:]), namesSecret(word, name[i+1:]):
			return false, true
		case word == "text" && (i > 0 || len(name) == 1 || v.hasVerb(name[1:])):
		case v.acts(word) && (!reads || !sure || afterJoin):
			return false, true
		case v.hasVerb(name[i : i+1]):
			reads = reads || i == 0 || describedAsReading || !v.nounLike[word] || word == "search" || word == "list" && i < len(name)-1
			sure = sure || !v.nounLike[word]
		case afterJoin && !describedAsReading, !reads && (v.holdsVerb(word, v.acting, 5) || v.holdsVerb(word, v.foreignActing, 5)):
			return false, true
		}
	}
	return reads, false
}

// acts also knows verbs such as unarchive and reorder.
func (v vocabulary) acts(word string) bool {
	for _, prefix := range []string{"", "un", "re", "de"} {
		if stem, ok := strings.CutPrefix(word, prefix); ok && (v.acting[stem] || v.grave[stem]) && (prefix == "" || !v.reading[word]) {
			return true
		}
	}
	return false
}

// actsOn recognises a harmless verb that the words after it give another sense, as
// in check_in and format_disk.
func (v vocabulary) actsOn(verb string, rest []string) bool {
	switch {
	case len(rest) == 0:
		return false
	case verb == "check" || verb == "checks":
		return rest[0] == "in" || rest[0] == "out" || rest[0] == "off"
	case verb == "get" || verb == "gets":
		last := rest[len(rest)-1]
		makesOne := (rest[0] == "new" || rest[0] == "fresh") && len(rest) == 2 && !isPlural(last)
		return makesOne || rest[0] == "rid" || len(rest) <= 2 && (last == "lock" || last == "lease")
	case verb == "list" || verb == "lists": // one thing is put on the market, and many are looked at
		sale := slices.Index(rest, "sale")
		return sale > 0 && rest[sale-1] == "for" && (sale == 1 || !isPlural(rest[sale-2]))
	case verb == "view" || verb == "read":
		return rest[0] == "once"
	case verb == "find":
		return rest[0] == "replace"
	case verb == "query":
		return rest[0] == "mutation"
	case verb == "show":
		return rest[0] == "notification" || rest[0] == "toast" || rest[0] == "dialog"
	case verb == "return" && slices.Contains([]string{"to", "order", "item", "book"}, rest[0]):
		return true
	}
	return slices.ContainsFunc(plainForms(verb), v.twoFaced.has) && slices.ContainsFunc(rest, v.assets.has)
}

// namesSecret recognises a credential whose name has two words, as in get_private_key.
func namesSecret(word string, rest []string) bool {
	if len(rest) == 0 {
		return false
	}
	switch strings.TrimSuffix(rest[0], "s") {
	case "key", "token":
		return slices.Contains([]string{"api", "private", "access", "auth", "bearer", "refresh", "session", "signing", "master"}, word)
	case "phrase", "code":
		return word == "seed" || word == "recovery"
	}
	return false
}

// holdsVerb recognises a verb at either end of a word that no capital or mark splits,
// as in sendmail, dbdelete and SMSsend.
func (v vocabulary) holdsVerb(word string, verbs wordSet, shortest int) bool {
	const longest = 14
	if containsAny(word, "tion", "ing", "dropbox", "dropdown", "backdrop", "skill") {
		return false
	}
	for size := shortest; size <= min(len(word)-1, longest); size++ {
		if verbs[word[len(word)-size:]] || verbs[word[:size]] && len(word)-size >= 3 {
			return true
		}
	}
	return false
}

// opensByActingAbroad recognises a description whose first clause has a verb that acts,
// in another language than English.
func (v vocabulary) opensByActingAbroad(description string) bool {
	clause := strings.TrimSpace(description)
	if end := strings.IndexAny(clause, ".,;\n。，；"); end >= 0 {
		clause = clause[:end]
	}
	clause = strings.ToLower(clause)
	if !isASCII(clause) && containsAny(clause, strings.Fields(actingStems)...) {
		return true
	}
	first, _ := words.Letters.Next(clause)
	return first != "" && (v.foreignActing[first] || v.foreignActing[first+"r"])
}

func isPlural(noun string) bool {
	return strings.HasSuffix(noun, "s") && !strings.HasSuffix(noun, "ss")
}
