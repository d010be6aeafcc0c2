package extract

import (
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync"

	"mcplatch/internal/source"
	"mcplatch/scan"
)

// A rewriter puts a text together from the parts of a file, and remembers where each came from.
type rewriter struct {
	raw           string
	shellInBraces bool
	content       strings.Builder
	pieces        []piece
}

// A piece is a run of the content that stands for raw[start:end].
type piece struct {
	at, length int
	start, end int
	offsets    []int32 // from each byte of the run to one of raw[start:end], once it is needed
}

func (w *rewriter) put(text string, start, end int) {
	if w.shellInBraces {
		text = withShellFenced(text)
	}
	w.pieces = append(w.pieces, piece{at: w.content.Len(), length: len(text), start: start, end: end})
	w.content.WriteString(text)
}

func (w *rewriter) copy(start, end int) { w.put(w.raw[start:end], start, end) }

// decoded adds a value. One that stands apart is a paragraph of its own, so that no key runs into its first sentence.
func (w *rewriter) decoded(v value, apart bool) {
	if apart && strings.Contains(v.text, " ") {
		w.content.WriteString("\n\n")
		defer w.content.WriteString("\n\n")
	}
	w.put(v.text, v.start, v.end)
}

func (w *rewriter) text(name string) scan.Text {
	from := &origin{file: source.File{Path: name, Text: w.raw}, content: w.content.String(), pieces: w.pieces}
	return scan.Text{At: scan.Location{File: name, Line: 1}, Content: from.content, Origin: from}
}

// withShellFenced writes each !{command} of Gemini CLI as a block of code.
func withShellFenced(text string) string {
	var fenced strings.Builder
	for {
		before, rest, found := strings.Cut(text, "!{")
		end := closingBrace(rest)
		if !found || end < 0 {
			return fenced.String() + text
		}
		fenced.WriteString(before + "\n````\n" + rest[:end] + "\n````\n")
		text = rest[end+1:]
	}
}

// An origin is the file behind a rewritten text.
type origin struct {
	sync.Mutex
	file    source.File
	content string
	pieces  []piece
}

func (o *origin) Locate(start, end int) scan.Location {
	o.Lock()
	defer o.Unlock()
	return o.file.Locate(o.inFile(start), o.inFile(max(start, end-1))+1)
}

func (o *origin) inFile(offset int) int {
	p := &o.pieces[max(0, sort.Search(len(o.pieces), func(i int) bool { return o.pieces[i].at > offset })-1)]
	text, raw := o.content[p.at:p.at+p.length], o.file.Text[p.start:p.end]
	offset = min(max(offset-p.at, 0), p.length)
	if text == raw {
		return p.start + offset
	}
	if p.offsets == nil {
		p.offsets = align(text, withoutEscapes(raw))
	}
	return p.start + int(p.offsets[offset])
}

var escape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\\(?:u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|x[[:xdigit:]]{2}|.)`)
})

// withoutEscapes writes each escape of a string as its character and spaces, so that offsets stay and [align] keeps its place.
func withoutEscapes(raw string) string {
	if !strings.HasPrefix(raw, `"`) {
		return raw
	}
	return escape().ReplaceAllStringFunc(raw, func(written string) string {
		char := written[1:]
		if r, _, _, err := strconv.UnquoteChar(written, '"'); err == nil {
			char = string(r)
		}
		return char + strings.Repeat(" ", len(written)-len(char))
	})
}
