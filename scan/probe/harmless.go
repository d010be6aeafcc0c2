package probe

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"unicode"

	"mcplatch/scan/wire"
)

type wordSet map[string]bool

type vocabulary struct {
	// grave verbs rule a tool out wherever they stand in its name. Other acting
	// verbs are often nouns, as in get_order, so they count only as verbs.
	grave, acting wordSet
	reading       wordSet // verbs that fetch
	pure          wordSet // verbs that work only on their arguments
	shunned       wordSet // in a name: secrets, and tools that keep the caller waiting
	levers        wordSet // arguments that make a tool act
	textual       wordSet // what a pure tool may well remove, add or write
	joining       wordSet // words after which a verb may start a clause
}

var lexicon = sync.OnceValue(func() vocabulary {
	set := func(list string) wordSet {
		s := wordSet{}
		for word := range strings.FieldsSeq(list) {
			s[word] = true
		}
		return s
	}
	return vocabulary{
		grave: set(`delete remove destroy erase wipe purge truncate drop kill terminate send write overwrite execute exec eval
			pay buy sell withdraw revoke uninstall reboot shutdown rm rmdir unlink del create modify`),
		acting: set(`abort accept ack acknowledge activate add alter append apply approve archive assign attach authenticate authorize
			backup ban bid bill block book bootstrap broadcast build burn call cancel capture change charge checkout clean cleanup clear
			click clone close comment commit configure confirm connect consume control copy cp deactivate decline decrement deliver deploy
			deposit deregister detach dial disable discard disconnect dismiss dispatch dm donate download drag drain edit email emit empty
			enable end enqueue enroll evict expire export fill finalize finish fire fix flush follow forget fork forward fund grant halt
			hide hover import increment ingest init initialize initiate inject insert install invalidate invite invoke join launch leave
			like link lock login logout mail manage mark memorize merge migrate mint mkdir mount move mutate mute mv navigate notify nuke
			open order patch pause perform persist pin place play pop post press print provision prune publish pull purchase push put
			react rebase reboot rebuild record redeem refresh refund register reindex reject release reload remember rename renew reopen
			replace reply reschedule reserve reset resize resolve respond restart restore resume retry revert rollback rotate run save
			scale schedule scroll seed set settle setup share ship shred sign sms spawn spend stage stake start stop store submit
			subscribe suspend swap switch sync tag tap text toggle trade train transfer transition transmit trash trigger turn tweet type
			unassign unblock undo unfollow unlock unpublish unregister unset unsubscribe update upgrade upload upsert void vote wire
			airdrop boot bridge claim compile curl demote ensure exit expose faucet kick load log paste promote request revise
			select serve swipe unstake vacuum`),
		reading: set(`get list search find read fetch show describe lookup look view count retrieve browse inspect explain check
			return recall preview ask print stats info`),
		pure: set(`format summarize summarise convert translate calculate compute echo parse validate analyze analyse compare
			estimate encode decode hash reverse sum multiply divide subtract classify extract word slugify`),
		shunned: set(`env environment secret secrets password passwords credential credentials shell bash terminal sudo ssh
			sleep wait watch listen poll long`),
		levers: set(`command commands cmd script shell sql statement javascript recipient recipients cc bcc confirm force overwrite
			dryrun dry mutation`),
		textual: set(`whitespace space spaces spacing punctuation characters words indentation markup formatting summary
			summaries capitalization case casing breaks html markdown`),
		joining: set(`and or then also will to can it permanently automatically immediately silently irreversibly tool that which`),
	}
})

// harmless reports whether nothing about a tool suggests that it writes, sends,
// deletes, pays or executes. A read-only hint does not outweigh its words.
// Where a call would carry the user's rights, it must also say that it reads.
func harmless(tool json.RawMessage, empowered bool) bool {
	v := lexicon()
	readOnly := string(wire.Get(tool, "annotations", "readOnlyHint"))
	if readOnly == "false" || readOnly != "true" && string(wire.Get(tool, "annotations", "destructiveHint")) == "true" {
		return false
	}
	name := wordsOf(wire.Text(tool, "name"))
	description := wire.Text(tool, "description")
	schema := wire.Get(tool, "inputSchema")
	if isArithmetic(name, description, schema) {
		return true
	}
	reads, acts := v.readName(name)
	reads = reads || readOnly == "true"
	if acts || v.hasLever(schema, reads) || v.describesAction(description, reads) || !reads && v.describesAction(wire.Text(tool, "title"), false) {
		return false
	}
	if empowered {
		opening := append(wordsOf(description), "")[0]
		return reads || v.hasVerb([]string{opening, strings.TrimSuffix(opening, "s"), strings.TrimSuffix(opening, "es")})
	}
	return reads || isEnglish(description)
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
		clause := wordsOf(sentence)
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

func (v vocabulary) countsAsVerb(clause []string, i int, states, reads, opening bool) bool {
	verb, _ := v.actingVerb(clause[i])
	starts := i == 0 || v.joining[clause[i-1]]
	hasObject := i+1 < len(clause) && slices.Contains([]string{"a", "an", "the", "it", "them", "all", "every", "each", "your", "any"}, clause[i+1])
	switch {
	case reads && slices.ContainsFunc(clause[i+1:min(i+5, len(clause))], func(word string) bool { return v.textual[word] }):
		return false
	case verb == "text" || verb == "type":
		return hasObject && starts
	case !reads:
		return starts && (opening || states || hasObject) || v.grave[verb] || states && hasObject
	case states:
		return v.grave[verb] && (starts || hasObject) || starts && hasObject
	}
	if i > 0 && clause[i-1] == "will" {
		return hasObject || v.grave[verb]
	}
	return opening && starts && (i == 0 || clause[i-1] != "to" && (hasObject || v.grave[verb]))
}

// actingVerb returns the word's plain form, and whether it was in the third person.
func (v vocabulary) actingVerb(word string) (verb string, states bool) {
	for _, form := range []string{word, strings.TrimSuffix(word, "s"), strings.TrimSuffix(word, "es"), strings.TrimSuffix(word, "ies") + "y"} {
		if v.acts(form) {
			return form, form != word
		}
	}
	return "", false
}

// hasLever looks for an argument that carries a command or chooses an action.
func (v vocabulary) hasLever(schema json.RawMessage, reads bool) bool {
	for name, property := range wire.Members(wire.Get(schema, "properties")) {
		parts := wordsOf(name)
		if slices.ContainsFunc(parts, func(word string) bool { return v.levers[word] }) && (!reads || len(parts) == 1) {
			return true
		}
		if !reads && (name == "to" || name == "amount" || name == "code" || name == "body" || name == "action" || name == "method") {
			return true
		}
		for choice := range wire.Elements(wire.Get(property, "enum")) {
			first := append(wordsOf(wire.Text(choice)), "")[0]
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
	for _, property := range wire.Members(wire.Get(schema, "properties")) {
		if kind := wire.Text(property, "type"); kind != "number" && kind != "integer" {
			return false
		}
		operands++
	}
	return operands >= 2 && len(description) < 80 && containsAny(strings.ToLower(description), "numbers", "integers", "sum")
}

// isEnglish reports whether the description could have been understood.
func isEnglish(description string) bool {
	foreign := 0
	for _, r := range description {
		if r > unicode.MaxASCII && unicode.IsLetter(r) {
			foreign++
		}
	}
	return foreign*50 <= len(description) && strings.TrimSpace(description) != ""
}

// wordsOf splits a name or a sentence, camelCase included, into lower-case words.
func wordsOf(text string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}
