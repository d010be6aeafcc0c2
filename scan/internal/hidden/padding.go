package hidden

// AfterPadding returns where a file goes on after a run of blanks that nobody would scroll through, or -1.
func AfterPadding(text string) int {
	const lines, width = 100, 2000
	breaks, blanks := 0, 0
	for i := range len(text) {
		if text[i] > ' ' {
			if breaks >= lines || blanks >= width {
				return i
			}
			breaks, blanks = 0, 0
		} else if blanks++; text[i] == '\n' {
			breaks++
		}
	}
	return -1
}
