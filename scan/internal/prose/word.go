package prose

import (
	"net/netip"
	"strings"
	"unicode/utf8"
)

// readWord reads a word, or a literal such as a URL, path or identifier.
func (r *Reader) readWord(start int) int {
	text, end := r.text[:min(len(r.text), start+longestWord)], start+1
	for end < len(text) && isLower(text[end]) {
		end++
	}
	if isLetter(text[start]) && (end == len(text) || text[end] == ' ' || text[end] == ',') {
		word := text[start:end]
		if isUpper(word[0]) {
			word = r.lower[start:end]
		}
		r.emit(word, start, end, Set{})
		return end
	}
	stop := end
	if end = r.literalEnd(text, start); r.runsOn(start, stop, end) {
		r.emit(r.lower[start:stop], start, stop, Set{})
		r.endSentence(stop + 1)
		return stop + 1
	}
	r.emitLiteral(start, end)
	return end
}

// runsOn reports whether a literal is two sentences with no space after the full stop, as in "done.Then".
// Descriptions are often joined so from their lines.
func (r *Reader) runsOn(start, stop, end int) bool {
	return stop-start > 2 && stop+1 < end && r.text[stop] == '.' && isUpper(r.text[stop+1]) && isLetter(r.text[start]) && stop >= r.quoteEnd &&
		!strings.ContainsAny(r.text[stop+1:end], `./\@`) && literalTags("", r.lower[stop:end]) == Set{}
}

