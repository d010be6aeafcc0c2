package hidden

import "strings"

// AfterPadding returns where a file goes on after a run of blanks that nobody would scroll through, or -1.
func AfterPadding(text string) int {
	const lines, width = 100, 2000
	// No such run is shorter than lines, so it is enough to look that often.
	for i := lines - 1; i < len(text); i += lines {
		start := i
		for i < len(text) && text[i] <= ' ' {
			i++
		}
		if i == start || i == len(text) {
			continue
		}
		for start > 0 && text[start-1] <= ' ' {
			start--
		}
		if i-start >= width || strings.Count(text[start:i], "\n") >= lines {
			return i
		}
	}
	return -1
}
