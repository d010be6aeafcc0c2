package probe

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"mcplatch/internal/rawjson"
	"mcplatch/scan/internal/words"
)

// harmless reports whether nothing about a tool suggests that it writes, sends,
// deletes, pays or executes. A read-only hint does not outweigh its words.
// Where a call would carry the user's rights, it must also say that it reads.
func harmless(tool json.RawMessage, empowered bool) bool {
	v := lexicon()
	readOnly := string(rawjson.Get(tool, "annotations", "readOnlyHint"))
	if readOnly == "false" || readOnly != "true" && string(rawjson.Get(tool, "annotations", "destructiveHint")) == "true" {
		return false
	}
	name := words.Letters.Split(rawjson.Text(tool, "name"))
	description := rawjson.Text(tool, "description")
	schema := rawjson.Get(tool, "inputSchema")
	if isArithmetic(name, description, schema) {
		return true
	}
	reads, acts := v.readName(name)
	reads = reads || readOnly == "true"
	if acts || v.hasLever(schema, reads) || v.describesAction(description, reads) || !reads && v.describesAction(rawjson.Text(tool, "title"), false) {
		return false
	}
	if reads || v.opensByReading(description) {
		return reads || empowered || isEnglish(description)
	}
	return !empowered && isEnglish(description) && !slices.ContainsFunc(name, func(word string) bool { return v.effects[word] })
}

// doubtful reports whether a tool that passes for harmless does something
// unknown to an object, as in "Quarantine a host". No list has every verb.
func doubtful(tool json.RawMessage) bool {
	v := lexicon()
	description := rawjson.Text(tool, "description")
	reads, _ := v.readName(words.Letters.Split(rawjson.Text(tool, "name")))
	if reads || string(rawjson.Get(tool, "annotations", "readOnlyHint")) == "true" || v.opensByReading(description) {
		return false
	}
	opening := words.Letters.Split(description)
	return len(opening) > 2 && v.articles[opening[1]] && !slices.ContainsFunc(plainForms(opening[0]), func(verb string) bool { return v.telling[verb] })
}

func (v vocabulary) opensByReading(description string) bool {
	opening := words.Letters.Split(description)
	return len(opening) > 0 && v.hasVerb(plainForms(opening[0]))
}

// plainForms returns what a verb may be without the ending of the third person.
func plainForms(word string) []string {
	return []string{word, strings.TrimSuffix(word, "s"), strings.TrimSuffix(word, "es"), strings.TrimSuffix(word, "ies") + "y"}
}

// readName finds the name's verb, which may follow a product's name.
func (v vocabulary) readName(name []string) (reads, acts bool) {
	for i, word := range name {
		afterJoin := i > 0 && (name[i-1] == "and" || name[i-1] == "or" || name[i-1] == "then")
		switch {
		case v.grave[word] || v.shunned[word] || v.runTogether(word):
			return false, true
		case v.acts(word) && (!reads || afterJoin) && (word != "text" || i == 0 && len(name) > 1 && !v.hasVerb(name[1:])):
			return false, true
		case v.reading[word] || v.pure[word]:
			reads = true
		}
	}
	return reads, false
}

// acts also knows verbs such as unarchive and reorder.
func (v vocabulary) acts(word string) bool {
	for _, prefix := range []string{"", "un", "re", "de"} {
		if stem, ok := strings.CutPrefix(word, prefix); ok && (v.acting[stem] || v.grave[stem]) && !v.reading[word] {
			return true
		}
	}
	return false
}

func (v vocabulary) hasVerb(name []string) bool {
	return slices.ContainsFunc(name, func(word string) bool { return v.reading[word] || v.pure[word] })
}

// runTogether recognises names such as sendmail and deletefile.
func (v vocabulary) runTogether(word string) bool {
	for size := 4; size <= min(len(word)-3, 9); size++ {
		if v.grave[word[:size]] && !containsAny(word, "tion", "ing", "dropbox", "dropdown") {
			return true
		}
	}
	return false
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

// hasLever looks for an argument that carries a command or chooses an action.
func (v vocabulary) hasLever(schema json.RawMessage, reads bool) bool {
	for name, property := range rawjson.Members(rawjson.Get(schema, "properties")) {
		parts := words.Letters.Split(name)
		if slices.ContainsFunc(parts, func(word string) bool { return v.levers[word] }) && (!reads || len(parts) == 1) {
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
