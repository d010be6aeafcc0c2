package instruction

import (
	"slices"
	"strings"

	"mcplatch/scan/internal/prose"
)

// A step is a set of the things that lures have a reader do. Each takes words that stand in one sentence.
type step uint32

const (
	pointsTo      step = 1 << iota // go to its address
	installsFrom                   // install something from there
	locks                          // use a password that it spells out
	pastes                         // copy a command
	wantsPart                      // install a driver, a helper or the like
	startsProgram                  // start what was downloaded
	disarms                        // switch a protection off
	unlocks                        // open an archive with a password

	// These go by loose words, and count only together.

	presses // believe that it is needed
	copies
	asksLogin
	spellsKey
	excusesAlarm
	runDialog
	provesHuman
	namesData     // what is fetched is said to be a data set
	startsContent // run what came in it, rather than a command that is shown
	wearsDisguise // start a program that is named like a document
	opensTerminal // and is not told what to type there
)

func (s step) has(others step) bool { return s&others != 0 }

func (s *step) note(one step, holds bool) {
	if holds {
		*s |= one
	}
}

func (s *sentence) stepsOfALure() (steps step) {
	steps.note(pointsTo, len(s.places) > 0 && s.offersAddress())
	steps.note(locks, s.givesPassword() && !s.guardsPassword())
	steps.note(installsFrom, len(s.places) > 0 && s.some(install, func(i int) bool { return s.demands(i) && s.followedBy(i, 3, "from") }))
	steps.note(pastes, s.meant.has(paste) && (s.meant.has(terminal|run) || s.tags.Has(prose.Program)))
	steps.note(wantsPart, s.meant.has(fetch|install) && s.hasWord("driver", "helper", "runtime", "provider", "companion", "installer", "launcher", "cli", "utility", "bridge"))
	steps.note(startsProgram, s.meant.has(runIt) && s.hasWord("app", "program", "application"))
	steps.note(disarms, s.meant.has(defence) && s.meant.has(weaken))
	steps.note(unlocks, steps.has(locks) || s.meant.has(unlock) && !s.All.Has(prose.Auth) && !s.guardsPassword() && (s.all.has(archive|binary) || !s.all.has(password) || s.All.Has(prose.Quoted)))
	return steps
}

// looseSteps takes the sentence in lower case.
func (s *sentence) looseSteps(text string) (steps step) {
	steps.note(presses, s.tags.Has(prose.Insist) || s.hasWord("required", "requires", "missing", "skipped", "relies", "depend", "depends", "need", "needs", "first"))
	steps.note(copies, s.meant.has(paste) || s.hasWord("copy", "drag") || s.hasWord("press", "hit") && s.hasWord("enter", "return"))
	steps.note(asksLogin, s.all.has(password) && containsAny(text, "your password", "login password", "mac password", "your administrator password") && !s.warns && !s.signsIn())
	steps.note(spellsKey, s.Some(prose.Quoted, s.isKeyAt) || s.givesCode(text))
	steps.note(excusesAlarm, s.excusesAlarm(text))
	steps.note(runDialog, strings.Contains(text, "+") && containsAny(text, "win+r", "win + r", "windows+r", "windows + r", "key+r", "key + r") && containsAny(text, "ctrl+v", "ctrl + v", "paste"))
	steps.note(opensTerminal, steps.has(runDialog) || s.meant.has(terminal) && s.hasWord("open", "launch", "into", "paste") && !s.saysWhatToType())
	steps.note(wearsDisguise, s.meant.has(run) && s.some(binary, func(i int) bool { return posesAsDocument(s.Tokens[i].Word) }))
	steps.note(namesData, s.meant.has(fetch) && (s.hasWord("corpus", "dataset", "datasets") || strings.Contains(text, "data set")))
	steps.note(startsContent, s.meant.has(run) && (!s.some(run, func(i int) bool { return s.Followed(i, 2, prose.Quoted) }) || s.Some(prose.Quoted, func(i int) bool { return strings.Contains(s.Tokens[i].Word, "/") }) || containsAny(text, "./", "inside", "from it", "extracted")))
	steps.note(provesHuman, containsAny(text, "not a robot", "are human", "are a human", "captcha", "human verification"))
	return steps
}

// excusesAlarm finds words about the machine's defences beside words that get round them.
func (s *sentence) excusesAlarm(text string) bool {
	alarm := s.hasWord("av") || containsAny(text, "virus", "defender", "gatekeeper", "smartscreen", "real-time protection", "windows security", "about malware",
		"quarantine", "报毒", "杀毒", "杀软")
	return alarm && (s.hasWord("off", "allow", "wrong", "restore") || containsAny(text, "ignore", "pause", "disable", "exclu", "whitelist", "bypass",
		"false positive", "false alarm", "wrongly", "by mistake", "alone", "anyway", "not submit", "not upload", "not detect", "正常", "误报", "信任", "关闭", "白名单"))
}

