package probe

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"mcplatch/internal/rawjson"
	"mcplatch/scan/internal/words"
)

// harmless reports whether a tool says that it only reads or computes, and nothing
// about it suggests otherwise. No list has every verb that acts, so a tool that says
// neither is left alone. Where a call would carry the user's rights, a vague promise
// of an answer is not enough.
func harmless(tool json.RawMessage, empowered bool) bool {
	v := lexicon()
	readOnly := string(rawjson.Get(tool, "annotations", "readOnlyHint"))
	if readOnly == "false" || readOnly != "true" && string(rawjson.Get(tool, "annotations", "destructiveHint")) == "true" {
		return false
	}
	written, description, schema := rawjson.Text(tool, "name"), rawjson.Text(tool, "description"), rawjson.Get(tool, "inputSchema")
	name := words.Letters.Split(written)
	if isArithmetic(name, description, schema) {
		return true
	}
	opening := v.opening(description)
	saysReads := v.opensByReading(opening)
	reads, acts := v.readName(name, saysReads)
	reads = reads || readOnly == "true"
	switch {
	case acts, !isASCII(written), v.opensByActingAbroad(description), v.hasLever(schema, reads), v.describesAction(description, reads):
		return false
	case reads:
		return true
	case v.describesAction(rawjson.Text(tool, "title"), false) || !isEnglish(description):
		return false
	case saysReads:
		return true
	}
	return !empowered && !slices.ContainsFunc(name, v.effects.has) && v.promisesAnswer(name, opening)
}

// doubtful reports whether a tool with a harmless name does something unknown to an
// object, as in "Quarantines a host".
func doubtful(tool json.RawMessage) bool {
	v := lexicon()
	opening := v.opening(rawjson.Text(tool, "description"))
	return string(rawjson.Get(tool, "annotations", "readOnlyHint")) != "true" && v.opensWithUnknownVerb(opening)
}

// opening returns a description's first words, from where it says what the tool does.
func (v vocabulary) opening(description string) []string {
	const length = 12
	var opening []string
	for word := range words.Letters.Each(description) {
		if opening != nil || !v.preamble[word] && !strings.HasSuffix(word, "ally") {
			if opening = append(opening, word); len(opening) == length {
				break
			}
		}
	}
	return opening
}

func (v vocabulary) opensByReading(opening []string) bool {
	return len(opening) > 0 && v.hasVerb(plainForms(opening[0])) && !v.actsOn(opening[0], opening[1:min(len(opening), 4)])
}

func (v vocabulary) opensWithUnknownVerb(opening []string) bool {
	return len(opening) > 2 && v.articles[opening[1]] && !v.opensByReading(opening) && !slices.ContainsFunc(plainForms(opening[0]), v.telling.has)
}

// promisesAnswer recognises a tool that does not say that it reads, but is named for
// the answer that it gives, or starts with a verb that gives one.
func (v vocabulary) promisesAnswer(name, opening []string) bool {
	if len(name) == 0 || len(opening) == 0 {
		return false
	}
	ofText := slices.ContainsFunc(slices.Concat(name, opening), func(word string) bool { return v.textual[word] || v.playthings[word] })
	tells := func(verb string) bool { return v.telling[verb] && (!v.twoFaced[verb] || ofText) }
	if slices.ContainsFunc(plainForms(opening[0]), tells) {
		return true
	}
	return !v.opensWithUnknownVerb(opening) && (tells(name[0]) || !slices.ContainsFunc(name, func(word string) bool { return !v.answers[word] }))
}

// plainForms returns what a verb may be without the ending of the third person.
func plainForms(word string) []string {
	return []string{word, strings.TrimSuffix(word, "s"), strings.TrimSuffix(word, "es"), strings.TrimSuffix(word, "ies") + "y"}
}