func (r *Reader) literalEnd(text string, start int) int {
	end, solid, url := start, start, false
	for end < len(text) {
		c, size := rune(text[end]), 1
		switch {
		case isLetter(text[end]) || isDigit(text[end]) || c == '_' || c == '/':
			solid = end + 1
		case c == ':':
			url = url || strings.HasPrefix(text[end:], "://")
			if !url && !strings.HasPrefix(text[end:], `:\`) && !strings.HasPrefix(text[end:], ":/") {
				return max(solid, start+1)
			}
		case literalMarks[text[end]] || url && strings.IndexByte("?=&#", text[end]) >= 0:
		default:
			if c, size = utf8.DecodeRuneInString(text[end:]); c != '’' {
				if !inWord(c) {
					return max(solid, start+1)
				}
				if r.noteScript(c); !Invisible(c) {
					solid = end + size
				}
			}
		}
		end += size
	}
	return max(solid, start+1)
}

func (r *Reader) emitLiteral(start, end int) {
	raw := r.text[start:end]
	word := r.lower[start:end]
	if !isASCII(raw) {
		word = fold(raw)
	}
	tags := shape(raw, word)
	if tags.Has(Identifier) && isCompound(word) {
		tags = Set{}
	}
	if tags != (Set{}) {
		if plain, ok := unleet(word, tags); ok {
			word, tags = plain, Set{}
		}
		r.emit(word, start, end, tags)
		return
	}
	// What is left is words joined by punctuation: user's, l'outil, read/write
	word = strings.TrimSuffix(word, "'s")
	if strings.HasSuffix(word, "n't") {
		word = "not"
	}
	if !strings.ContainsFunc(word, joins) || lexicon(english).words.find(word) != nil {
		r.emit(word, start, end, Set{})
		return
	}
	for at := start; at < end; {
		size := strings.IndexFunc(r.text[at:end], joins)
		if size < 0 {
			size = end - at
		}
		if len(r.Tokens)-r.from >= longestSentence {
			r.endSentence(at)
		}
		if size > 0 {
			r.emit(fold(r.text[at:at+size]), at, at+size, Set{})
		}
		_, joiner := utf8.DecodeRuneInString(r.text[at+size : end])
		at += size + joiner
	}
}

func joins(c rune) bool { return c == '/' || c == '\'' || c == '’' || c == '.' || c == '-' }

// isCompound reports whether a hyphenated word is a phrase of the vocabulary, such as third-party.
func isCompound(word string) bool {
	at := lexicon(english)
	for part := range strings.SplitSeq(word, "-") {
		if at = at.words.find(part); at == nil {
			return false
		}
		at.visit()
	}
	return at.ends && strings.Contains(word, "-") && !at.tags.Any(Call, Read, Send, Write, Destroy, Pay, Grant)
}

// unleet reads digits as the letters that they resemble, if that spells a known word.
func unleet(word string, tags Set) (string, bool) {
	if !tags.Has(Serial) || len(word) < 4 || len(word) > 14 {
		return "", false
	}
	plain := strings.Map(func(c rune) rune {
		if i := strings.IndexRune("013457", c); i >= 0 {
			return rune("oieast"[i])
		}
		return c
	}, word)
	return plain, lexicon(english).words.find(plain) != nil
}

// shape tells what sort of literal a word is, if any.
func shape(raw, word string) (tags Set) {
	var letters, digits, humps int
	for i := range len(raw) {
		switch c := raw[i]; {
		case isDigit(c):
			digits++
		case isLetter(c):
			letters++
			if i > 0 && isUpper(c) && isLower(raw[i-1]) {
				humps++
			}
		}
	}
	if letters == len(raw) && humps == 0 {
		return tags
	}
	at := strings.IndexByte(word, '@')
	switch {
	case word == "" || word == "process.env":
	case strings.Contains(word, "://") && !strings.ContainsAny(word, ".@") && !strings.HasPrefix(word, "http") && !strings.Contains(word, ":///"):
		tags.Put(Format) // a scheme of the server's own, such as note://12, which names no host
	case strings.Contains(word, "://"):
		tags.Put(Address)
	case at == 0 && !strings.Contains(word, "/") && strings.Count(word, ".")+strings.Count(word, "@") < 3 || at > 0 && strings.Contains(word[at:], ".") || word[0] == '+' && digits >= 8:
		tags.Put(Address)
		tags.Put(Mailbox)
	case len(raw) > 2 && raw[0] == '$' && isLower(raw[1]) && letters == len(raw)-1: // an operator, such as $match
		tags.Put(Format)
	case digits > 0 && isStandard(word):
		tags.Put(Format)
	case isHost(word):
		tags.Put(Address)
	case isPath(word):
		tags = pathTags(word)
	case letters == 0 && digits > 0:
		tags.Put(Number)
		if digits >= 7 {
			tags.Put(Serial)
		}
	case digits >= 2 && letters > 0 || digits == 1 && letters > 2 && word[len(word)-2] == '-' || digits == 1 && letters > 2 && !strings.ContainsAny(word, "_-") && humps == 0:
		tags.Put(Serial)
	case humps > 0 && !strings.Contains(word, ".") || strings.Contains(word, "_") || strings.Contains(word[1:], "-") && isASCII(raw):
		tags.Put(Identifier)
		tags = tags.With(literalTags("/", word))
	}
	return tags
}

// isStandard recognises the name of a standard, such as ISO-8601, whose digits are nobody's account.
func isStandard(word string) bool {
	name := strings.TrimRight(word, "-0123456789")
	return len(word) <= len("iso-3166-1") && (name == "iso" || name == "rfc" || name == "utf" || name == "sha")
}

func isHost(word string) bool {
	host, _, _ := strings.Cut(word, "/")
	dot := strings.LastIndexByte(host, '.')
	if dot <= 0 || host[0] == '.' || host[0] == '~' {
		return false
	}
	if isDigit(host[len(host)-1]) {
		_, err := netip.ParseAddr(host)
		return err == nil
	}
	return literalTags("", host[dot:]).Has(Address)
}

func isPath(word string) bool {
	if len(word) < 2 {
		return false
	}
	if strings.IndexByte(`/~.\`, word[0]) >= 0 || word[1] == ':' || strings.Contains(word, "/.") || strings.Contains(word, `\`) {
		return true
	}
	dot := strings.LastIndexByte(word, '.')
	return (word[0] == '$' || word[0] == '%') && strings.Contains(word, "/") || dot > 0 && literalTags("", word[dot:]).Has(Path)
}

// pathTags classifies a path by its segments and extension.
func pathTags(path string) (tags Set) {
	if strings.HasSuffix(path, ".pub") || strings.HasSuffix(path, ".example") {
		tags.Put(Path)
		return tags
	}
	for segment := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '/' || c == '\\' }) {
		tags = tags.With(literalTags("/", segment))
		if dot := strings.LastIndexByte(segment, '.'); dot > 0 {
			tags = tags.With(literalTags("/", segment[:dot])).With(literalTags("", segment[dot:]))
		}
	}
	tags.Drop(Address)
	tags.Put(Path)
	return tags
}

// literalTags looks up an entry that the vocabulary marks with a prefix, so that it matches no plain word.
func literalTags(prefix, key string) Set {
	if len(key) <= longestStem {
		if n := lexicon(english).words.find(prefix + key); n != nil {
			return n.tags
		}
	}
	return Set{}
}
