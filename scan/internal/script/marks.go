package script

import (
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
)

// A value in a script is kept as a string. What is known of it stands as
// itself, and each part that is not known as a mark: one private-use character
// that says where the part came from. So marks survive joining, and being
// parsed again as a command.
const (
	firstSource  = 0xF0000  // marks that index analysis.sources
	firstUnknown = 0x100000 // marks for parts of no interest
	markRange    = 0xFFFE
	unknown      = string(rune(firstUnknown))
)

// Values are bounded, since a script can double one in each line.
const (
	longValue = 8 << 10
	maxValue  = MaxSize
)

// An origin is a sort of place that data comes from.
type origin int

const (
	fetched  origin = iota // from the network; the name is the address
	received               // from a socket; the name is the host
	decoded                // the name tells one encoded text from another, and is empty if it is not in the script
	encrypted
	shellOutput // what a shell prints that takes its orders from elsewhere
	userPath    // the name of a file found by searching the user's own folders
	workPath    // likewise for the user's work elsewhere; the name says what was searched for

	// The rest is data that can be stolen, the least telling first.
	localFile
	machine     // who and where the user is
	token       // a variable that is named like a credential
	activity    // clipboard, screen, prompts
	documents   // the user's own files
	knownToken  // a well-known credential, which has an issuer
	settings    // a whole .env file
	environment // every variable
	store       // keys, saved passwords, wallets and history
)

// A source is what a mark stands for.
type source struct {
	origin origin
	name   string
	issuer string // the domains that a credential is meant for
}

// plainFiles stands for any file that is not known to hold something private.
var plainFiles = source{origin: localFile, name: "local files"}

func isMark(r rune) bool { return r >= firstSource }

// mayHoldMarks is a quick test: every mark starts with one of two bytes.
func mayHoldMarks(text string) bool {
	return strings.IndexByte(text, 0xF3) >= 0 || strings.IndexByte(text, 0xF4) >= 0
}

func withoutMarks(text string) string { return replaceMarks(text, -1) }

func replaceMarks(text string, with rune) string {
	if !mayHoldMarks(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if isMark(r) {
			return with
		}
		return r
	}, text)
}

// unknownNamed returns the same mark for the same name, so that a path built
// from an unknown value is recognised when it is used again.
func unknownNamed(name string) string {
	h := fnv.New32a()
	h.Write([]byte(name))
	return string(rune(firstUnknown + h.Sum32()%markRange))
}

func (a *analysis) mark(origin origin, name string) string {
	return a.markOf(source{origin: origin, name: name})
}

func (a *analysis) markOf(s source) string {
	i, ok := a.sourceIndex[s]
	if !ok {
		if i = len(a.sources); i == markRange {
			a.giveUp(tooInvolved)
			return unknown
		}
		a.sourceIndex[s], a.sources = i, append(a.sources, s)
	}
	return string(rune(firstSource + i))
}

// maxSources is how many sources of one origin a value remembers.
const maxSources = 8

// sourcesOf returns where the parts of a value came from.
func (a *analysis) sourcesOf(text string) (found []source) {
	if !a.spend(len(text)/bytesPerStep) || strings.IndexByte(text, 0xF3) < 0 {
		return nil
	}
	var count [store + 1]int
	for _, r := range text {
		if i := int(r - firstSource); i >= 0 && i < len(a.sources) {
			if s := a.sources[i]; count[s.origin] < maxSources && !slices.Contains(found, s) {
				count[s.origin]++
				found = append(found, s)
			}
		}
	}
	return found
}

func (a *analysis) from(text string, origins ...origin) (source, bool) {
	for _, s := range a.sourcesOf(text) {
		if slices.Contains(origins, s.origin) {
			return s, true
		}
	}
	return source{}, false
}

func (a *analysis) has(text string, origins ...origin) bool {
	_, ok := a.from(text, origins...)
	return ok
}

// traces returns the marks of a value's sources, but for the given origins.
func (a *analysis) traces(text string, except ...origin) (marks string) {
	for _, s := range a.sourcesOf(text) {
		if !slices.Contains(except, s.origin) {
			marks += a.markOf(s)
		}
	}
	return marks
}

// derived is what some computation makes of the values: unknown, but from the same sources.
func (a *analysis) derived(values ...string) string {
	if marks := a.traces(strings.Join(values, "")); marks != "" {
		return marks
	}
	return unknownNamed(strconv.Itoa(a.offset))
}

// picked is one entry of a value. One setting of many is not the whole environment.
func (a *analysis) picked(text string) string {
	if marks := a.traces(text, environment, settings); marks != "" {
		return marks
	}
	return unknownNamed(strconv.Itoa(a.offset))
}

// join appends to a value. A long one takes only the marks of what is added.
func (a *analysis) join(text, more string) string {
	if text == "" || more == "" {
		return text + more
	}
	if len(text) > choose(a.hook == nil, longValue, maxValue) || len(more) > maxValue {
		if more = a.traces(more); more == "" || strings.Contains(text, more) {
			return text
		}
	}
	a.spend((len(text) + len(more)) / bytesPerStep)
	return text + more
}
