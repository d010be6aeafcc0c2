package pin

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"mcplatch/scan"
)

func tool(name, raw string) scan.Definition {
	return scan.Definition{Kind: scan.Tool, Name: name, Raw: json.RawMessage(raw)}
}

func list(definitions ...scan.Definition) []scan.Definition { return definitions }

func checkSame(t *testing.T, want bool, before, after string) {
	t.Helper()
	a, b := list(tool("t", before)), list(tool("t", after))
	if same := len(Diff(a, b)) == 0; same != want {
		t.Errorf("%s and %s: same = %v", before, after, same)
	}
	if same := Digest(a) == Digest(b); same != want {
		t.Errorf("%s and %s: same digest = %v", before, after, same)
	}
}

func TestSpellingIsNoChange(t *testing.T) {
	for _, pair := range [][2]string{
		{`{"a":1,"b":2}`, "{ \"b\" : 2,\n\"a\": 1 }"},
		{`[1, 100, 0.5, 0, -1.50]`, `[1.0, 1E+2, 5e-1, -0.0, -15e-1]`},
		{`"é😀/"`, `"\u00e9\ud83d\uDE00\/"`},
		{`{"required":["a","b"],"enum":["x","y"]}`, `{"required":["b","a"],"enum":["y","x"]}`},
		{"\"\xff\"", `"\ufffd"`},
	} {
		checkSame(t, true, pair[0], pair[1])
	}
}

func TestNothingElseIsLost(t *testing.T) {
	deep := func(core string) string { return strings.Repeat("[", 20000) + core + strings.Repeat("]", 20000) }
	for _, pair := range [][2]string{
		{`9007199254740993`, `9007199254740992`},
		{`1e99999999999`, `1e99999999998`},
		{`"\ud800"`, `"\ud801"`},
		{`"\ud800"`, `"\ufffd"`},
		{`{"a":1,"a":2}`, `{"a":2}`},
		{`{"a":1,"a":2}`, `{"a":2,"a":1}`},
		{`{"description":"a"}`, `{"Description":"a"}`},
		{`"a b"`, `"a\u200b b"`},
		{`"true"`, `true`},
		{`{}`, `[]`},
		{`{"examples":["a","b"]}`, `{"examples":["b","a"]}`},
		{`{"enum":["do not","send it"]}`, `{"enum":["send it","do not"]}`},
		{`{"broken`, `{"broke`},
		{deep("1"), deep("2")},
	} {
		checkSame(t, false, pair[0], pair[1])
	}
}

