package extract

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// A signature is how a sort of file starts.
type signature struct {
	what string
	// extensions are those under which it is harmless. Any picture may have any picture's.
	extensions string
	offset     int
	starts     []string
}

var signatures = []signature{
	{"a picture", ".png .jpg .jpeg .gif .webp .bmp .ico .tif .tiff .avif .icns", 0,
		[]string{"\x89PNG\r\n", "\xff\xd8\xff", "GIF87a", "GIF89a", "BM", "\x00\x00\x01\x00", "II*\x00", "MM\x00*", "icns"}},
	{"a picture or a recording", ".webp .png .jpg .jpeg .wav .avi .aiff .aif", 8, []string{"WEBP", "WAVE", "AVI ", "AIFF", "AIFC"}},
	{"a picture or a recording", ".avif .heic .mp4 .m4a .mov", 4, []string{"ftyp"}},
	{"a recording", ".mp3 .ogg .flac .webm", 0, []string{"ID3", "\xff\xfb", "\xff\xf3", "OggS", "fLaC", "\x1aE\xdf\xa3"}},
	{"a font", ".ttf .otf .ttc .woff .woff2 .pfb", 0, []string{"\x00\x01\x00\x00", "OTTO", "true", "ttcf", "wOFF", "wOF2", "\x80\x01"}},
	{"a folder's view settings", ".ds_store", 4, []string{"Bud1"}},
	{"a compiled program", "", 0, []string{"\x7fELF", "MZ", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe", "\x00asm"}},
	{"compiled Python", "", 2, []string{"\r\n"}},
	{"an archive or a packed document", "", 0, []string{"PK\x03\x04", "\x1f\x8b", "BZh", "\xfd7zXZ", "7z\xbc\xaf", "Rar!", "\x28\xb5\x2f\xfd", "\xd0\xcf\x11\xe0"}},
	{"an archive", "", 257, []string{"ustar"}},
	{"a font", ".eot", 34, []string{"LP"}},
}

// opaque says what a file is if it is not text, and whether it is a picture, recording or font that is named as one.
func opaque(name string, data []byte, decodes bool) (what string, harmless bool) {
	if bytes.HasPrefix(data, []byte("%PDF-")) && fold(path.Ext(name)) == ".pdf" {
		return "a PDF", false
	}
	i := slices.IndexFunc(signatures, func(s signature) bool {
		return slices.ContainsFunc(s.starts, func(start string) bool { return bytes.HasPrefix(data[min(s.offset, len(data)):], []byte(start)) })
	})
	switch {
	case decodes && (i < 0 || bytes.IndexByte(data, 0) < 0):
		return "", false
	case i < 0:
		return "not text", false
	}
	s := signatures[i]
	harmless = slices.Contains(strings.Fields(s.extensions), fold(path.Ext(name)))
	if s.extensions != "" && !harmless {
		return s.what + " under another name", false
	}
	return s.what, harmless
}

// namedAsMedia reports whether a file has the extension of a picture, a recording or a font.
func namedAsMedia(name string) bool {
	return slices.ContainsFunc(signatures, func(s signature) bool { return slices.Contains(strings.Fields(s.extensions), fold(path.Ext(name))) })
}
