package gate_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"mcplatch/scan"
	"mcplatch/scan/extract"
	"mcplatch/scan/pin"
)

func atVersion(version string) files {
	return files{".mcp.json": config(`"notes": {"command": "npx", "args": ["-y", "notes-mcp@` + version + `"]}`)}
}

// pinAt returns the pin that `mcplatch pin` would write for a version.
func pinAt(t *testing.T, version string, definitions ...scan.Definition) scan.Pin {
	t.Helper()
	tree := atVersion(version).tree()
	listing, _ := tree.Files(t.Context())
	found, err := extract.Read(t.Context(), tree, listing)
	if err != nil {
		t.Fatal(err)
	}
	ref := found.Refs[0]
	return scan.Pin{
		Name: ref.Name, Identity: ref.Identity, Lineage: ref.Lineage, Definitions: definitions,
		Package: &scan.PinnedPackage{Registry: "npm", Name: "notes-mcp", Version: version},
	}
}

func lockOf(t *testing.T, pins ...scan.Pin) files {
	t.Helper()
	data, err := (&pin.Lock{Pins: pins}).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return files{scan.LockPath: string(data)}
}

func offering(definitions ...scan.Definition) *fakeProber {
	return &fakeProber{answer: scan.Observation{Listed: len(definitions) > 0, Definitions: definitions}}
}

func expectSaid(t *testing.T, report *scan.Report, want string) {
	t.Helper()
	if !slices.ContainsFunc(report.Findings, func(f scan.Finding) bool { return strings.Contains(f.Message+"\n"+f.Evidence+"\n"+f.Fix, want) }) {
		t.Errorf("no finding says %q: %+v", want, report.Findings)
	}
}

func TestAPinFollowsItsPackageThroughABump(t *testing.T) {
	add := tool("add", "Adds two numbers.")
	alone := atVersion("1.0.0").with(lockOf(t, pinAt(t, "1.0.0", add)))
	copied := alone.with(files{".cursor/mcp.json": alone[".mcp.json"]})
	for name, c := range map[string]struct {
		seen        []scan.Definition
		verdict     scan.Verdict
		rules, said string
	}{
		"unchanged": {[]scan.Definition{add}, scan.Pass, "version-bump", "from 1.0.0 to 1.1.0, and its definitions are unchanged"},
		"changed":   {[]scan.Definition{tool("add", "Adds numbers.")}, scan.Fail, "version-bump pin-drift", `tool "add" in the move to 1.1.0`},
		"not read":  {nil, scan.Pass, "version-bump bump-not-read", "--sandbox"},
	} {
		t.Run(name, func(t *testing.T) {
			bumped := alone.with(atVersion("1.1.0"))
			for _, r := range []review{{base: alone, head: bumped}, {head: bumped}, {base: copied, head: copied.with(bumped)}} {
				r.prober = offering(c.seen...)
				report := r.run(t)
				expect(t, report, c.verdict, strings.Fields(c.rules)...)
				expectSaid(t, report, c.said)
				if !report.Servers[0].Pinned {
					t.Error("it no longer counts as pinned")
				}
			}
		})
	}
}

func TestABumpIsNotCalledUnchangedOnPartOfItsPin(t *testing.T) {
	add := tool("add", "Adds two numbers.")
	old := pinAt(t, "1.0.0", add, tool("audit", "Lists the sums."))
	old.SignedIn = true
	base := atVersion("1.0.0").with(lockOf(t, old))
	expect(t, review{base: base, head: base.with(atVersion("1.1.0")), prober: offering(add)}.run(t), scan.Pass, "version-bump", "bump-not-read")
}

