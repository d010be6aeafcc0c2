// Package decode reads foreign text leniently: the bytes of a file as an editor
// or shell saved it, and base64, hex and percent-encoding.
package decode

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\uFEFF"

// Text returns data as UTF-8 without a byte order mark. It reads UTF-16 and
// UTF-32, with or without a mark, and takes bytes that are not UTF-8 for
// Windows-1252. Line ends are kept. The result may share memory with data.
func Text(data []byte) ([]byte, error) {
	if wide, unit := wideEncoding(data); wide != nil {
		if len(data)%unit != 0 {
			return nil, fmt.Errorf("it starts as UTF-%d but ends in the middle of a character; save it as UTF-8", unit*8)
		}
		var err error
		if data, err = wide.NewDecoder().Bytes(data); err != nil {
			return nil, fmt.Errorf("it is not valid UTF-%d (%w); save it as UTF-8", unit*8, err)
		}
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("it holds NUL bytes, so it is not text; save it as UTF-8")
	}
	data = bytes.TrimLeft(data, byteOrderMark)
	if !utf8.Valid(data) {
		data = fromWindows1252(data)
	}
	return data, nil
}

// wideEncoding recognises a byte order mark, or the zero bytes that ASCII has
// in a wide encoding. unit is the size of a code unit in bytes.
func wideEncoding(data []byte) (wide encoding.Encoding, unit int) {
	var zeros [4]byte
	for i := 0; i < len(zeros) && len(data) > 1; i++ {
		zeros[i] = 'x'
		if data[i%len(data)] == 0 {
			zeros[i] = '0'
		}
	}
	switch shape := string(zeros[:]); {
	case shape == "x000", bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), 4
	case shape == "000x", bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), 4
	case shape == "x0x0", bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), 2
	case shape == "0x0x", bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), 2
	}
	return nil, 1
}

// fromWindows1252 converts only the bytes that are not UTF-8, so that a file
// edited in both encodings keeps all its characters.
func fromWindows1252(data []byte) []byte {
	text := make([]byte, 0, len(data)+len(data)/8)
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		text = utf8.AppendRune(text, r)
		data = data[size:]
	}
	return text
}
