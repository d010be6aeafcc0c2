// Package office reads the text of Word, Excel and PowerPoint files, which are zip archives of XML.
package office

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The limits against bombs. An empty document unpacks to about 25 times its size, and a full one to less.
const (
	maxMembers  = 2000
	maxUnpacked = 16 << 20
	maxRatio    = 50
)

// Is reports whether a file is named, and starts, as a document without macros.
func Is(name string, data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) &&
		slices.Contains([]string{".docx", ".dotx", ".xlsx", ".xltx", ".pptx", ".potx"}, strings.ToLower(path.Ext(name)))
}

// Text returns a document's paragraphs and cells, hidden ones too. isMedia vouches for a member that is no XML.
// The error says what was left unread or may run, and the text is then that of the rest.
func Text(data []byte, isMedia func(name string, data []byte) bool) (string, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", errors.New("is damaged")
	}
	if err := withinLimits(archive, len(data)); err != nil {
		return "", err
	}
	var text paragraphs
	for _, member := range archive.File {
		if fault := text.addMember(member, isMedia); fault != nil {
			err = cmp.Or(err, fmt.Errorf("holds %.80q, which %w", member.Name, fault))
		}
	}
	if !slices.ContainsFunc(archive.File, func(member *zip.File) bool { return member.Name == "[Content_Types].xml" }) {
		err = cmp.Or(err, errors.New("is some other archive"))
	}
	if code().MatchString(text.all.String()) {
		err = cmp.Or(err, errors.New("has program code in its text"))
	}
	return text.all.String(), err
}

// code matches the marks of a script, which whoever judges the text as prose would not follow.
var code = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(#!/|import [\w.]+(, ?[\w.]+)*\s*(;|$)|from [\w.]+ import )|\b([a-z_]\w*\.[a-z_]\w+|require|eval|exec|__import__)\(|\$\([a-z]|\$env:|\bInvoke-[A-Z]`)
})

// withinLimits goes by the sizes that members declare, since reading fails past those.
func withinLimits(archive *zip.Reader, size int) error {
	if len(archive.File) > maxMembers {
		return fmt.Errorf("holds more than %d files", maxMembers)
	}
	left := uint64(min(maxUnpacked, maxRatio*int64(size)))
	for _, member := range archive.File {
		if member.UncompressedSize64 > left {
			return fmt.Errorf("unpacks to more than %d MiB, or %d times its size", maxUnpacked>>20, maxRatio)
		}
		left -= member.UncompressedSize64
	}
	return nil
}

// activeParts are in the names of the members that run or load code, some of which are XML.
var activeParts = []string{"vba", "macrosheets/", "activex/", "customui/", "webextensions/", "xl/connections"}

var errActive = errors.New("may run or fetch something when it is opened")

func (p *paragraphs) addMember(member *zip.File, isMedia func(string, []byte) bool) error {
	name := strings.ToLower(member.Name)
	data, err := unpack(member)
	switch ext := path.Ext(name); {
	case err != nil:
		return errors.New("cannot be unpacked")
	case !member.Mode().IsRegular() && !member.Mode().IsDir() || strings.Contains(name, "..") || strings.HasPrefix(name, "/"):
		return errors.New("leads out of the document")
	case len(data) == 0:
		return nil
	case slices.ContainsFunc(activeParts, func(part string) bool { return strings.Contains(name, part) }):
		return errActive
	case slices.Contains([]string{".xml", ".rels", ".vml", ".svg"}, ext):
		return p.addXML(data)
	case isMedia(name, data) || isOfficeMedia(name, data):
		return nil
	}
	return errors.New("is neither XML nor a picture")
}

func unpack(member *zip.File) ([]byte, error) {
	content, err := member.Open()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(content)
	return data, errors.Join(err, content.Close())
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
