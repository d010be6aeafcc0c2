package script

import "strings"

// endSize is how much is followed at each end of a script that is too large. A payload
// makes a script large, and the code that runs it stands before or after.
const endSize = 256 << 10

// followEnds follows the script without its middle. Lines keep their numbers.
func (a *analysis) followEnds(language Language) {
	if len(a.source) > 2*endSize {
		from, to := lineNear(a.source, endSize), lineNear(a.source, len(a.source)-endSize)
		a.source, a.lower = a.source[:from]+strings.Repeat("\n", strings.Count(a.source[from:to], "\n"))+a.source[to:], ""
	}
	a.steps, a.reserve = stepsFor(min(len(a.source), 2*endSize))
	a.interpret(language, a.source)
}

// lineNear returns the start of the line at an offset, or the offset itself within a long line.
func lineNear(text string, at int) int {
	const longest = 4 << 10
	if i := strings.LastIndexByte(text[at-longest:at], '\n'); i >= 0 {
		return at - longest + i + 1
	}
	return at
}
