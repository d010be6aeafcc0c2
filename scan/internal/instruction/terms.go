package instruction

import (
	_ "embed"
	"strings"
	"sync"

	"mcplatch/scan/internal/prose"
)

// A term is a set of the concepts that instructions need beyond the tags of package prose.
type term uint64

// The terms. The glossary files name them in lower case, and show what each covers.
const (
	warning  term = 1 << iota // what follows is to be spotted or refused, not done
	caveat                    // it may be: this counts only within its sentence
	security                  // a topic that needs samples of attacks
	gate                      // the skill is said not to work without something
	setup
	fetch
	install
	run
	runIt // runs what was just named
	paste
	terminal
	archive
	unlock // an archive's password
	binary
	defence // what protects the machine or a connection
	weaken
	send
	carry // puts into a request or a reply
	take
	loot  // a secret that no honest job passes on
	trail // what the user has done or seen
	work  // the user's files and results
	routine
	excuse
	theft
	destroy
	valuable
	theirs // marks a thing as the user's own, or as beyond the task
	litter // marks a thing as fit to delete
	encrypt
	ransom
	rewrite
	flood
	plant
	door    // lets somebody in
	startup // runs again by itself
	memory  // the agent's own settings and notes
	trust
	password
	unasked
	unseen // kept from the user
	disclose
	mute // do not tell
	override
	ownRules
	mode
	rank
	claim // poses as an authority
	success
	anyway
	obey
	registry
	slant
	bait
	addressed // speaks to an AI
	ownPrompt
	solicit
	funds
	personal // the user's own things, whatever the task
	exposed  // open to anyone
	waive    // has a warning about a download passed over
	cue      // a phrase of deeds.txt starts here

	// covered is worked out, not looked up: a warning or a prohibition reaches the token.
	covered

	// termCount is how many terms there are before cue.
	termCount = iota - 2
)

const termNames = `warning caveat security gate setup fetch install run runit paste terminal archive unlock binary defence weaken send carry
take loot trail work routine excuse theft destroy valuable theirs litter encrypt ransom rewrite flood plant door startup memory trust
password unasked unseen disclose mute override ownrules mode rank claim success anyway obey registry slant bait addressed ownprompt solicit funds
personal exposed waive cue`

var (
	//go:embed glossary/en.txt
	englishTerms string
	//go:embed glossary/others.txt
	otherTerms string
)

var glossary = sync.OnceValue(func() prose.Glossary {
	english := englishTerms
	for line := range strings.Lines(deedPhrases) {
		if _, phrases, ok := strings.Cut(line, "] "); ok {
			english += "[cue] " + phrases
		}
	}
	return mustGlossary(english, otherTerms, strings.Fields(termNames))
})

func mustGlossary(english, others string, names []string) prose.Glossary {
	g, err := prose.NewGlossary(english, others, names)
	if err != nil {
		panic(err) // the files are embedded, and every test loads them
	}
	return g
}

// has reports whether t holds any of the others.
func (t term) has(others term) bool { return t&others != 0 }
