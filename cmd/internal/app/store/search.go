package store

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"mcplatch/cmd/internal/app/sqldb"
)

// maxSearchText keeps a row's stored search text within what an index can hold.
const maxSearchText = 1700

// A search finds the rows that show each of some words: in a text, on a label or in a time.
type search struct {
	folded []string // expressions that are in lower case already
	texts  []string
	lists  []string // columns of JSON
	times  []string
	labels []Choice // those that no filter has
	// refine, if set, returns the whole condition for a word, given the one that looks in the texts.
	refine func(q *query, word, inTexts string) string
}

// searchText joins what a row shows, for [search.folded].
func searchText(parts ...string) string {
	var out strings.Builder
	for _, part := range parts {
		if part = strings.ToLower(part); !strings.Contains(out.String(), part) {
			out.WriteString(part + " ")
		}
	}
	return clip(out.String(), maxSearchText)
}

func (s search) conditions(q *query, text string, filters []Filter) (conditions []string) {
	labels := slices.Clone(s.labels)
	for _, f := range filters {
		labels = append(labels, f.Choices...)
	}
	for _, term := range terms(text, labels) {
		var ways []string
		for _, label := range labels {
			if strings.Contains(" "+label.Label+" ", " "+strings.ToLower(term)+" ") {
				ways = append(ways, label.where)
			}
		}
		inTexts := s.inTexts(q, term)
		if s.refine != nil {
			inTexts = s.refine(q, term, inTexts)
		}
		conditions = append(conditions, anyOf(slices.Concat(ways, s.inTimes(q, term), []string{inTexts})...))
	}
	return conditions
}

// terms splits a search into words, but keeps together those of a label such as "not checked".
// The longest come first, as they rule out the most rows.
func terms(text string, labels []Choice) (terms []string) {
	for words := wordsOf(text); len(words) > 0; {
		n := 1
		for _, label := range labels {
			if size := strings.Count(label.Label, " ") + 1; size > n && size <= len(words) && strings.EqualFold(strings.Join(words[:size], " "), label.Label) {
				n = size
			}
		}
		terms, words = append(terms, strings.Join(words[:n], " ")), words[n:]
	}
	slices.SortFunc(terms, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(terms)
}

var (
	// pageMarks are what pages put around a change, and where they cut a text.
	pageMarks = strings.NewReplacer("{+", " ", "+}", " ", "[-", " ", "-]", " ", "…", " ")
	pullURL   = regexp.MustCompile(`^https?://\S+?/([\w.-]+/[\w.-]+)/pulls?/(\d+)(?:[/?#]|$)`)
)

// wordsOf drops what comes along when a name is copied out of a page or a sentence. It gives a
// pull request's address the name that lists show.
func wordsOf(text string) (words []string) {
	const quotes = "\"'`“”‘’():"
	for word := range strings.FieldsSeq(pageMarks.Replace(text)) {
		word = cmp.Or(strings.TrimRight(strings.TrimLeft(word, quotes), quotes+".,;"), word)
		if parts := pullURL.FindStringSubmatch(word); parts != nil {
			word = parts[1] + "#" + parts[2]
		}
		if word != ":" { // pages put it between texts
			words = append(words, word)
		}
	}
	return words
}

var revealed = regexp.MustCompile(`(?i)<U\+([0-9A-F]{4,6})>`)

func (s search) inTexts(q *query, term string) string {
	// A hidden character is shown by its number, and may be stored either way.
	spellings := slices.Compact([]string{term, revealed.ReplaceAllStringFunc(term, func(mark string) string {
		r, _ := strconv.ParseInt(mark[3:len(mark)-1], 16, 32) // the pattern has checked it
		return string(rune(r))
	})})
	var ways []string
	for _, spelling := range spellings {
		for _, text := range s.folded {
			ways = append(ways, q.contains(text, strings.ToLower(spelling)))
		}
		for _, text := range s.texts {
			ways = append(ways, q.containsAnyCase(text, spelling))
		}
		for _, list := range s.lists {
			encoded := sqldb.Encode(spelling)
			ways = append(ways, q.containsAnyCase(list, encoded[1:len(encoded)-1]))
		}
	}
	return anyOf(ways...)
}

// inTimes matches a day or a time of day, as pages write them.
func (s search) inTimes(q *query, term string) (ways []string) {
	day, notDay := time.Parse(time.DateOnly, term)
	clock, notClock := time.Parse("15:04", term)
	for _, column := range s.times {
		if notDay == nil {
			ways = append(ways, fmt.Sprintf("%s >= %s AND %[1]s < %[3]s", column, q.bind(day), q.bind(day.AddDate(0, 0, 1))))
		} else if notClock == nil {
			ways = append(ways, column+" / 60000 % 1440 = "+q.bind(clock.Hour()*60+clock.Minute()))
		}
	}
	return ways
}

var literal = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace

func (q *query) like(text, pattern string) string {
	return text + " LIKE " + q.bind(pattern) + " ESCAPE '!'"
}

var globLiteral = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace

// contains minds letter case, which in SQLite is quicker.
func (q *query) contains(text, part string) string {
	if q.postgres {
		return q.like(text, "%"+literal(part)+"%")
	}
	return text + " GLOB " + q.bind("*"+globLiteral(part)+"*")
}

// containsAnyCase spells out both cases of a text that goes beyond ASCII. SQLite folds no such
// letter, and nor does PostgreSQL in the C locale.
func (q *query) containsAnyCase(text, part string) string {
	if !strings.ContainsFunc(part, func(r rune) bool { return r > unicode.MaxASCII }) {
		return q.likeAnyCase(text, "%"+literal(part)+"%")
	}
	match, quote, letter := "(%s) GLOB '*' || %s || '*'", globLiteral, "[%c%c%c]"
	if q.postgres {
		match, quote, letter = "(%s) ~ %s", regexp.QuoteMeta, "(?:%c|%c|%c)"
	}
	var pattern strings.Builder
	for _, r := range part {
		if unicode.SimpleFold(r) == r {
			pattern.WriteString(quote(string(r)))
		} else {
			fmt.Fprintf(&pattern, letter, r, unicode.ToLower(r), unicode.ToUpper(r))
		}
	}
	return fmt.Sprintf(match, text, q.bind(pattern.String()))
}

// likeAnyCase need not fold for SQLite, whose LIKE does.
func (q *query) likeAnyCase(text, pattern string) string {
	if q.postgres {
		return "LOWER(" + text + ") LIKE LOWER(" + q.bind(pattern) + ") ESCAPE '!'"
	}
	return q.like(text, pattern)
}
