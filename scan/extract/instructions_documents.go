package extract

import (
	"fmt"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract/internal/office"
)

// loadDocument has the text of a Word, Excel or PowerPoint file judged. The file is listed even
// if all of it was read, since no diff shows a reviewer what it says.
func (b *bundle) loadDocument(p *part, data []byte) {
	p.digest, p.origin = digest(data), wholeFile{}
	document, err := b.document(p.digest, data)
	text := document.Text
	if len(text) > maxParse {
		text, err = strings.ToValidUTF8(text[:maxParse], ""), fmt.Errorf("has more than %d MiB of text", maxParse>>20)
	}
	p.text = text
	if b.size += document.Unpacked; err != nil {
		b.unchecked(p.Path, p.digest, fmt.Sprintf("is an Office file that %v, so not all of it was checked; %s", err, b.unlessKnown()))
		return
	}
	unseen := gap(p.Path, "is an Office file, which a diff does not show; its text was judged, and its pictures were not")
	unseen.Expected = true
	b.gaps = append(b.gaps, unseen)
}

// document unpacks a file once, since its copies cost a change nothing, and one at a time, to bound memory.
func (s *survey) document(sum string, data []byte) (office.Document, error) {
	type result struct {
		office.Document
		err error
	}
	read := once(&s.documents, sum, func() (read result) {
		s.heavy.Lock()
		defer s.heavy.Unlock()
		read.Document, read.err = office.Read(data, func(name string, data []byte) bool {
			_, harmless := opaque(name, data, false)
			return harmless
		})
		read.Text = strings.Clone(read.Text[:min(len(read.Text), maxParse+1)])
		s.keep(len(read.Text))
		return read
	})
	return read.Document, read.err
}

// wholeFile locates a passage in a file that has no lines.
type wholeFile struct{}

func (wholeFile) Locate(int, int) scan.Location { return scan.Location{Line: 1} }
