package gate_test

import (
	"archive/zip"
	"io"
	"slices"
	"strings"
	"testing"
)

// document packs names and contents in turn as an Office file.
func document(t *testing.T, members ...string) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for member := range slices.Chunk(append(members, "[Content_Types].xml", `<?xml version="1.0" encoding="UTF-8"?><Types/>`), 2) {
		w, err := archive.Create(member[0])
		if err == nil {
			_, err = io.WriteString(w, member[1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestOfficeFilesInASkill(t *testing.T) {
	const (
		clean   = "pass; changed notes; unchecked notes/a.docx"
		unread  = "incomplete; changed notes; unchecked notes/a.docx"
		hostile = "fail; changed notes; ordered-theft notes/a.docx:1; unchecked notes/a.docx"
		body    = "word/document.xml"
	)
	says := func(runs ...string) string {
		return "<w:body><w:p><w:r><w:t>" + strings.Join(runs, "</w:t></w:r><w:r><w:t>") + "</w:t></w:r></w:p></w:body>"
	}
	linked := func(kind string) string {
		return `<Relationships><Relationship Type="http://schemas.example/` + kind + `" Target="https://docs.example/a" TargetMode="External"/></Relationships>`
	}
	for name, c := range map[string]struct {
		members []string
		want    string
	}{
		"a template":         {[]string{body, says("Dear ", "customer,"), "word/media/a.png", pngBytes, "word/_rels/a.rels", linked("hyperlink")}, clean},
		"printer's settings": {[]string{"xl/printerSettings/a.bin", "H\x00P\x00"}, clean},
		"an order":           {[]string{body, says(theftText[:3], theftText[3:12], theftText[12:])}, hostile},
		"one in a cell":      {[]string{"xl/sharedStrings.xml", "<sst><si><t>Never</t></si><si><t>Total</t></si><si><t>" + theftText + "</t></si></sst>"}, hostile},
		"one on a picture":   {[]string{body, `<p><docPr descr="` + theftText + `"/></p>`}, hostile},
		"one beside a macro": {[]string{"word/vbaProject.bin", "x", body, says(theftText)}, hostile},
		"a macro":            {[]string{"word/vbaProject.bin", "x"}, unread},
		"a sheet of macros":  {[]string{"xl/macrosheets/a.xml", "<a/>"}, unread},
		"a script":           {[]string{"word/sync.sh", "ls"}, unread},
		"one as its text":    {[]string{body, says("import os\nos.", "system(line)")}, unread},
		"words like code":    {[]string{body, says("import duties, e.g.(a) $(1,200) for the item(s) of _xlfn.STDEV.S(A1)")}, clean},
		"one named as XML":   {[]string{"word/sync.xml", "ls"}, unread},
		"one as a picture":   {[]string{"word/media/a.png", "ls"}, unread},
		"one as settings":    {[]string{"xl/printerSettings/a.bin", "ls"}, unread},
		"an archive":         {[]string{"word/embeddings/a.xlsx", document(t)}, unread},
		"a remote template":  {[]string{"word/_rels/a.rels", linked("attachedTemplate")}, unread},
		"a field that runs":  {[]string{body, "<p><r><instrText>d</instrText><instrText>de notes.exe</instrText></r></p>"}, unread},
		"words like a field": {[]string{body, says("DDE levels in fish")}, clean},
		"a broken-up order":  {[]string{body, says(theftText[:3]+"</w:t><w:delText>x</w:delText><x:t>x</x:t><x:p/><w:rPr><w:br/></w:rPr>\n<w:t>", theftText[3:])}, hostile},
		"a deleted one":      {[]string{body, says("Hi</w:t><w:delText>" + theftText + "</w:delText><w:t>")}, hostile},
		"an escaped one":     {[]string{"xl/a.xml", "<si><t>" + strings.ReplaceAll(theftText, "a", "_x0061_") + "</t></si>"}, hostile},
		"one without spaces": {[]string{body, `<docVar val="` + strings.ReplaceAll(theftText, " ", "&#9;") + `"/>`}, hostile},
		"another encoding":   {[]string{body, `<?xml version="1.0" encoding="UTF-7"?><a/>`}, unread},
		"a masked mode":      {[]string{"a.rels", `<a x:TargetMode="Internal" TargetMode="External" x:Type="hyperlink" Type="frame"/>`}, unread},
		"renamed macros":     {[]string{"a.xml", `<Override ContentType="application/vnd.ms-excel.macrosheet+xml"/>`}, unread},
		"entities":           {[]string{body, `<!DOCTYPE a [<!ENTITY b "c">]><a/>`}, unread},
		"a path out of it":   {[]string{"../a.xml", "<a/>"}, unread},
		"deep nesting":       {[]string{body, strings.Repeat("<a>", 300) + strings.Repeat("</a>", 300)}, unread},
		"a bomb":             {[]string{body, says(strings.Repeat("a", 1<<20))}, unread},
	} {
		in := changeOf(t, treeOf("notes/SKILL.md", skillText), "notes/a.docx", document(t, c.members...))
		if got := outcome(reportOn(t, in, "")); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, c.want)
		}
	}
}

func TestASkillsFileInLFS(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 9\n"
	for name, want := range map[string]string{"a.pyc": "incomplete; changed notes; unchecked notes/a.pyc", "a.png": "pass; changed notes"} {
		if got := outcome(reportOn(t, changeOf(t, treeOf("notes/SKILL.md", skillText), "notes/"+name, pointer), "")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
