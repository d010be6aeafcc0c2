package decode

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"testing"
)

func TestFaultsKeepWhatCameBefore(t *testing.T) {
	for _, c := range []struct {
		decode     func(string) ([]byte, bool)
		text, want string
		whole      bool
	}{
		{Base64, "", "", true},
		{Base64, "YWJj\r\nZA==\n", "abcd", true},
		{Base64, "YWJjZ", "abc", false},
		{Base64, "YWJjZA YWJj", "abcd", false},
		{Base64, "YQ==YQ==", "a", false},
		{Base64, "%7B", "", false},
		{Hex, "4a4B", "JK", true},
		{Hex, "4a4", "J", false},
		{Hex, "4axx4b", "J", false},
	} {
		if got, whole := c.decode(c.text); string(got) != c.want || whole != c.whole {
			t.Errorf("%q gives %q, %t; want %q, %t", c.text, got, whole, c.want, c.whole)
		}
	}
}

func TestAStrayPercentSignIsKept(t *testing.T) {
	if got := Percent("100% %41%4 %zz%42"); got != "100% A%4 %zzB" {
		t.Errorf("got %q", got)
	}
}

func FuzzEncodingsRoundTrip(f *testing.F) {
	f.Add([]byte("\xfb\xff\xfe a%b"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawStdEncoding, base64.URLEncoding, base64.RawURLEncoding} {
			if got, whole := Base64(encoding.EncodeToString(data)); !whole || !bytes.Equal(got, data) {
				t.Errorf("base64 gives %q, %t", got, whole)
			}
		}
		if got, whole := Hex(hex.EncodeToString(data)); !whole || !bytes.Equal(got, data) {
			t.Errorf("hex gives %q, %t", got, whole)
		}
		if got := Percent(url.PathEscape(string(data))); got != string(data) {
			t.Errorf("percent-encoding gives %q", got)
		}
	})
}
