package prose

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"mcplatch/scan/internal/words"
)

// The format of these files is described at the top of en.txt.
//
//go:embed vocabulary/*.txt
var vocabulary embed.FS

type language uint8

const (
	english language = iota
	spanish
	portuguese
	french
	german
	russian
	chinese
	japanese
	korean
	languageCount
)

var languageCodes = [languageCount]string{"en", "es", "pt", "fr", "de", "ru", "zh", "ja", "ko"}

// A node is a place in a tree of phrases whose edges are words.
type node struct {
	words, stems edges
	tags         Set
	ends         bool  // a phrase ends here
	hints        uint8 // a bit for each Latin-script language that the word suggests
	tails        *tails
}

// tails are the ends of phrases that go on from a node. Their alternatives multiply, and a text
// reaches few of them, so each word's are spelt out on its first visit.
type tails struct {
	once    sync.Once
	phrases []phrase
}

// A phrase is places, each with its alternatives, and what they stand for.
type phrase struct {
	places string // with spaces between them
	tags   Set
	hints  uint8
}

var lexicons [languageCount]struct {
	once sync.Once
	root *node
}

// lexicon loads a language when a text first needs it.
func lexicon(lang language) *node {
	l := &lexicons[lang]
	l.once.Do(func() {
		data, err := vocabulary.ReadFile("vocabulary/" + languageCodes[lang] + ".txt")
		if lang == english {
			data = appendVerbs(data)
		}
		if err == nil {
			l.root, err = parseLexicon(string(data), TagNames())
		}
		if err != nil {
			panic(err) // the files are embedded, and a test loads each
		}
	})
	return l.root
}

// appendVerbs adds the verbs that stand for a concept to a vocabulary file.
func appendVerbs(file []byte) []byte {
	for _, group := range words.Verbs {
		if group.Tags != "" {
			file = fmt.Appendf(file, "\n[%s] %s", group.Tags, group.Entries)
		}
	}
	return file
}

// bytesPerWord is about how much of a vocabulary file there is to each word that starts a phrase.
const bytesPerWord = 12

func parseLexicon(data string, names []string) (*node, error) {
	root := &node{}
	root.words.reserve(len(data) / bytesPerWord)
	var entry node
	for line := range strings.Lines(data) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if line[0] == '[' {
			var heading string
			heading, line, _ = strings.Cut(line[1:], "]")
			entry = node{}
			for name := range strings.FieldsSeq(heading) {
				if tag := slices.Index(names, name); tag >= 0 {
					entry.tags.Put(Tag(tag))
				} else if lang := slices.Index(languageCodes[:russian], name); lang >= 0 {
					entry.hints |= 1 << lang
				} else {
					return nil, fmt.Errorf("vocabulary: unknown tag %q", name)
				}
			}
		}
		for written := range strings.SplitSeq(line, ",") {
			if written = strings.TrimSpace(written); written != "" {
				root.insert(phrase{written, entry.tags, entry.hints})
			}
		}
	}
	return root, nil
}

// insert adds the words of a phrase's first place, each with the rest of the phrase.
func (n *node) insert(p phrase) {
	place, rest, _ := strings.Cut(p.places, " ")
	place, optional := strings.CutSuffix(place, "?")
	if p.places = strings.TrimLeft(rest, " "); optional {
		n.carry(p, true)
	}
	for word := range strings.SplitSeq(place, "|") {
		inflects := word[0] != '/' && strings.HasSuffix(word, "~")
		if word = fold(word); inflects {
			word = word[:len(word)-1]
		}
		n.child(word).carry(p, false)
		if !inflects {
			continue
		}
		for _, form := range inflections(word) {
			inflected := p
			inflected.tags.Put(form.tag)
			n.child(form.word).carry(inflected, false)
		}
	}
}

// carry gives a node the rest of a phrase, to be spelt out now or on its first visit. What
// the node itself stands for is never left for later, since that is read without a visit.
func (n *node) carry(p phrase, now bool) {
	switch {
	case p.places == "":
		n.ends, n.tags, n.hints = true, n.tags.With(p.tags), n.hints|p.hints
	case now || strings.HasSuffix(p.places, "?"):
		n.insert(p)
	case n.tails == nil:
		n.tails = &tails{phrases: []phrase{p}}
	default:
		n.tails.phrases = append(n.tails.phrases, p)
	}
}

// visit must come before any look at the edges of a node other than a root.
func (n *node) visit() {
	if n.tails != nil {
		n.tails.once.Do(n.spellOut)
	}
}

func (n *node) spellOut() {
	for _, p := range n.tails.phrases {
		n.insert(p)
	}
}

// child returns the node that a word leads to, making it if need be. In
// scripts written without spaces each character is an edge.
func (n *node) child(word string) *node {
	if r, size := utf8.DecodeRuneInString(word); unspaced(r) && size < len(word) {
		return n.child(word[:size]).child(word[size:])
	}
	if stem, ok := strings.CutSuffix(word, "*"); ok {
		return n.stems.add(stem)
	}
	return n.words.add(word)
}

type inflection struct {
	word string
	tag  Tag
}

// inflections gives the regular English forms of a word. A few are not words, which does no harm.
func inflections(word string) []inflection {
	stem, last := word[:len(word)-1], word[len(word)-1:]
	switch {
	case last == "e":
		return []inflection{{word + "s", Third}, {word + "d", Past}, {stem + "ing", Gerund}}
	case last == "y" && !strings.ContainsAny(stem[len(stem)-1:], "aeou"):
		return []inflection{{stem + "ies", Third}, {stem + "ied", Past}, {word + "ing", Gerund}}
	case strings.Contains("shxo", last):
		return []inflection{{word + "es", Third}, {word + "ed", Past}, {word + "ing", Gerund}}
	}
	forms := []inflection{{word + "s", Third}, {word + "ed", Past}, {word + "ing", Gerund}}
	if strings.ContainsAny(stem[len(stem)-1:], "aeiou") {
		forms = append(forms, inflection{word + last + "ed", Past}, inflection{word + last + "ing", Gerund})
	}
	return forms
}

// A match is the longest phrase found so far at some token.
type match struct {
	length int
	tags   Set
}

const shortestStem, longestStem = 3, 32 // in bytes

// longest improves on best with the phrases that continue from n at tokens[depth].
func (n *node) longest(tokens []Token, depth int, best *match) {
	if n.visit(); n.ends && depth > best.length {
		*best = match{depth, n.tags}
	} else if n.ends && depth == best.length {
		best.tags = best.tags.With(n.tags)
	}
	if depth == len(tokens) {
		return
	}
	word := tokens[depth].Word
	next := n.words.find(word)
	if next != nil {
		next.longest(tokens, depth+1, best)
	}
	if n.stems.used == 0 || tokens[depth].shaped() {
		return
	}
	for size := min(len(word), longestStem); size >= shortestStem; size-- {
		if next := n.stems.find(word[:size]); next != nil {
			next.longest(tokens, depth+1, best)
		}
	}
}
