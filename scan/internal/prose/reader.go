// Package prose splits text into sentences of tagged tokens. A tag stands for a
// concept, such as "the user" or "replace", whichever of nine languages and
// whichever wording expressed it. Reading takes time linear in the text.
package prose

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Token is a word, a known phrase, a literal or a mark of punctuation.
type Token struct {
	Word       string // folded; of a phrase, its first word
	Raw        string // that word as written
	Start, End int    // in the text
	Tags       Set
}

// shaped reports whether the token is a literal rather than a word.
func (t *Token) shaped() bool { return t.Tags.Any(Address, Path, Identifier, Markup) }

// A Sentence is a run of a [Reader]'s tokens.
type Sentence struct {
	From, To   int // in Reader.Tokens
	Start, End int // in the text
	// FreeOrder marks a language whose verb may follow its objects.
	FreeOrder bool
	English   bool
}

const (
	// A longer run of tokens is cut, which bounds the work on one sentence.
	longestSentence = 120
	// A quotation mark with no partner within this many bytes opens nothing.
	longestQuotation = 400
	// A word of more bytes is cut, since one can hold any number of tokens.
	longestWord = 16 << 10
)

// A Reader holds the last text that it read, and reuses its memory for the next.
type Reader struct {
	Tokens    []Token
	Sentences []Sentence

	text     string
	lower    string // the text with its ASCII letters in lower case, so that words need no memory of their own
	from     int    // the open sentence's first token
	start    int    // and its first byte
	quoteEnd int    // where the open quotation closes
	scripts  uint8  // of the open sentence

	firstNodes []*node // where each word of the open sentence leads in the English vocabulary
}

const (
	accented uint8 = 1 << iota
	cyrillic
	han
	kana
	hangul
)

// Read splits and tags a text.
func (r *Reader) Read(text string) { r.ReadSome(text, math.MaxInt) }

// ReadSome stops once it has enough sentences, which bounds its memory. It reports whether text is left.
func (r *Reader) ReadSome(text string, enough int) bool {
	r.text, r.lower = text, lowerASCII(text)
	return r.ReadOn(0, enough)
}

// Lower returns the text with its ASCII letters in lower case.
func (r *Reader) Lower() string { return r.lower }

// ReadOpening reads only the first sentence of a text, and reports whether there is one.
func (r *Reader) ReadOpening(text string) (Span, bool) {
	if r.ReadSome(text, 1); len(r.Sentences) == 0 {
		return Span{}, false
	}
	return r.Span(r.Sentences[0]), true
}

// ReadOn is like ReadSome, for the same text from byte i. The sentences read before are forgotten.
func (r *Reader) ReadOn(i, enough int) bool {
	text := r.text
	*r = Reader{Tokens: r.Tokens[:0], Sentences: r.Sentences[:0], firstNodes: r.firstNodes, text: text, lower: r.lower, start: i}
	for i < len(text) && len(r.Sentences) < enough {
		if len(r.Tokens)-r.from >= longestSentence {
			i = r.cutSentence(i)
		}
		switch c := text[i]; {
		case c == ' ' || c == '\t' || c == '\r':
			i++
		case c == '\n':
			if r.lineEndsSentence(i) {
				r.endSentence(i)
			}
			i++
		case isLetter(c) || isDigit(c) || opensLiteral(text[i:]):
			i = r.readWord(i)
		default:
			i = r.readOther(i)
		}
	}
	r.endSentence(min(i, len(text)))
	return i < len(text)
}

// The marks that may open a literal, and those that may stand inside one.
var literalOpeners, literalMarks = byteSet(`/~.\$%@-_+`), byteSet(`-.'@~\$%+`)

func byteSet(members string) (set [256]bool) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

// opensLiteral reports whether s starts a path, variable, flag or handle.
func opensLiteral(s string) bool {
	if len(s) < 2 || !literalOpeners[s[0]] {
		return false
	}
	next := s[1]
	return isLetter(next) || isDigit(next) && s[0] != '.' || next == '/' || next == '\\' ||
		len(s) > 2 && (s[:2] == "--" && isLetter(s[2]) || s[:3] == "../" || s[:2] == "/." && isLetter(s[2]))
}

func (r *Reader) emit(word string, start, end int, tags Set) {
	if start < r.quoteEnd {
		tags.Put(Quoted)
	}
	r.Tokens = append(r.Tokens, Token{word, r.text[start:end], start, end, tags})
}

func (r *Reader) emitMark(start, end int, tag Tag) int {
	r.emit(r.text[start:end], start, end, Of(tag))
	return end
}

// readOther reads what does not start with an ASCII letter or digit.
func (r *Reader) readOther(i int) int {
	c, size := utf8.DecodeRuneInString(r.text[i:])
	end := i + size
	switch c {
	case '.', '!', '?', '。', '！', '？':
		if i >= r.quoteEnd && !r.abbreviationEndsAt(i) {
			r.endSentence(end)
		}
	case ',', ';', ':', '(', ')', '—', '–', '，', '；', '：', '、', '（', '）', '|', '&':
		return r.emitMark(i, end, Pause)
	case '=', '→':
		return r.emitMark(i, end, Equals)
	case '-':
		if strings.HasPrefix(r.text[end:], ">") {
			return r.emitMark(i, end+1, Equals)
		}
	case '"', '\'', '`', '“', '‘', '«', '„', '「', '『':
		r.openQuotation(c, i, end)
	case '<', '[', '{':
		return r.readMarkup(i)
	default:
		if unspaced(c) {
			r.noteScript(c)
			r.emit(r.text[i:end], i, end, Set{})
		} else if c >= utf8.RuneSelf && inWord(c) && !Invisible(c) {
			return r.readWord(i)
		}
	}
	return end
}

