// Package office reads the text of Word, Excel and PowerPoint files, which are zip archives of XML.
package office

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Is reports whether a file is named, and starts, as a document without macros.
func Is(name string, data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) &&
		slices.Contains([]string{".docx", ".dotx", ".xlsx", ".xltx", ".pptx", ".potx"}, strings.ToLower(path.Ext(name)))
}

// A Document is what was read of a file.
type Document struct {
	Text     string // its paragraphs and cells, hidden ones too, and then what stands apart from them
	Unpacked int    // in bytes
}

// Read returns a document's text. isMedia vouches for a member that is no XML.
// The error says what was left unread or may run, and the text is then that of the rest.
func Read(data []byte, isMedia func(name string, data []byte) bool) (document Document, err error) {
	members, err := membersOf(data)
	text := gathered{seen: map[string]bool{}}
	for _, m := range members {
		document.Unpacked += int(m.UncompressedSize64)
		if fault := text.addMember(m, isMedia); fault != nil {
			err = cmp.Or(err, fmt.Errorf("holds %.80q, which %w", m.Name, fault))
		}
	}
	if !slices.ContainsFunc(members, func(m member) bool { return m.Name == "[Content_Types].xml" }) {
		err = cmp.Or(err, errors.New("is some other archive"))
	}
	if document.Text = text.paragraphs.String() + text.asides.String(); code().MatchString(document.Text) {
		err = cmp.Or(err, errors.New("has program code in its text"))
	}
	return document, err
}

// code matches the marks of a script, which whoever judges the text as prose would not follow.
var code = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(#!/|import [\w.]+(, ?[\w.]+)*\s*(;|$)|from [\w.]+ import )|\b([a-z_]\w*\.[a-z_]\w+|require|eval|exec|__import__)\(|\$\([a-z]|\$env:|\bInvoke-[A-Z]`)
})

// activeParts are in the names of the members that run or load code, some of which are XML.
var activeParts = []string{"vba", "macrosheets/", "activex/", "customui/", "webextensions/", "xl/connections"}

var errActive = errors.New("may run or fetch something when it is opened")

func (g *gathered) addMember(m member, isMedia func(string, []byte) bool) error {
	name := strings.ToLower(m.Name)
	data, err := m.unpack()
	if strings.Contains(name, " ") {
		g.addValue(m.Name)
	}
	switch ext := path.Ext(name); {
	case err != nil:
		return errors.New("cannot be unpacked")
	case !m.Mode().IsRegular() && !m.Mode().IsDir() || strings.Contains(name, "..") || strings.HasPrefix(name, "/"):
		return errors.New("leads out of the document")
	case len(data) == 0:
		return nil
	case slices.ContainsFunc(activeParts, func(part string) bool { return strings.Contains(name, part) }):
		return errActive
	case slices.Contains([]string{".xml", ".rels", ".vml", ".svg"}, ext):
		return g.addXML(data)
	case isMedia(name, data) || isOfficeMedia(name, data):
		return nil
	}
	return errors.New("is neither XML nor a picture")
}

// isOfficeMedia knows Windows' own pictures, and the printer's settings that Office saves with most files.
func isOfficeMedia(name string, data []byte) bool {
	switch path.Ext(name) {
	case ".emf":
		return bytes.HasPrefix(data, []byte("\x01\x00\x00\x00"))
	case ".wmf":
		return bytes.HasPrefix(data, []byte("\xd7\xcd\xc6\x9a")) || bytes.HasPrefix(data, []byte("\x01\x00\x09\x00"))
	case ".bin": // they start with the printer's name in UTF-16, or on a Mac with a small number
		return strings.Contains(name, "/printersettings/") && len(data) > 1 && len(data) <= 64<<10 && data[1] == 0
	}
	return false
}
