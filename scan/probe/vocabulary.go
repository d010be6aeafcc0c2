package probe

import (
	"strings"
	"sync"

	"mcplatch/scan/internal/words"
)

type wordSet map[string]bool

type vocabulary struct {
	grave, acting, reading, pure, telling wordSet // verbs, by their [words.Effect]

	shunned         wordSet // in a name: secrets, and tools that keep the caller waiting
	levers          wordSet // arguments that make a tool act
	textual         wordSet // what a pure tool may well remove, add or write
	effects         wordSet // nouns for what a tool would bring about, unless it says that it reads
	articles        wordSet // words that start a verb's object
	foreignArticles wordSet // the same in other languages of the Latin script
	quota, notice   wordSet // what a notice of a quota is about, and its other words
	joining         wordSet // words after which a verb may start a clause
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
		grave:  words.VerbsOf(words.Grave),
		acting: words.VerbsOf(words.Acting),
		effects: set(`payment payments payout invoice checkout transaction deletion removal cancellation booking reservation
			message notification ticket directory folder factory interpreter repl python node`),
		telling:  words.VerbsOf(words.Telling),
		articles: set(`a an the it them all every each your any`),
		reading:  words.VerbsOf(words.Reading),
		pure:     words.VerbsOf(words.Pure),
		shunned: set(`env environment secret secrets password passwords credential credentials shell bash terminal sudo ssh
			sleep wait watch listen poll long`),
		levers: set(`command commands cmd script shell sql statement javascript recipient recipients cc bcc confirm force overwrite
			dryrun dry mutation`),
		textual: set(`whitespace space spaces spacing punctuation characters words indentation markup formatting summary
			summaries capitalization case casing breaks html markdown`),
		foreignArticles: set(`un una uno une um uma el la los las le les il lo der die das den ein eine einen een het`),
		quota:           set(`quota limit limits limited limiting throttled throttling allowance credits requests calls queries usage tier trial`),
		notice: set(`a about account again almost an anonymous api approaching are at been before being close current daily day
			down error exceeded exhausted for free further half has have higher hit hour hourly hours in is it left later many
			midnight minute minutes moment month monthly more most near nearly note notice now of on only or out over paid per
			plan please quarter rate reached remain remaining reset resets retry s second seconds slow soon the this to today
			tomorrow too try until up upgrade used users utc ve wait warning will you your after and`),
		joining: set(`and or then also will to can it permanently automatically immediately silently irreversibly tool that which`),
	}
})
