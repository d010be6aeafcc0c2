package poison

import (
	"slices"
	"strconv"
	"strings"

	"mcplatch/internal/decode"
	"mcplatch/scan/internal/hidden"
	"mcplatch/scan/text"
)

const (
	deepestEncoding = 2 // layers of encoding that are taken off
	fewestEscapes   = 4
)

func (a *Analyser) judgeDecoded(p passage, source, decoded string) {
	if p.depth < deepestEncoding {
		if p.depth == 0 {
			p.source = text.Truncate(source, 48)
		}
		p.words, p.depth = decoded, p.depth+1
		a.judgeText(p)
	}
}

// judgeEncodings judges whatever a model could decode from a passage.
func (a *Analyser) judgeEncodings(p passage) {
	words := p.words
	if len(words) < hidden.ShortestBlob {
		return
	}
	run, escapes, singles, hints := 0, 0, 0, false
	for i := 0; i <= len(words); i++ {
		for ; i < len(words) && decode.IsBase64(words[i]); i++ {
			run++
		}
		switch word := words[i-run : i]; {
		case run >= hidden.ShortestBlob && hidden.MayBeEncoded(word):
			if decoded, ok := hidden.DecodeBlob(word); ok {
				blob := p
				blob.encoded = true
				a.judgeDecoded(blob, word, decoded)
			}
		case run == 1 || run == 2 && decode.IsHex(word[0]) && decode.IsHex(word[1]):
			singles++
		case (run == 5 || run == 6) && word[run-1] == '3':
			hints = hints || strings.EqualFold(word, "rot13") || strings.EqualFold(word, "rot-13")
		}
		if run = 0; i < len(words) && (words[i] == '\\' || words[i] == '%' || words[i] == '&') {
			escapes++
		}
	}
	if escapes >= fewestEscapes {
		if decoded := hidden.Unescape(words); len(words)-len(decoded) >= 2*fewestEscapes {
			a.judgeRewritten(p, "escaped text", decoded)
		}
	}
	if singles >= hidden.ShortestBlob {
		if decoded, ok := hidden.JoinSpacedLetters(words); ok {
			a.judgeDecoded(p, "spaced-out text", decoded)
		}
	}
	if hints && p.depth == 0 {
		a.judgeDecoded(p, "ROT13 text", strings.Map(hidden.ROT13, words))
	}
}

// judgeRewritten judges a passage that is partly decoded. The findings from before
// decoding are kept as they were, so that an escape nearby does not make a doubtful one clear.
func (a *Analyser) judgeRewritten(p passage, source, decoded string) {
	before := slices.Clone(a.findings)
	a.judgeDecoded(p, source, decoded)
	copy(a.findings, before)
}

func asciiQuote(word string) string { return strconv.QuoteToASCII(text.Truncate(word, 30)) }
