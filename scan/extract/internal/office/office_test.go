package office

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode/utf8"
)

const sentence = "<p><r><t>Dear customer</t></r></p>"

// pack makes a document of one part. more may add to the archive.
func pack(t testing.TB, part string, more func(*zip.Writer) error) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	w, err := archive.Create("[Content_Types].xml")
	if err == nil {
		_, err = io.WriteString(w, part)
	}
	if more != nil {
		err = errors.Join(err, more(archive))
	}
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func noMedia(string, []byte) bool { return false }

func TestNoByteOfAnArchiveIsPassedOver(t *testing.T) {
	stray, plain := strings.Repeat("date; ", 10), string(pack(t, sentence, nil))
	with := func(header zip.FileHeader, packed string) string {
		return string(pack(t, sentence, func(archive *zip.Writer) error {
			header.CompressedSize64 = uint64(len(packed))
			w, err := archive.CreateRaw(&header)
			if err == nil {
				_, err = io.WriteString(w, packed)
			}
			return err
		}))
	}
	var empty strings.Builder
	if w, err := flate.NewWriter(&empty, flate.BestSpeed); err != nil || w.Close() != nil {
		t.Fatal("no empty stream")
	}
	for name, c := range map[string]struct {
		data  string
		whole bool
	}{
		"plain":                 {plain, true},
		"a folder":              {with(zip.FileHeader{Name: "word/"}, ""), true},
		"Office's padding":      {with(zip.FileHeader{Name: "a.xml", Extra: append([]byte("\x20\xa2\x00\x02"), make([]byte, 512)...)}, ""), true},
		"an empty part":         {with(zip.FileHeader{Name: "a.xml", Method: zip.Deflate}, empty.String()), true},
		"bytes after a stream":  {with(zip.FileHeader{Name: "a.xml", Method: zip.Deflate}, empty.String()+stray), false},
		"a size that is untrue": {with(zip.FileHeader{Name: "a.xml"}, stray), false},
		"an extra field":        {with(zip.FileHeader{Name: "a.xml", Extra: []byte("\x99\x99\x3c\x00" + stray)}, ""), false},
		"a part's comment":      {with(zip.FileHeader{Name: "a.xml", Comment: stray}, ""), false},
		"a comment":             {string(pack(t, sentence, func(archive *zip.Writer) error { return archive.SetComment("date") })), false},
		"bytes at the end":      {plain + "date", false},
		"an archive before it":  {string(pack(t, "date", nil)) + plain, false},
	} {
		document, err := Read([]byte(c.data), noMedia)
		if (err == nil) != c.whole || document.Text != "Dear customer\n\n" {
			t.Errorf("%s: got %q, %v", name, document.Text, err)
		}
	}
}

func TestACrowdedTagIsNotDecoded(t *testing.T) {
	var text gathered
	if err := text.addXML([]byte("<a" + strings.Repeat(` b=""`, mostAttributes+1) + "/>")); !errors.Is(err, errNoXML) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(pack(f, sentence, nil))
	f.Add([]byte(`<?a b?><p c="one _x0041_"><r><t>a</t><br/><p><instrText>DDE b</instrText></p></r><!-- d --></p>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, file := range [][]byte{data, pack(t, string(data), nil)} {
			document, _ := Read(file, noMedia)
			if document.Unpacked > maxRatio*len(file) || !utf8.ValidString(document.Text) {
				t.Errorf("%d bytes gave %d, and %q", len(file), document.Unpacked, document.Text)
			}
		}
	})
}