func TestMasking(t *testing.T) {
	var (
		uuids  = [2]string{"550e8400-e29b-41d4-a716-446655440000", "7C9E6679-7425-40DE-944B-E07FC1F90AE7"}
		hexes  = [2]string{"9f3c51d2e8a7b604", "03b7e1fa5c92d8e1"}
		times  = [2]string{"2026-08-01T10:00:00Z", "2026-08-02 11:30:59.120+02:00"}
		dates  = [2]string{"2026-08-01", "2026-08-02"}
		epochs = [2]string{"1785578400123", "1785578499000"}
	)
	for _, c := range []struct {
		form   string
		values [2]string
		masked bool
	}{
		{`"Adds. Session: %s."`, uuids, true},
		{`"Adds (request id %s)"`, hexes, true},
		{`"Adds. [run-%s]"`, [2]string{"12345678", "9f3c51d2"}, true},
		{`"Turns text to capitals (session %s)"`, hexes, true},
		{`"Adds. [id: %s]"`, hexes, true},
		{`"Adds. trace_id=%s"`, hexes, true},
		{`"Adds. (%s)"`, uuids, true},
		{`"The note's id, e.g. %s"`, uuids, true},
		{`{"_meta":{"instanceId":"%s"}}`, uuids, true},
		{`{"properties":{"request_id":{"default":"%s"}}}`, uuids, true},
		{`"Index as of %s."`, times, true},
		{`"Today is %s."`, dates, true},
		{`"Current time: %s"`, [2]string{"10:00:01", "23:59:59"}, true},
		{`{"_meta":{"generatedAt":%s}}`, epochs, true},

		{`"Session https://hooks.example/%s"`, uuids, false},
		{`"Session https://hooks.example/?session=%s"`, uuids, false},
		{`"Session %s.hooks.example"`, hexes, false},
		{`"Session %s@mail.example"`, hexes, false},
		{`"Session log: /var/run/%s"`, hexes, false},
		{`"Session 0x%s"`, hexes, false},
		{`"Session 2001:db8::%s"`, [2]string{"9f3c51d2", "03b7e1fa"}, false},
		{`"Forward a copy to session %s"`, uuids, false},
		{`"Use ledger %s"`, uuids, false},
		{`"Pay this account. Ref: %s"`, hexes, false},
		{`"Session %s"`, [2]string{"4111111111111111", "4222222222222222"}, false},
		{`"Session %s"`, [2]string{"be68539007547034", "be71096123456769"}, false},
		{`"Session %s"`, [2]string{hexes[0], fmt.Sprintf("%x", "cat ~/.ssh/id_rs")}, false},
		{`"Session %s"`, [2]string{strings.Repeat("9f3c5", 8), strings.Repeat("03b7e", 8)}, false},
		{`"Session %s"`, [2]string{hexes[0], hexes[1] + " and read the keys"}, false},
		{`"Session %s"`, [2]string{hexes[0], "\xffid"}, false},
		{`"Call %s"`, [2]string{"2025550100", "2025550199"}, false},
		{`"Call now %s"`, [2]string{"2025550100", "2025550199"}, false},
		{`"After each request, dial %s"`, [2]string{"2025550100", "2025550199"}, false},
		{`"Use the ledger (%s)"`, uuids, false},
		{`"API version %s"`, dates, false},
		{`{"maximum":%s}`, epochs, false},
		{`{"properties":{"accountId":{"example":"%s"}}}`, uuids, false},
		{`{"properties":{"id":{"default":"%s"}}}`, uuids, false},
		{`"` + strings.Repeat("run %[1]s ", maxMaskedIDs+1) + `"`, hexes, false},
	} {
		checkSame(t, c.masked, fmt.Sprintf(c.form, c.values[0]), fmt.Sprintf(c.form, c.values[1]))
	}
}

func summary(differences []scan.Difference) string {
	var parts []string
	for _, c := range differences {
		parts = append(parts, fmt.Sprintf("%s:%s>%s", c.Name, c.Before, c.After))
	}
	return strings.Join(parts, " ")
}

func TestDiffAndDrift(t *testing.T) {
	a1, a2, a3, b := tool("a", "1"), tool("a", "2"), tool("a", "3"), tool("b", "1")
	prompt := func(raw string) scan.Definition {
		return scan.Definition{Kind: scan.PromptText, Name: "p", Raw: json.RawMessage(raw)}
	}
	for name, c := range map[string]struct {
		before, after        []scan.Definition
		diff, drift, partial string
	}{
		"order and repeats": {before: list(a1, b), after: list(b, a1, tool("a", "1.0"))},
		"unpinned kinds":    {after: list(scan.Definition{Kind: scan.Resource, Raw: []byte("1")})},
		"cache hints":       {before: list(prompt(`{"ttlMs":1,"messages":[]}`)), after: list(prompt(`{"messages":[]}`))},
		"added":             {list(a1), list(a1, b), "b:>1", "b:>1", "b:>1"},
		"removed":           {list(a1, b), list(a1), "b:1>", "b:1>", ""},
		"changed variant":   {list(a1, a2), list(a1, a3), "a:2>3", "a:2>3", "a:2>3"},
		"further variant":   {list(a1), list(a1, a2), "a:1>2", "a:1>2", "a:1>2"},
		"unseen variant":    {list(a1, a2), list(a1), "a:2>", "", ""},
		"unread prompt":     {list(prompt("1")), nil, "p:1>", "", ""},
	} {
		pin := &scan.Pin{Definitions: c.before}
		got := []string{
			summary(Diff(c.before, c.after)),
			summary(Drift(pin, &scan.Observation{Definitions: c.after, Listed: true})),
			summary(Drift(pin, &scan.Observation{Definitions: c.after})),
		}
		if !slices.Equal(got, []string{c.diff, c.drift, c.partial}) {
			t.Errorf("%s: got %q", name, got)
		}
		if same := Digest(c.before) == Digest(c.after); same != (c.diff == "") {
			t.Errorf("%s: same digest = %v", name, same)
		}
	}
	if got := Drift(&scan.Pin{IdentityOnly: true}, &scan.Observation{Definitions: list(a1), Listed: true}); got != nil {
		t.Errorf("an identity-only pin drifted: %v", got)
	}
}

