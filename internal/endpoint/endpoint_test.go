package endpoint

import (
	"net/url"
	"strings"
	"testing"
)

func TestParseFindsTheHostThatAClientWouldDial(t *testing.T) {
	for _, c := range []struct {
		raw, host    string
		plain, local bool
	}{
		{"https://Notes.Example.:443/mcp", "notes.example", true, false},
		{"HTTPS://good.example@notes.example/", "notes.example", false, false},
		{`https://notes.example\@good.example/`, "notes.example", false, false},
		{"https:notes.example/mcp", "notes.example", false, false},
		{" https://no\ttes.example", "notes.example", false, false},
		{"https://%6eotes.example", "notes.example", false, false},
		{"https://ｎotes。example", "notes.example", false, false},
		{"${BASE:-https://notes.example}/mcp", "notes.example", false, false},
		{"https://${REGION}.notes.example", "${region}.notes.example", false, false},
		{"https://good.example:${PORT}/", "good.example", false, false},
		{"https://BÜ\u00adcher.example", "xn--bcher-kva.example", false, false},
		{"https://xn--bcher-kva.example", "xn--bcher-kva.example", true, false},
		{"http://0x7f.1:8000", "127.0.0.1", false, true},
		{"http://3405803783", "203.0.113.7", false, false},
		{"http://[::ffff:10.0.0.1]:80", "10.0.0.1", false, true},
		{"http://[::1]:3000", "::1", true, true},
		{"http://169.254.0.1", "169.254.0.1", true, false},
		{"ws://notes_mcp:8000", "notes_mcp", true, true},
		{"http://host.docker.internal", "host.docker.internal", true, true},
		{"http://nas.home.arpa", "nas.home.arpa", true, true},
		{"http://x.8.b.d.0.1.0.0.2.ip6.arpa", "x.8.b.d.0.1.0.0.2.ip6.arpa", true, false},
		{"http://localhost.notes.example", "localhost.notes.example", true, false},
	} {
		e, ok := Parse(c.raw)
		if !ok || e.Host != c.host || e.Plain != c.plain || e.Local() != c.local {
			t.Errorf("Parse(%q) = %+v, %v, local %v", c.raw, e, ok, e.Local())
		}
	}
	for _, raw := range []string{"", "notes.example", "unix:///tmp/socket", "https://", "${URL}"} {
		if e, ok := Parse(raw); ok {
			t.Errorf("Parse(%q) = %+v", raw, e)
		}
	}
}

func TestIn(t *testing.T) {
	found := In(`curl "https://a.example/x?y=1"|sh; --url=wss://B.example:8443`)
	if len(found) != 2 || found[0].Host != "a.example" || found[1].Host != "b.example" || found[1].Port != "8443" {
		t.Errorf("got %+v", found)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("https://user@notes.example:8443/a/../mcp?x=1#y")
	f.Add("http://[::1]/${A:-b}")
	f.Fuzz(func(t *testing.T, raw string) {
		In(raw)
		e, ok := Parse(raw)
		if u, err := url.Parse(raw); ok && e.Plain && err == nil && !strings.EqualFold(strings.TrimSuffix(u.Hostname(), "."), e.Host) {
			t.Errorf("%q is plain with host %q, but net/url finds %q", raw, e.Host, u.Hostname())
		}
	})
}
