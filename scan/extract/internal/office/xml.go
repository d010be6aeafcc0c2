package office

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"mcplatch/internal/decode"
)

// The limits of one member.
const (
	deepest        = 200
	mostAttributes = 10_000 // of one element, which the decoder holds all at once
)

// gathered is the text of a document. Attributes and the like are kept apart, or they could break up a passage.
type gathered struct {
	paragraphs, asides strings.Builder
	seen               map[string]bool // the asides
}

// A paragraph joins its runs, since Office splits even a word into several.
// What a reader is not shown, such as a deletion, is joined apart from the rest.
type paragraph struct {
	space         string
	shown, hidden strings.Builder
}

// A part is one member while it is read.
type part struct {
	*gathered
	path   []string     // the open elements
	open   []*paragraph // one may lie within another, as in a text box
	inRun  bool         // the last tag opened the text of a run
	fields strings.Builder
	active bool // it may run or fetch something
}

var errNoXML = errors.New("is not plain XML")

func (g *gathered) addXML(data []byte) error {
	data, err := decode.Text(data)
	if err != nil || hasCrowdedTag(data) {
		return errNoXML
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = alreadyDecoded
	p := part{gathered: g}
	defer func() {
		for len(p.open) > 0 {
			p.endParagraph()
		}
	}()
	for len(p.path) <= deepest {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			p.start(token)
		case xml.EndElement:
			if p.path, p.inRun = p.path[:len(p.path)-1], false; isParagraph(token.Name) {
				p.endParagraph()
			}
		case xml.CharData:
			if p.addText(string(token)); len(p.path) == 0 && len(bytes.TrimSpace(token)) > 0 {
				return errNoXML
			}
		case xml.Comment:
			g.aside("<!--" + string(token) + "-->")
		case xml.ProcInst:
			g.addValue(string(token.Inst))
		default:
			return p.finish(err)
		}
	}
	return errNoXML
}

// alreadyDecoded refuses an encoding such as UTF-7, in which another parser would find another text.
func alreadyDecoded(charset string, text io.Reader) (io.Reader, error) {
	if !slices.Contains([]string{"utf8", "utf-16", "utf-16le", "utf-16be", "ascii", "us-ascii", "iso-8859-1", "windows-1252"}, strings.ToLower(charset)) {
		return nil, errNoXML
	}
	return text, nil
}

func hasCrowdedTag(data []byte) bool {
	for tag := range bytes.SplitSeq(data, []byte("<")) {
		if len(tag) > mostAttributes && bytes.Count(tag, []byte("=")) > mostAttributes {
			return true
		}
	}
	return false
}

// activeField matches a field or formula that starts a program or loads an address.
var activeField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^\s*dde\s|ddeauto|include(text|picture)|\bwebservice\(|\w\|'[^']*'!\w`)
})

// finish says how a member ended. With no error it was at a DOCTYPE, whose entities would not be read.
func (p *part) finish(err error) error {
	switch {
	case !errors.Is(err, io.EOF):
		return errNoXML
	case p.active || activeField().MatchString(p.fields.String()):
		return errActive
	}
	return nil
}

// isParagraph takes a cell's string for one too.
func isParagraph(name xml.Name) bool {
	return name.Local == "p" || name.Local == "si" || name.Local == "is" || name.Local == "comment"
}

// within reports whether the innermost open element has one of the names.
func (p *part) within(names ...string) bool {
	return len(p.path) > 0 && slices.Contains(names, p.path[len(p.path)-1])
}

func (p *part) start(element xml.StartElement) {
	name := element.Name
	// Office and the libraries that read for an agent pass over an element that is out of place.
	inPlace := len(p.open) > 0 && name.Space == p.open[len(p.open)-1].space && p.within("r", "p", "fld", "si", "is", "text")
	if p.inRun = inPlace && name.Local == "t"; inPlace {
		p.open[len(p.open)-1].shown.WriteString(characters[name.Local])
	}
	switch name.Local {
	case "ddeLink", "script":
		p.active = true
	case "fldChar", "f", "definedName":
		p.fields.WriteByte('\n')
	}
	if p.path = append(p.path, name.Local); isParagraph(name) {
		p.open = append(p.open, &paragraph{space: name.Space})
	}
	p.addValue(name.Local)
	p.addAttributes(element.Attr)
}

// characters are those that a paragraph writes as elements.
var characters = map[string]string{"br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}

func (p *part) addAttributes(attributes []xml.Attr) {
	external, hyperlink, loads := false, false, false
	for _, attribute := range attributes {
		p.addValue(attribute.Name.Local)
		p.addValue(attribute.Value)
		switch value := attribute.Value; attribute.Name.Local {
		case "TargetMode":
			external = external || strings.EqualFold(value, "External")
		case "Type":
			hyperlink = path.Base(value) == "hyperlink"
			loads = loads || !hyperlink
		case "ContentType": // a part may have any name
			p.active = p.active || strings.Contains(strings.ToLower(value), "macrosheet")
		case "instr":
			p.fields.WriteString("\n" + value + "\n")
		case "action":
			p.active = p.active || strings.HasPrefix(value, "ppaction://program")
		}
	}
	p.active = p.active || external && (loads || !hyperlink)
}

func (p *part) addText(text string) {
	if p.within("instrText", "f", "definedName") {
		p.fields.WriteString(text)
	}
	switch {
	case len(p.open) == 0:
		p.addParagraph(text)
	case p.inRun:
		p.open[len(p.open)-1].shown.WriteString(text)
	default:
		p.open[len(p.open)-1].hidden.WriteString(text)
	}
}

func (p *part) endParagraph() {
	last := p.open[len(p.open)-1]
	p.open = p.open[:len(p.open)-1]
	if p.addParagraph(last.shown.String()); hasLetter(last.hidden.String()) {
		p.aside(last.hidden.String())
	}
}

// addParagraph drops one without a letter, which most cells are.
func (g *gathered) addParagraph(text string) {
	if hasLetter(text) {
		g.paragraphs.WriteString(unescaped(text) + "\n\n")
	}
}

func hasLetter(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || r > unicode.MaxASCII })
}

// aside adds a text that stands apart from the paragraphs, once.
func (g *gathered) aside(text string) {
	if !g.seen[text] {
		g.seen[text] = true
		g.asides.WriteString(unescaped(text) + "\n\n")
	}
}

// addValue adds a name or an attribute, unless it is one short word such as a colour or a range of cells.
func (g *gathered) addValue(value string) {
	const longestWord, longestSymbol = 24, 4 // in bytes; a bullet is a symbol of some font's own
	isOdd := func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII || strings.ContainsRune("|;`", r) }
	if (len(value) > longestWord || len(value) > longestSymbol && strings.ContainsFunc(value, isOdd)) && hasLetter(value) {
		g.aside(value)
	}
}

var escape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[[:xdigit:]]{4}_`) })

// unescaped reads _x0041_ as A, as Office does.
func unescaped(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escape().ReplaceAllStringFunc(text, func(written string) string {
		code, _ := strconv.ParseUint(written[2:6], 16, 16) // the expression has checked it
		if r := rune(code); r >= ' ' {
			return string(r)
		}
		return " "
	})
}