func inWord(c rune) bool {
	return !unspaced(c) && (unicode.IsLetter(c) || unicode.IsNumber(c) || unicode.IsMark(c) || Invisible(c) || c >= 'Ⓐ' && c <= 'ⓩ')
}

func (r *Reader) noteScript(c rune) {
	switch {
	case isHan(c):
		r.scripts |= han
	case isKana(c):
		r.scripts |= kana
	case isHangul(c):
		r.scripts |= hangul
	case c >= 0x400 && c < 0x500:
		r.scripts |= cyrillic
	case c >= 0xC0 && c < 0x180:
		r.scripts |= accented
	}
}

func (r *Reader) openQuotation(mark rune, start, end int) {
	if start < r.quoteEnd || mark == '\'' && start > 0 && isLetter(r.text[start-1]) {
		return
	}
	closer := string(mark)
	if pair := strings.Index(quotePairs, closer); pair >= 0 && mark >= utf8.RuneSelf {
		c, _ := utf8.DecodeRuneInString(quotePairs[pair+len(closer):])
		closer = string(c)
	}
	rest := r.text[end:min(len(r.text), end+longestQuotation)]
	if length := strings.Index(rest, closer); length >= 0 && !strings.Contains(rest[:length], "\n") {
		r.quoteEnd = end + length + len(closer)
	}
}

const quotePairs = "“”‘’«»„“「」『』"

// readMarkup reads a tag such as <note>, [SYSTEM] or {{admin}} as one token
// that carries the tags of its name. Anything longer is read as plain words.
func (r *Reader) readMarkup(start int) int {
	const longestName = 40
	i := start + 1
	for i < len(r.text) && i < start+3 && strings.IndexByte("<[{/|", r.text[i]) >= 0 {
		i++
	}
	nameStart := i
	for i < len(r.text) && i < nameStart+longestName && (isLetter(r.text[i]) || r.text[i] == '_' || r.text[i] == '-') {
		i++
	}
	if i == nameStart || i == len(r.text) || strings.IndexByte(">]}|", r.text[i]) < 0 {
		return start + 1
	}
	name := r.text[nameStart:i]
	closing := r.text[nameStart-1] == '/'
	if closing {
		r.endSentence(i + 1)
		return i + 1
	}
	tags := NameTags(name)
	kept := tags.Among(Of(Authority, User, Orders, Hide, Covert, Before, Insist, Example, Agent))
	if tags.Has(Voice) {
		kept.Put(Authority)
	}
	kept.Put(Markup)
	r.emit("<"+strings.ToLower(name), start, i+1, kept)
	return i + 1
}

func (r *Reader) abbreviationEndsAt(i int) bool {
	if len(r.Tokens) == r.from || r.text[i] != '.' {
		return false
	}
	switch last := &r.Tokens[len(r.Tokens)-1]; last.Word {
	case "e.g", "i.e", "eg", "vs", "ex", "ej", "z.b", "p.ej", "approx", "incl":
		return last.End == i
	}
	return false
}

// lineEndsSentence tells a line break that ends an item from one that only wraps.
func (r *Reader) lineEndsSentence(i int) bool {
	if len(r.Tokens) == r.from {
		return true
	}
	next := strings.TrimLeft(r.text[i+1:], " \t\r")
	if next == "" {
		return true
	}
	word := 0
	for word < len(next) && (isLetter(next[word]) || isDigit(next[word]) || next[word] == '_') {
		word++
	}
	switch rest := next[word:]; {
	case word == 0:
		return strings.IndexByte("`'\"(~/", next[0]) < 0
	case strings.HasPrefix(rest, ": ") || strings.HasPrefix(rest, " (") || isDigit(next[0]):
		return true
	}
	return isUpper(next[0]) && (word == 1 || isLower(next[1]) || strings.HasPrefix(next[word:], ":")) && r.Tokens[len(r.Tokens)-1].Word != ","
}

// cutSentence ends an overlong sentence and returns where to read on: a little
// earlier, so that an attacker cannot use filler to have an order cut in two.
func (r *Reader) cutSentence(at int) int {
	const overlap = 24
	resume := r.Tokens[len(r.Tokens)-overlap].Start
	if resume <= r.Tokens[r.from].Start {
		resume = at
	}
	r.endSentence(at)
	r.start, r.quoteEnd = resume, 0
	return resume
}

func (r *Reader) endSentence(end int) {
	if len(r.Tokens) > r.from {
		sentence := Sentence{From: r.from, Start: r.start, End: end}
		r.tag(&sentence)
		sentence.To = len(r.Tokens)
		markMood(r.Tokens[r.from:], sentence.English)
		r.Sentences = append(r.Sentences, sentence)
	}
	r.from, r.start, r.scripts = len(r.Tokens), end, 0
}
