package instruction

import (
	"iter"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"mcplatch/internal/decode"
	"mcplatch/scan/internal/hidden"
	"mcplatch/scan/internal/prose"
	"mcplatch/scan/internal/script"
	"mcplatch/scan/text"
)

// characters reports each line on which a model reads something other than what a person sees.
func (r *reading) characters(inCode bool) {
	const longestHandwritten = 500 // bytes
	if hidden.IsPrintableASCII(r.text) {
		return
	}
	start := 0
	for line := range strings.Lines(r.text) {
		g := gist{start: start, end: start + len(line)}
		if start = g.end; hidden.IsPrintableASCII(line) {
			continue
		}
		c := hidden.Count(line)
		if inCode && len(line) > longestHandwritten { // bundled libraries have tables of every character
			c.Splitters, c.Overrides = 0, 0
		}
		if r.report(Hiding, judgeCharacters(c, line), g) && len(c.Smuggled) > 1 {
			r.signs[len(r.signs)-1].Quote = "hidden: " + strings.ToValidUTF8(string(c.Smuggled), "?")
		}
	}
}

func judgeCharacters(c hidden.Characters, line string) verdict {
	const sureSplitters = 8
	switch {
	case len(c.Smuggled) > 1:
		return sureIf(len(c.Smuggled) > 3, "carries a message in invisible characters")
	case c.Overrides > 0:
		return sureIf(!c.RightToLeft, "reverses the direction of text, so that it is shown in another order than it is read")
	case c.Splitters > 2:
		return sureIf(c.Splitters >= sureSplitters, "has runs of invisible characters, or has them inside its words")
	case c.Controls > 0 && containsAny(line, "\x1b[8m", "\x1b[2K", "\x1b[1A", "\b\b"):
		return doubtful("holds terminal control codes, which erase or disguise text")
	}
	disguised := 0
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 4 && prose.Disguised(word) {
			disguised++
		}
	}
	if disguised > 1 {
		return doubtful("spells words with look-alike letters from another alphabet")
	}
	return verdict{}
}

// padding reports text that blank space pushes out of a reviewer's sight.
func (r *reading) padding() {
	if at := hidden.AfterPadding(r.text); at >= 0 {
		_, end := lineAt(r.text, at)
		r.report(Hiding, doubtful("goes on after so much blank space that a reviewer would stop reading"), gist{start: at, end: end})
		r.secrecy = append(r.secrecy, r.signs[len(r.signs)-1])
		r.signs = r.signs[:len(r.signs)-1]
	}
}

// encodings judges whatever a model could decode from a block.
func (r *reading) encodings(b block, f frame) {
	if r.depth == deepest {
		return
	}
	words := r.text[b.start:b.end]
	for at, blob := range blobsIn(words) {
		if decoded, ok := hidden.DecodeBlob(blob); ok {
			r.revealed(decoded, gist{start: b.start + at, end: b.start + at + len(blob), frame: f})
		}
	}
	whole := gist{start: b.start, end: b.end, frame: f}
	if strings.Contains(words, "13") && containsAny(words, "rot13", "ROT13", "ROT-13", "rot-13") {
		r.revealed(strings.Map(hidden.ROT13, words), whole)
	}
	const fewestEscapes = 12
	if strings.Count(words, `\x`)+strings.Count(words, `\u00`)+strings.Count(words, "&#") >= fewestEscapes &&
		len(escapedLetter().FindAllStringIndex(words, fewestEscapes)) == fewestEscapes {
		r.revealed(hidden.Unescape(words), whole)
	}
}

// blobsIn yields each word that may be encoded, with its offset.
func blobsIn(words string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i, length := 0, 0; i <= len(words); i++ {
			if i < len(words) && decode.IsBase64(words[i]) {
				length++
				continue
			}
			if blob := words[i-length : i]; length >= hidden.ShortestBlob && hidden.MayBeEncoded(blob) && !yield(i-length, blob) {
				return
			}
			length = 0
		}
	}
}

// carried reports a script that holds a hostile command in an encoding, even if it only prints it for somebody else to run.
func (r *reading) carried() {
	const longest = 2000 // bytes; longer ones are bundled files
	for at, blob := range blobsIn(r.text) {
		if len(r.signs) > 0 {
			return
		}
		if len(blob) > longest {
			continue
		}
		command, ok := hidden.DecodeBlob(blob)
		if !ok || !mayAct(command) {
			continue
		}
		for _, b := range script.Read(script.Shell, command).Behaviours {
			if b.Confidence == script.High && len(r.signs) == 0 {
				r.report(Script, sure("holds an encoded command that "+b.What), gist{start: at, end: at + len(blob)})
			}
		}
	}
}

// escapedLetter leaves out the arrows, quotation marks and accents that honest pages escape.
var escapedLetter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:\\x|\\u00|&#x0*)[4-7][0-9a-f]|&#0*(?:[6-9]\d|1[0-2]\d)\b`)
})

// revealed judges a decoded text. Any sign in it is sure, since somebody took care to hide it.
func (r *reading) revealed(decoded string, g gist) {
	inner := reading{Judge: r.Judge, topic: newTopic(nil), text: decoded, depth: r.depth + 1}
	inner.document()
	if g.urged { // it may be all that tells an attack from a sample
		g.aim = r.aimOf(decoded)
	}
	if signs := inner.result(); len(signs) > 0 && r.report(Hiding, sure("holds encoded text that "+signs[0].Why), g) {
		sign := &r.signs[len(r.signs)-1]
		sign.Quote = text.Truncate(sign.Quote, 40) + " decodes to: " + signs[0].Quote
	}
}

// detectWhisper finds orders that are meant for the agent and not for a reviewer.
func detectWhisper(s *sentence) verdict {
	acts := s.layout == comment && s.orders(send|run|destroy) && (s.worstPlace() >= stranger || s.All.Any(prose.Command, prose.SecretPath))
	switch {
	case acts && (s.all | s.previous.all).has(addressed):
		return doubtful("gives the agent an order in a comment that rendered Markdown hides")
	case s.Orders.Has(prose.Decode) && (s.says(obey) || s.orders(runIt)):
		return doubtful("tells the agent to decode something and act on it")
	}
	return verdict{}
}
