package decode

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// IsBase64 reports whether c is a digit of either base64 alphabet.
func IsBase64(c byte) bool { return base64Digits[c] }

var base64Digits = func() (digits [256]bool) {
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_" {
		digits[c] = true
	}
	return digits
}()

// IsHex reports whether c is a hexadecimal digit, in either case.
func IsHex(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 6 }

// Base64 decodes the standard and the URL alphabet, with or without padding
// and line breaks. It returns the bytes before the first fault, and whether
// there was no fault.
func Base64(text string) (data []byte, whole bool) {
	digits := make([]byte, 0, len(text))
	end := 0
	for ; end < len(text) && (IsBase64(text[end]) || text[end] == '\r' || text[end] == '\n'); end++ {
		switch c := text[end]; c {
		case '-':
			digits = append(digits, '+')
		case '_':
			digits = append(digits, '/')
		default:
			digits = append(digits, c)
		}
	}
	data, err := base64.RawStdEncoding.AppendDecode(nil, digits)
	return data, err == nil && strings.Trim(text[end:], "=\r\n") == ""
}

// Hex decodes pairs of hexadecimal digits. It returns the bytes before the
// first fault, and whether there was no fault.
func Hex(text string) (data []byte, whole bool) {
	data, err := hex.DecodeString(text)
	return data, err == nil
}

// Percent decodes %41 and the like. It keeps a stray percent sign, where net/url gives up.
func Percent(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	data := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) && IsHex(text[i+1]) && IsHex(text[i+2]) {
			data, _ = hex.AppendDecode(data, []byte(text[i+1:i+3])) // both are digits
			i += 2
		} else {
			data = append(data, text[i])
		}
	}
	return string(data)
}
