package words

import (
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		style      Style
		text, want string
	}{
		{Letters, "getHTTPStatus_v2", "get http status v"},
		{Letters, "listURLs, then: décrireÉtat.", "list urls then décrire état"},
		{Letters, " 12 \xff", ""},
		{JoinedAcronyms, "getHTTPStatus_v2", "get httpstatus v"},
		{Name, "getHTTPStatus_v2", "get http status v2"},
		{Name, "__ns:a.b/c-1gn0re", "ns a b c 1gn0re"},
		{Name, "ign\u041ere", "ign\u043ere"},
		{Running, "getHTTPStatus_v2", "gethttpstatus v2"},
		{Running, "ab读取c\u200bd", "ab 读 取 c \u200b d"},
	} {
		if got := strings.Join(c.style.Split(c.text), " "); got != c.want {
			t.Errorf("style %d splits %q into %q, want %q", c.style, c.text, got, c.want)
		}
	}
}

func FuzzNoLetterIsLost(f *testing.F) {
	f.Add("aBCDef_g 读\xff1")
	letters := func(text string) string {
		return strings.Map(func(r rune) rune {
			if r >= 'a' && r <= 'z' {
				return r
			}
			return -1
		}, strings.ToLower(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for style := range Running + 1 {
			if got := strings.Join(style.Split(text), " "); letters(got) != letters(text) {
				t.Errorf("style %d splits %q into %q", style, text, got)
			}
		}
	})
}

func TestVerbsAreListedOnceAndByTheirPlainForm(t *testing.T) {
	seen := map[string]bool{}
	for _, group := range Verbs {
		for entry := range strings.SplitSeq(group.Entries, ",") {
			if entry = strings.TrimSpace(entry); seen[entry] {
				t.Errorf("%q is listed twice", entry)
			}
			seen[entry] = true
		}
	}
	if grave := VerbsOf(Grave); !grave["delete"] || !grave["sell"] || grave["sells"] || grave["read"] {
		t.Errorf("the grave verbs are %v", grave)
	}
}