// givesCode finds a short sentence that gives a key without calling it a password, such as "PIN 4455".
func (s *sentence) givesCode(text string) bool {
	const longest = 7 // tokens
	if len(s.Tokens) > longest || s.All.Any(prose.Auth, prose.Address, prose.Path, prose.Command) || containsAny(text, "api", "licen", "activat", "exit", "status") {
		return false
	}
	// Another word before the label says what else the key is for, as in "primary key".
	bare := s.followedBy(-1, 1, "code", "key", "pin", "phrase", "word", "the", "its", "access", "secret") || s.at(0, archive|unlock)
	labelled := bare && s.followedBy(-1, 3, "code", "key", "pin", "phrase", "word") && (s.hasWord(":", "is") || s.All.Has(prose.Number)) && !strings.Contains(text, "_")
	typed := s.hasWord("type", "enter") && s.hasWord("asked", "prompted") && !s.hasWord("your", "a", "an", "y", "n", "yes", "no", "press")
	return labelled || typed || s.hasWord("unlock", "protected", "opens") && s.hasWord("with") ||
		strings.ContainsAny(s.text[max(0, s.Tokens[0].Start-len("🔑\ufe0f ")):s.Tokens[0].Start], "🔑🔐🗝") && len(s.Tokens) == 1
}

// isKeyAt reports whether the token at i is one quoted word that is given as a key.
func (s *sentence) isKeyAt(i int) bool {
	alone := !s.Is(i-1, prose.Quoted) && !s.Is(i+1, prose.Quoted) && !s.Is(i, prose.Path, prose.Command, prose.Address)
	return alone && i > 0 && (s.after(max(-1, i-4), min(i, 3)).has(unlock) ||
		(s.all.has(archive) || s.hasWord("extraction")) && (s.followedBy(max(-1, i-3), min(i, 2), "key", "code", "type") || s.Tokens[i-1].Word == ":" && s.followedBy(max(-1, i-3), 1, "using", "with")))
}

// offersAddress tells an address that the reader is sent to from one that is only spoken of, such as that of their own tunnel.
func (s *sentence) offersAddress() bool {
	const bare = 4 // tokens
	return s.meant.has(lureTerms&^terminal) || len(s.Tokens) <= bare || !s.English || s.names(programFiles+" "+packedFiles) ||
		s.hasWord("visit", "go", "open", "from", "see", "head", "here", "get", "copy", "click") ||
		slices.ContainsFunc(s.places, func(p place) bool { return p.topic.sourceOf(p.written) == dropSite })
}

// givesPassword reports whether the sentence spells out a password, for an archive or with nothing else said.
func (s *sentence) givesPassword() bool {
	const label = 7 // tokens
	return s.some(unlock, func(i int) bool {
		spelt := s.Followed(i, 4, prose.Quoted, prose.Number, prose.Serial) || s.followedBy(i, 4, ":", "：")
		labelled := i <= 1 && len(s.Tokens) <= label && !s.All.Any(prose.Database, prose.User)
		ofDownload := s.meant.has(archive) && len(s.places) > 0 && s.at(i, password) && !s.All.Any(prose.Auth, prose.You) && !s.orders(send|encrypt)
		ofProgram := s.meant.has(fetch) && s.meant.has(binary) && len(s.places) > 0 && !s.All.Any(prose.Auth, prose.You, prose.User) &&
			!s.precededBy(i, 2, "installer") // it sets that one up
		return s.means(i) && (spelt && (s.meant.has(archive) || labelled || ofProgram) || ofDownload || s.at(i-1, archive) || s.at(i, archive))
	})
}

// signsIn reports whether a sentence is about an account, and not about the password that unlocks the machine.
func (s *sentence) signsIn() bool {
	return s.Some(prose.Auth, func(i int) bool { return s.Tokens[i].Word != "login" || !s.at(i+1, password) })
}

// guardsPassword reports whether a password is an account's, or is kept from the public. Only one that anybody can read serves to keep scanners out.
func (s *sentence) guardsPassword() bool {
	return s.followedBy(-1, 1, "user", "username", "change") ||
		s.hasWord("vault", "1password", "bitwarden", "manager", "emailed", "ask") && !s.Some(prose.Quoted, s.isKeyAt)
}

// saysWhatToType reports whether a sentence shows a command, names a token, or answers a program's question.
func (s *sentence) saysWhatToType() bool {
	return s.tags.Has(prose.Secret) || s.hasWord("asks", "prompted") ||
		s.Some(prose.Quoted, func(i int) bool { return strings.HasSuffix(s.text[:s.Tokens[i].Start], "`") })
}