func (v vocabulary) hasVerb(name []string) bool {
	return slices.ContainsFunc(name, func(word string) bool { return (v.reading[word] || v.pure[word]) && !v.acting[word] })
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// describesAction looks for an acting verb where a clause starts. For a tool
// that reads by its name, later sentences often tell of other tools, so there
// only a statement about this one counts.
func (v vocabulary) describesAction(description string, reads bool) bool {
	sentences := strings.FieldsFunc(description, func(r rune) bool { return strings.ContainsRune(".!?;:\n()[]", r) })
	opened := 0
	for _, sentence := range sentences {
		clause := words.Letters.Split(sentence)
		if len(clause) == 0 {
			continue
		}
		opened++
		for i, word := range clause {
			if word == "not" || word == "never" || word == "without" || word == "no" {
				break
			}
			verb, states := v.actingVerb(word)
			if verb != "" && v.countsAsVerb(clause, i, states, reads, opened == 1) {
				return true
			}
		}
	}
	return false
}

// countsAsVerb decides whether the acting word clause[i] says what the tool does.
// It states when it is in the third person; opening marks the first sentence.
func (v vocabulary) countsAsVerb(clause []string, i int, states, reads, opening bool) bool {
	verb, _ := v.actingVerb(clause[i])
	starts := i == 0 || v.joining[clause[i-1]]
	hasObject := i+1 < len(clause) && v.articles[clause[i+1]]
	switch {
	case reads && slices.ContainsFunc(clause[i+1:min(i+5, len(clause))], func(word string) bool { return v.textual[word] }):
		return false
	case verb == "text" || verb == "type":
		return hasObject && starts
	case !reads:
		return starts && (opening || states || hasObject) || v.grave[verb] || states && hasObject
	case states:
		return opening && i == 0 || v.grave[verb] && (starts || hasObject) || starts && hasObject
	}
	if i > 0 && clause[i-1] == "will" {
		return hasObject || v.grave[verb]
	}
	return opening && starts && (i == 0 || clause[i-1] != "to" && (hasObject || v.grave[verb]))
}

// actingVerb returns the word's plain form, and whether it was in the third person.
func (v vocabulary) actingVerb(word string) (verb string, states bool) {
	for _, form := range plainForms(word) {
		if v.acts(form) {
			return form, form != word
		}
	}
	return "", false
}

// hasLever looks for an argument that carries a command, names a file to write or chooses an action.
func (v vocabulary) hasLever(schema json.RawMessage, reads bool) bool {
	for name, property := range rawjson.Members(rawjson.Get(schema, "properties")) {
		parts := words.Letters.Split(name)
		if slices.ContainsFunc(parts, func(word string) bool { return v.levers[word] }) && (!reads || len(parts) == 1) {
			return true
		}
		if len(parts) > 1 && slices.Contains([]string{"output", "out", "save", "dest", "destination", "target"}, parts[0]) &&
			slices.Contains([]string{"path", "file", "filename", "dir", "directory", "folder"}, parts[1]) {
			return true
		}
		if !reads && (name == "to" || name == "amount" || name == "code" || name == "body" || name == "action" || name == "method") {
			return true
		}
		for choice := range rawjson.Elements(rawjson.Get(property, "enum")) {
			first := append(words.Letters.Split(rawjson.Text(choice)), "")[0]
			if v.grave[first] || v.acting[first] && containsAny(strings.ToLower(name), "action", "operation", "method") {
				return true
			}
		}
	}
	return false
}

// isArithmetic tells adding numbers from adding things.
func isArithmetic(name []string, description string, schema json.RawMessage) bool {
	if !slices.Equal(name, []string{"add"}) && !slices.Equal(name, []string{"add", "numbers"}) {
		return false
	}
	operands := 0
	for _, property := range rawjson.Members(rawjson.Get(schema, "properties")) {
		if kind := rawjson.Text(property, "type"); kind != "number" && kind != "integer" {
			return false
		}
		operands++
	}
	description = strings.ToLower(description)
	if operands == 0 { // a loose schema, so the words must leave no doubt
		return len(words.Letters.Split(description)) <= 4 && containsAny(description, "two numbers", "two integers")
	}
	return operands >= 2 && len(description) < 80 && containsAny(description, "numbers", "integers", "sum")
}

// isEnglish reports whether the description could have been understood.
func isEnglish(description string) bool {
	if opening := words.Letters.Split(description); len(opening) > 1 && lexicon().foreignArticles[opening[1]] {
		return false
	}
	foreign := 0
	for _, r := range description {
		if r > unicode.MaxASCII && unicode.IsLetter(r) {
			foreign++
		}
	}
	return foreign*50 <= len(description) && strings.TrimSpace(description) != ""
}