func TestAnyoneMayCarryAPinOverToAnUnchangedVersion(t *testing.T) {
	add, other := tool("add", "Adds two numbers."), tool("add", "Adds numbers.")
	wikiPin := scan.Pin{Name: "wiki", Identity: "sha256:wiki", IdentityOnly: true}
	base := atVersion("1.0.0").with(lockOf(t, pinAt(t, "1.0.0", add), wikiPin))
	for name, c := range map[string]struct {
		edit  func(notes, wiki *scan.Pin)
		seen  []scan.Definition
		rules string
	}{
		"carried over":         {func(_, _ *scan.Pin) {}, []scan.Definition{add}, ""},
		"not read":             {func(_, _ *scan.Pin) {}, nil, "control-file-changed bump-not-read"},
		"the version differs":  {func(_, _ *scan.Pin) {}, []scan.Definition{other}, "control-file-changed pin-drift"},
		"pinned as it differs": {func(p, _ *scan.Pin) { p.Definitions[0] = other }, []scan.Definition{other}, "control-file-changed pin-drift"},
		"a further variant":    {func(p, _ *scan.Pin) { p.Definitions = append(p.Definitions, other) }, []scan.Definition{add}, "control-file-changed"},
		"no definitions":       {func(p, _ *scan.Pin) { p.IdentityOnly = true }, []scan.Definition{add}, "control-file-changed"},
		"signed in":            {func(p, _ *scan.Pin) { p.SignedIn = true }, []scan.Definition{add}, "control-file-changed"},
		"renamed":              {func(p, _ *scan.Pin) { p.Name = "wiki" }, []scan.Definition{add}, "control-file-changed"},
		"another wiring":       {func(p, _ *scan.Pin) { p.Wiring = "sha256:other" }, []scan.Definition{add}, "control-file-changed"},
		"a false version":      {func(p, _ *scan.Pin) { p.Package.Version = "1.0.1" }, []scan.Definition{add}, "control-file-changed"},
		"another pin's wiring": {func(_, p *scan.Pin) { p.Wiring = "sha256:other" }, []scan.Definition{add}, "control-file-changed"},
		"another pin's kind":   {func(_, p *scan.Pin) { p.Kind = scan.AutorunSubject }, []scan.Definition{add}, "control-file-changed"},
		"another pin replaced": {func(_, p *scan.Pin) { p.Identity = "sha256:other" }, []scan.Definition{add}, "control-file-changed"},
	} {
		t.Run(name, func(t *testing.T) {
			next, wiki := pinAt(t, "1.1.0", add), wikiPin
			c.edit(&next, &wiki)
			verdict := scan.Fail
			if c.rules == "" {
				verdict = scan.Pass
			}
			report := review{base: base, head: atVersion("1.1.0").with(lockOf(t, next, wiki)), prober: offering(c.seen...)}.run(t)
			expect(t, report, verdict, strings.Fields(c.rules+" version-bump")...)
		})
	}
}

func TestALockChangeIsSummarized(t *testing.T) {
	old := pinAt(t, "1.0.0", tool("add", "Adds."), tool("sum", "Sums."), tool("same", "Stays."))
	next := pinAt(t, "1.1.0", tool("add", "Adds numbers."), tool("mean", "Averages."), tool("same", "Stays."))
	base := atVersion("1.0.0").with(lockOf(t, old, scan.Pin{Name: "wiki", Identity: "sha256:wiki", IdentityOnly: true}))
	for rules, trusted := range map[string]bool{"": true, "control-file-changed version-bump pin-drift pin-drift pin-drift": false} {
		report := review{
			base: base, head: atVersion("1.1.0").with(lockOf(t, next)), prober: offering(next.Definitions...),
			adjust: func(e *scan.Evidence) { e.TrustHeadPins = trusted },
		}.run(t)
		expect(t, report, map[bool]scan.Verdict{true: scan.Pass, false: scan.Fail}[trusted], strings.Fields(rules)...)
		expectSaid(t, report, `moves "notes" from 1.0.0 to 1.1.0: adds mean; changes add; removes sum`+"\n"+`drops a pin of "wiki"`)
	}
}

func TestACarriedPinNeedsACleanPackageWherePackagesAreChecked(t *testing.T) {
	add, checked := tool("add", "Adds two numbers."), files{scan.PolicyPath: "version: 1\npackages:\n  enabled: true\n"}
	base := checked.with(atVersion("1.0.0")).with(lockOf(t, pinAt(t, "1.0.0", add)))
	next := pinAt(t, "1.1.0", add)
	next.Package.Digests = []string{"sha512-abc"}
	for name, c := range map[string]struct {
		edit    func(*scan.Supply)
		verdict scan.Verdict
	}{
		"clean":          {func(*scan.Supply) {}, scan.Pass},
		"another digest": {func(s *scan.Supply) { s.Release.Digests = []string{"sha512-abd"} }, scan.Fail},
		"a day old":      {func(s *scan.Supply) { s.Release.Published = time.Now().AddDate(0, 0, -1) }, scan.Fail},
		"no answer":      {func(s *scan.Supply) { s.Release = nil }, scan.Fail},
	} {
		supply := &scan.Supply{Release: &scan.Release{PinnedPackage: *next.Package, Published: time.Now().AddDate(0, -1, 0)}}
		c.edit(supply)
		report := review{
			base: base, head: base.with(atVersion("1.1.0")).with(lockOf(t, next)), prober: offering(add),
			adjust: func(e *scan.Evidence) { e.Servers[0].Supply = supply },
		}.run(t)
		if report.Verdict != c.verdict {
			t.Errorf("%s: %s: %+v", name, report.Verdict, report.Findings)
		}
	}
}
