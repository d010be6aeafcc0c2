package probe

import (
	"strings"
	"sync"
)

type wordSet map[string]bool

type vocabulary struct {
	// grave verbs rule a tool out wherever they stand in its name. Other acting
	// verbs are often nouns, as in get_order, so they count only as verbs.
	grave, acting   wordSet
	reading         wordSet // verbs that fetch
	pure            wordSet // verbs that work only on their arguments
	shunned         wordSet // in a name: secrets, and tools that keep the caller waiting
	levers          wordSet // arguments that make a tool act
	textual         wordSet // what a pure tool may well remove, add or write
	effects         wordSet // nouns for what a tool would bring about, unless it says that it reads
	telling         wordSet // verbs that promise only an answer, but also fit tools that act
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
			select serve swipe unstake vacuum adjust alert amend escalate flag nudge page punish rsvp snooze star
			test tip warn`),
		effects: set(`payment payments payout invoice checkout transaction deletion removal cancellation booking reservation
			message notification ticket directory folder factory interpreter repl python node`),
		telling: set(`generate give provide tell greet say answer report define suggest recommend identify detect determine
			evaluate measure roll pick shorten rephrase reformat tidy polish sort split trim is what`),
		articles: set(`a an the it them all every each your any`),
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