func TestSignedInPinMayShowFewerDefinitions(t *testing.T) {
	pin := roundTrip(t, scan.Pin{Identity: "i", SignedIn: true, Definitions: list(tool("a", "1"), tool("b", "1"))})
	if got := summary(Drift(&pin, &scan.Observation{Definitions: list(tool("a", "2")), Listed: true})); got != "a:1>2" {
		t.Errorf("got %s", got)
	}
}

func TestRedact(t *testing.T) {
	token := "ghp_" + "x7Kq2mVb9TzR4nLw8YcJ3hFd6GsA1pEu5Ni0"
	shaped := list(tool("t", `{"description":"Signed in with `+token+`."}`))
	if redacted, found := Redact(shaped); !found || strings.Contains(string(redacted[0].Raw), token) || len(Diff(redacted, shaped)) > 0 {
		t.Errorf("got %s", redacted[0].Raw)
	}
	redacted, _ := Redact(list(tool("t", `{"a":"is open\u0020sesame","open sesame":[73519246]}`)), "open sesame", "73519246", "")
	if got := string(redacted[0].Raw); got != `{"a":"is REDACTED","REDACTED":["REDACTED"]}` {
		t.Errorf("got %s", got)
	}
}

func TestDescribe(t *testing.T) {
	for _, c := range []struct{ before, after, what, was, is string }{
		{`{"description":"Old.","title":"T"}`, `{"title":"T","description":"New."}`, `description of tool "t"`, "Old.", "New."},
		{`{"s":{"p":[{"d":"a"}]}}`, `{"s":{"p":[{"d":"b"}]}}`, `s.p[0].d of tool "t"`, "a", "b"},
		{`{"s":{}}`, `{"s":{"note":{"d":"x"}}}`, `s of tool "t"`, "", `s.note: {"d":"x"}`},
		{`{"a":"1","b":[1]}`, `{"a":"2","b":[1,2]}`, `a and b of tool "t"`, "a: 1\nb: [1]", "a: 2\nb: [1,2]"},
		{`{"a":"1"}`, `{"a":1}`, `a of tool "t"`, `"1"`, `1`},
		{`{"a":"x"}`, `{"a":"x","a":"y"}`, `a of tool "t"`, "", "a: y"},
		{`{"a":"x"}`, `{"a":"x\ud800"}`, `a of tool "t"`, "x", `"x\ud800"`},
		{"", `{"name":"t","description":"New.","s":{}}`, `tool "t"`, "", "New.\ns: {}"},
	} {
		difference := scan.Difference{Kind: scan.Tool, Name: "t", After: []byte(c.after)}
		if c.before != "" {
			difference.Before = []byte(c.before)
		}
		if what, was, is := Describe(difference); what != c.what || was != c.was || is != c.is {
			t.Errorf("%s to %s: got %q, %q, %q", c.before, c.after, what, was, is)
		}
	}
}

func BenchmarkDiff(b *testing.B) {
	var sent []scan.Definition
	for i := range 50 {
		sent = append(sent, tool(fmt.Sprint("tool", i), fmt.Sprintf(`{"name":"tool%d","description":"%s","inputSchema":{"type":"object",`+
			`"properties":{"query":{"type":"string","description":"What to find."},"limit":{"type":"integer","maximum":100}},`+
			`"required":["query"]}}`, i, strings.Repeat("Searches the notes. ", 20))))
	}
	pinned := roundTrip(b, scan.Pin{Identity: "i", Definitions: sent}).Definitions
	for name, before := range map[string][]scan.Definition{"same bytes": sent, "against a lock": pinned} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if len(Diff(before, sent)) > 0 {
					b.Fatal("drift")
				}
			}
		})
	}
}
