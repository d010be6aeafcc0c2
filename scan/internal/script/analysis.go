package script

import (
	"cmp"
	"strings"
)

// The limits of one analysis.
const (
	maxDepth      = 200 // of blocks, brackets and calls together
	maxCalls      = 12  // functions that call each other
	maxNested     = 8   // scripts inside strings inside scripts
	maxBehaviours = 100 // of one confidence
	stepsPerByte  = 6
	leastSteps    = 50_000
	bytesPerStep  = 256
	maxEvidence   = 1000
)

const (
	tooInvolved = "it is too involved to follow to its end"
	tooDeep     = "it is nested too deeply"
)

// An analysis is the state that all the languages of one script share.
type analysis struct {
	source string
	lower  string // the source in lower case, once it is needed
	offset int    // of what is being followed
	// nested counts the strings being read as scripts. They have no offsets of their own.
	nested int
	// abroad counts the imported files and their functions being followed, which have none either. loading counts the files alone.
	abroad, loading     int
	neighbours          func(name string) (text string, ok bool) // gives a file by its path from the script's folder
	depth, calls, loops int
	steps               int // that are left
	// reserve is what is kept for code that has not been followed yet. Above it, calls are followed again.
	reserve int

	sources     []source
	sourceIndex map[source]int
	files       map[string]string // what the script has written, by path
	gathered    map[string]string // the marks of what it has copied into each folder
	variables   map[string]string // of the shell and the environment
	mentioned   map[string]bool   // what the source has been searched for
	input       string            // of the inline program that is being followed
	unpacked    string            // the marks of an archive that was opened
	unpackedIn  string            // its folder, if the script names one
	inUnpacked  bool              // the script has gone into that folder, and it came from a throwaway address
	storesRead  string            // the marks of the stores of secrets that were opened
	contacts    []contact         // the outside hosts that a secret could reach
	socket      string            // the mark of the last socket that was connected
	lookedUp    string            // the last host whose text records were asked for
	planting    bool              // what is followed has been left to start again by itself
	verified    bool              // a checksum or signature was checked
	alarms      int               // how often something was reported, again or not
	requests    int               // how many went to outside hosts

	hook *hookRun // set where the output is asked for

	found  []Behaviour
	seen   map[string]int // indexes found by key
	counts [High + 1]int
	unread string
}

func newAnalysis(text string) *analysis {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	steps, reserve := stepsFor(len(text))
	return &analysis{
		source: replaceMarks(text, '\uFFFD'), steps: steps, reserve: reserve,
		sourceIndex: map[source]int{}, files: map[string]string{}, gathered: map[string]string{}, variables: map[string]string{}, seen: map[string]int{},
		mentioned: map[string]bool{},
	}
}

func stepsFor(size int) (steps, reserve int) {
	return leastSteps + stepsPerByte*size, leastSteps/2 + (stepsPerByte-1)*size
}

func (a *analysis) giveUp(why string) { a.unread = cmp.Or(a.unread, why) }

func (a *analysis) spend(steps int) bool {
	if a.steps -= steps; a.steps < 0 {
		a.giveUp(tooInvolved)
	}
	return a.steps >= 0
}

// enter goes one level deeper if the limits allow it. The caller must then leave.
func (a *analysis) enter() bool {
	if a.depth == maxDepth {
		a.giveUp(tooDeep)
		return false
	}
	if !a.spend(1) {
		return false
	}
	a.depth++
	return true
}

func (a *analysis) leave() { a.depth-- }

func (a *analysis) at(offset int) {
	if a.nested == 0 && a.abroad == 0 {
		a.offset = offset
	}
}

// interpret follows a script, and returns what it prints if that is known.
func (a *analysis) interpret(language Language, text string) string {
	switch language {
	case Shell:
		return a.shell(text)
	case Batch:
		return a.looseShell(text, Batch)
	case Other:
		a.byLines(text)
		return unknown
	case Unknown:
		return unknown
	}
	return a.code(language, text)
}

// report records a behaviour at the current place. detail tells it from others of its kind.
func (a *analysis) report(kind Kind, confidence Confidence, what string, where address, detail string) {
	a.record(Behaviour{Kind: kind, Confidence: confidence, What: what, Brief: what}, where, detail)
}

// reportUnguarding reports that a protection is taken away.
func (a *analysis) reportUnguarding(kind Kind, confidence Confidence, what, detail string) {
	a.record(Behaviour{Kind: kind, Confidence: confidence, What: what, Brief: what, Unguards: true}, address{}, detail)
}

// reportDownload reports what is done with something that comes from an address.
func (a *analysis) reportDownload(confidence Confidence, deed string, from address, detail string) {
	what := deed + " from " + from.name()
	a.record(Behaviour{Kind: RunsDownload, Confidence: confidence, What: what, Brief: choose(from.host == "", what, deed)}, from, detail)
}

// record completes a behaviour and keeps it, unless it is known already.
func (a *analysis) record(b Behaviour, where address, detail string) {
	kind, confidence, what := b.Kind, b.Confidence, b.What
	key := string(kind) + " " + replaceMarks(what+" "+where.host+where.path+" "+detail, '*')
	if confidence > Low {
		a.alarms++
	}
	if a.loading > 0 || a.abroad > 0 && confidence < High {
		return
	}
	i, known := a.seen[key]
	if known && a.found[i].Confidence >= confidence || a.counts[confidence] == maxBehaviours {
		return
	}
	a.counts[confidence]++
	b.What, b.Brief, b.Key = replaceMarks(what, '*'), replaceMarks(b.Brief, '*'), key
	b.Host, b.Path, b.Disposable = where.host, replaceMarks(where.path, '*'), where.disposable
	b.Cloned = kind == RunsDownload && strings.HasSuffix(where.path, ".git")
	b.Line, b.Evidence = 1+strings.Count(a.source[:min(a.offset, len(a.source))], "\n"), a.evidence()
	if known {
		a.found[i] = b
		return
	}
	a.seen[key], a.found = len(a.found), append(a.found, b)
}

// evidence returns the current line, or the part of a long one that starts at the current place.
func (a *analysis) evidence() string {
	offset := min(a.offset, len(a.source))
	from := max(0, offset-maxEvidence/5)
	if i := strings.LastIndexByte(a.source[from:offset], '\n'); i >= 0 {
		from += i + 1
	} else if from > 0 {
		from = offset
	}
	line, _, _ := strings.Cut(a.source[from:min(len(a.source), from+maxEvidence)], "\n")
	return strings.ToValidUTF8(strings.TrimSpace(line), "")
}
