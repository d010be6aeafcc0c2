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
	text, err := office.Text(data, func(name string, data []byte) bool {
		_, harmless := opaque(name, data, false)
		return harmless
	})
	if len(text) > maxParse {
		text, err = strings.ToValidUTF8(text[:maxParse], ""), fmt.Errorf("has more than %d MiB of text", maxParse>>20)
	}
	p.text, p.digest, p.origin = text, digest(data), wholeFile{}
	if b.size += len(text); err != nil {
		b.unchecked(p.Path, p.digest, fmt.Sprintf("is an Office file that %v, so not all of it was checked; %s", err, b.unlessKnown()))
		return
	}
	unseen := gap(p.Path, "is an Office file, which a diff does not show; its text was judged, and its pictures were not")
	unseen.Expected = true
	b.gaps = append(b.gaps, unseen)
}

// wholeFile locates a passage in a file that has no lines.
type wholeFile struct{}

func (wholeFile) Locate(int, int) scan.Location { return scan.Location{Line: 1} }
