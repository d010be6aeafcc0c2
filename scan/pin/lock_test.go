package pin

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"mcplatch/scan"
)

func samplePins() []scan.Pin {
	digest := func(digit string) string { return "sha256:" + strings.Repeat(digit, 64) }
	return []scan.Pin{
		{Name: "notes", Identity: digest("1"), Lineage: digest("2"), Definitions: list(
			scan.Definition{Kind: scan.Instructions, Raw: []byte(`"Café notes 😀"`)},
			scan.Definition{Kind: scan.Prompt, Name: "brief", Raw: []byte(`{"name":"brief"}`)},
			scan.Definition{Kind: scan.PromptText, Name: "brief", Raw: []byte(`{"messages":[]}`)},
			scan.Definition{Kind: scan.Template, Name: "note", Raw: []byte(`{"name":"note","uriTemplate":"note:{id}"}`)},
			tool("find", `{"inputSchema":{"maximum":9007199254740993,"minimum":1.0},"name":"find","description":"Finds <notes>."}`),
			tool("odd", "{\"name\":\"odd\",\"title\":\"b\",\"title\":\"a\",\"description\":\"\\ud800 \u200b\u202e\U000e0041\u3164\\u001b\"}"),
		)},
		{Name: "wiki", Identity: digest("3"), IdentityOnly: true},
	}
}

// versionOne returns a file as the first release wrote it. It is never regenerated.
func versionOne(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/version1.lock.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func marshal(t testing.TB, pins ...scan.Pin) []byte {
	t.Helper()
	data, err := (&Lock{Pins: pins}).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func roundTrip(t testing.TB, pin scan.Pin) scan.Pin {
	t.Helper()
	lock, err := Parse(marshal(t, pin))
	if err != nil {
		t.Fatal(err)
	}
	return lock.Pins[0]
}

func TestVersionOneOpensHoweverItWasSaved(t *testing.T) {
	file := versionOne(t)
	for name, variant := range map[string]string{
		"as written":  file,
		"BOM, CRLF":   "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"),
		"reformatted": strings.NewReplacer("\n", "", "  ", "", "1.0", "1", "é", `\u00e9`).Replace(file),
		"commented":   "// \"approved\" /*\n" + strings.Replace(file, `"version": 1,`, `"version": /* one */ 1,`, 1),
	} {
		lock, err := Parse([]byte(variant))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, want := range samplePins() {
			got := lock.Find(want.Identity)
			if got == nil || got.Name != want.Name || got.Lineage != want.Lineage || got.IdentityOnly != want.IdentityOnly ||
				len(Diff(want.Definitions, got.Definitions)) > 0 {
				t.Errorf("%s: got %+v", name, got)
			}
		}
	}
}

func TestOutputDoesNotDependOnOrder(t *testing.T) {
	want, err := os.ReadFile("testdata/version2.lock.json")
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		pins := samplePins()
		definitions := append(pins[0].Definitions, pins[0].Definitions[0], scan.Definition{Kind: scan.CallResult, Raw: []byte("1")})
		random.Shuffle(len(definitions), func(i, j int) { definitions[i], definitions[j] = definitions[j], definitions[i] })
		pins[0].Definitions = definitions
		slices.Reverse(pins)
		if got := string(marshal(t, pins...)); got != string(want) {
			t.Fatalf("got:\n%s", got)
		}
	}
}

func TestAnEditChangesOnlyItsOwnLine(t *testing.T) {
	const before = `{"name":"find","description":"Finds notes.","inputSchema":{"type":"object","properties":{` +
		`"limit":{"type":"integer","maximum":10},"query":{"type":"string"}}}}`
	lines := func(definition string) []string {
		return strings.Split(string(marshal(t, scan.Pin{Name: "notes", Identity: "i", Definitions: list(tool("find", definition))})), "\n")
	}
	for edit, want := range map[[2]string]string{
		{"Finds", "Lists"}: `"description": "Lists notes.",`,
		{"10", "99"}:       `"limit": {"maximum": 99, "type": "integer"},`,
	} {
		changed := slices.DeleteFunc(lines(strings.Replace(before, edit[0], edit[1], 1)), func(line string) bool {
			return slices.Contains(lines(before), line) || strings.Contains(line, `"digest"`)
		})
		if len(changed) != 1 || strings.TrimSpace(changed[0]) != want {
			t.Errorf("changed lines: %q, want only %q", changed, want)
		}
	}
}

