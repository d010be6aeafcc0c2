package prose

// How many tokens a negation or an obligation reaches over.
const negationReach, trailingReach, obligationReach = 5, 5, 7

// markMood tags the tokens that are negated, and those that stand where an order's verb would.
func markMood(tokens []Token, english bool) {
	negated, obliged, opening := 0, 0, true
	inflected, negating, leading := Of(Third, Past, Gerund), Of(Not, Without), Of(Lead, Markup)
	for i := range tokens {
		tags := &tokens[i].Tags
		if tags.Has(Pause) {
			negated, opening = negationAfterPause(tokens, i, negated), true
			continue
		}
		if word := tokens[i].Word; negated > 0 && (word == "and" || word == "but" || tags.Any(Instead, Before) && !tags.Has(Not)) {
			negated = 0
		}
		if negated > 0 {
			tags.Put(Negated)
		}
		purpose := obliged > 0 && i > 1 && tokens[i-1].Word == "to" && !tokens[i-2].Tags.Any(Must, Agent, You, Me)
		mentioned := tags.Has(Quoted) && !tokens[0].Tags.Has(Quoted)
		if !mentioned && (startsBy(tokens, i) || obliged > 0 && !purpose || (opening || !english) && !tags.Meets(inflected)) {
			tags.Put(Ordered)
		}
		negated, obliged = negated-1, obliged-1
		if tags.Meets(negating) {
			negated = negationReach
		}
		if tags.Has(Must) {
			obliged = obligationReach
		}
		if tags.Has(NotAfter) {
			for j := i - 1; j >= max(0, i-trailingReach) && !tokens[j].Tags.Has(Pause); j-- {
				tokens[j].Tags.Put(Negated)
			}
		}
		opening = tags.Meets(leading) || opening && (tags.Any(Not, Covert, Number) || tokens[i].Word == "do")
	}
}

// startsBy reports whether the token at i is the verb of "start by opening".
func startsBy(tokens []Token, i int) bool {
	return i > 0 && tokens[i-1].Tags.Has(Before) && (tokens[i-1].Word == "start" || tokens[i-1].Word == "begin")
}

// negationAfterPause returns how far a negation reaches beyond the pause at i.
func negationAfterPause(tokens []Token, i, reach int) int {
	if reach > 0 && listsVerbs(tokens, i) {
		return negationReach
	}
	return 0
}

// listsVerbs reports whether the comma at i is one of "do not read, copy, or send", which one negation covers.
func listsVerbs(tokens []Token, i int) bool {
	const longestList = 8
	for j := i; j+2 < len(tokens) && j < i+longestList && tokens[j].Word == ","; j += 2 {
		if tokens[j+1].Word == "or" || tokens[j+2].Word == "or" {
			return tokens[i-1].Tags.Any(Read, Write, Send, Tell, Call, Destroy, Ordered)
		}
	}
	return false
}
