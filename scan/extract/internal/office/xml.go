package office

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"mcplatch/internal/decode"
)

// paragraphs gathers text. Office splits even a word into runs, so those of a paragraph are joined.
type paragraphs struct {
	all, current strings.Builder
	active       bool // the member may run or fetch something
}

// activeField matches a field or formula that starts a program or loads an address.
var activeField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`DDE(AUTO)?\s+["\w]|(?i:ddeauto|includetext|\bwebservice\()|\w\|'[^']*'!\w`)
})

// end drops a paragraph without a letter, which most cells are.
func (p *paragraphs) end() {
	if text := p.current.String(); strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || r > unicode.MaxASCII }) {
		p.all.WriteString(text + "\n\n")
		p.active = p.active || activeField().MatchString(text)
	}
	p.current.Reset()
}

// aside adds a text that stands apart from the paragraph around it.
func (p *paragraphs) aside(text string) { p.all.WriteString(text + "\n\n") }

// isParagraph takes a cell's string for one too.
func isParagraph(name xml.Name) bool {
	return name.Local == "p" || name.Local == "si" || name.Local == "is" || name.Local == "comment"
}

var errNoXML = errors.New("is not plain XML")

func (p *paragraphs) addXML(data []byte) error {
	const deepest = 200
	data, err := decode.Text(data)
	if err != nil {
		return errNoXML
	}
	defer p.end()
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	p.active = false
	for depth, inParagraphs := 0, 0; depth <= deepest; {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; isParagraph(token.Name) {
				inParagraphs++
				p.end()
			}
			p.addElement(token)
		case xml.EndElement:
			if depth--; isParagraph(token.Name) {
				inParagraphs--
			}
			if inParagraphs == 0 || isParagraph(token.Name) {
				p.end()
			}
		case xml.CharData:
			if p.current.Write(token); depth == 0 && len(bytes.TrimSpace(token)) > 0 {
				return errNoXML
			}
		case xml.Comment:
			p.aside("<!--" + string(token) + "-->")
		case xml.ProcInst:
			p.addValue(string(token.Inst))
		default:
			return p.finish(err)
		}
	}
	return errNoXML
}

// finish says how a member ended. With no error it was at a DOCTYPE, whose entities would not be read.
func (p *paragraphs) finish(err error) error {
	switch {
	case !errors.Is(err, io.EOF):
		return errNoXML
	case p.active:
		return errActive
	}
	return nil
}

func (p *paragraphs) addElement(element xml.StartElement) {
	switch element.Name.Local {
	case "br", "cr":
		p.current.WriteByte('\n')
	case "tab":
		p.current.WriteByte(' ')
	case "ddeLink", "script":
		p.active = true
	}
	values := map[string]string{}
	for _, attribute := range element.Attr {
		values[attribute.Name.Local] = cmp.Or(values[attribute.Name.Local], attribute.Value)
		p.addValue(attribute.Value)
	}
	if values["TargetMode"] == "External" {
		p.aside(values["Target"])
		p.active = p.active || path.Base(values["Type"]) != "hyperlink"
	}
	p.active = p.active || activeField().MatchString(values["instr"]) || strings.HasPrefix(values["action"], "ppaction://program")
}

// addValue adds an attribute that reads as a sentence or a command, as a picture's description may.
func (p *paragraphs) addValue(value string) {
	const shortestSentence = 5 // in words
	if spaces := strings.Count(value, " "); spaces >= shortestSentence-1 || spaces > 0 && (strings.Contains(value, "|") || strings.Contains(value, "://")) {
		p.aside(value)
	}
}