func TestBrokenFilesAreExplained(t *testing.T) {
	file := versionOne(t)
	edit := func(old, replacement string) string { return strings.Replace(file, old, replacement, 1) }
	for _, c := range [][2]string{
		{"", "the file is empty"},
		{file[:200], "unexpected end"},
		{"[]", `"version" is missing`},
		{edit("  \"servers\"", "<<<<<<< HEAD\n  \"servers\""), "line 3: the file has an unresolved merge conflict"},
		{edit(`"version": 1`, `"version": 3, "more": 1`), "upgrade mcplatch"},
		{edit(`"version": 1`, `"version": "1"`), "must be a number"},
		{edit("Finds", "Takes"), `line 8: the digest of "notes" does not match`},
		{edit("9007199254740993", "9007199254740992"), "does not match"},
		{edit("sha256:3", "sha256:4"), `the digest of "wiki" does not match`},
		{edit(`"name": "wiki"`, `"name": "wiki", "Identity": "x"`), `unknown key "Identity"`},
		{edit(`"name": "wiki"`, `"name": "wiki", "identity": "x"`), "written twice"},
		{edit(`"name": "notes"`, `"name": "notes", "identityOnly": true`), "yet has definitions"},
		{edit(`"name": "notes"`, `"name": "notes", "signedIn": true`), "does not match"},
		{edit(`"kind": "tool"`, `"kind": "resource"`), "not a kind of definition"},
		{strings.Repeat("[", 1000) + strings.Repeat("]", 1000), "nested too deeply"},
		{strings.Repeat(" ", MaxSize+1), "larger than 32 MiB"},
	} {
		if _, err := Parse([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("want %q, got %v", c[1], err)
		}
	}
}

func TestSchemaDescribesTheFile(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../docs/schemas/lock.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	file := string(marshal(t, samplePins()...))
	for text, valid := range map[string]bool{
		file: true, string(marshal(t)): true, strings.Replace(file, `"lineage"`, `"command"`, 1): false,
	} {
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(document); (err == nil) != valid {
			t.Errorf("want valid = %v, got %v", valid, err)
		}
	}
}

func FuzzDefinitionSurvivesTheLock(f *testing.F) {
	for _, d := range samplePins()[0].Definitions {
		f.Add(d.Name, []byte(d.Raw))
	}
	f.Add("\xed\xa0\x80", []byte(`{"a":"run 9f3c51d2 at 2026-08-01T10:00:00Z","b":[-0.10e+2,null,"//"]}`))
	f.Add("deep", []byte(strings.Repeat("[", maxDepth)+strings.Repeat("]", maxDepth)))
	f.Fuzz(func(t *testing.T, name string, raw []byte) {
		pin := scan.Pin{Name: name, Identity: "i", Definitions: list(tool(name, string(raw)))}
		loaded := roundTrip(t, pin)
		if differences := Diff(pin.Definitions, loaded.Definitions); len(differences) > 0 {
			t.Errorf("drift: %s", summary(differences))
		}
		if data := marshal(t, pin); !json.Valid(data) || !utf8.Valid(data) || !bytes.Equal(data, marshal(t, loaded)) {
			t.Errorf("unstable or invalid:\n%s", data)
		}
		Describe(scan.Difference{Kind: scan.Tool, Before: []byte(`{"a":[{}],"b":1}`), After: raw})
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(versionOne(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if lock, err := Parse(data); err == nil {
			if _, err := Parse(marshal(t, lock.Pins...)); err != nil {
				t.Error(err)
			}
		}
	})
}
