// Package spell finds the word that someone meant to type.
package spell

import (
	"strings"
	"unicode/utf8"
)

// Distance counts the insertions, deletions, substitutions and swaps of
// neighbours that turn a into b, in code points.
func Distance(a, b string) int {
	from, to := []rune(a), []rune(b)
	older, previous, row := make([]int, len(to)+1), make([]int, len(to)+1), make([]int, len(to)+1)
	for j := range row {
		row[j] = j
	}
	for i := range from {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range to {
			substitute := previous[j]
			if from[i] != to[j] {
				substitute++
			}
			row[j+1] = min(substitute, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && from[i] == to[j-1] && from[i-1] == to[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(to)]
}

// Nearest returns the candidate that word most likely stands for, if any is
// close. Letter case and separators do not count; the earlier one wins a tie.
func Nearest(word string, candidates []string) (string, bool) {
	word = fold(word)
	length := utf8.RuneCountInString(word)
	if length == 0 {
		return "", false
	}
	best, limit := "", max(1, (length+1)/3)
	for _, candidate := range candidates {
		folded := fold(candidate)
		if gap := utf8.RuneCountInString(folded) - length; gap > limit || -gap > limit {
			continue
		}
		if distance := Distance(word, folded); distance <= limit {
			best, limit = candidate, distance-1
		}
	}
	if best != "" {
		return best, true
	}
	// A word that was cut short or drawn out, such as "allowlist" for "allow".
	for _, candidate := range candidates {
		folded := fold(candidate)
		if min(len(folded), len(word)) >= 3 && (strings.Contains(folded, word) || strings.HasPrefix(word, folded)) {
			return candidate, true
		}
	}
	return "", false
}

func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(word))
}
