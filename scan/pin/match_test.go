package pin

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcplatch/scan"
)

func TestMatch(t *testing.T) {
	pins := []scan.Pin{
		{Name: "notes", Identity: "notes-1", Lineage: "notes"},
		{Name: "wiki", Identity: "wiki-here"},
		{Name: "wiki", Identity: "wiki-there"},
		{Name: "files", Identity: "files-1", Lineage: "files"},
		{Name: "db", Identity: "db-1", Lineage: "db"},
		{Name: "db-next", Identity: "db-2", Lineage: "db"},
		{Name: "own", Identity: "own-1", Wiring: "own", Surroundings: []string{scan.NoSurroundings}},
		{Name: "format", Identity: "hook", Kind: scan.AutorunSubject},
	}
	server := func(name, identity, lineage string) scan.Subject {
		return scan.Server{Ref: scan.Ref{Name: name, Identity: identity, Lineage: lineage}}
	}
	index := NewIndex(pins, []*scan.Subject{new(server("files", "files-1", "files"))})
	for name, test := range map[string]struct {
		subject scan.Subject
		by      basis
		want    []string
	}{
		"renamed":                    {server("wiki", "notes-1", "notes"), byIdentity, []string{"notes-1"}},
		"bumped and renamed":         {server("wiki", "notes-2", "notes"), byLineage, []string{"notes-1"}},
		"its own program was edited": {scan.Server{Ref: scan.Ref{Identity: "own-2", Wiring: "own"}}, byIdentity, []string{"own-1"}},
		"other surroundings":         {scan.Server{Ref: scan.Ref{Identity: "own-1", Surroundings: []scan.Field{{Name: "registry"}}}}, byEntry, []string{"own-1"}},
		"swapped":                    {server("notes", "other", ""), byName, []string{"notes-1"}},
		"only the name is known":     {server("wiki", "", ""), byName, []string{"wiki-here", "wiki-there"}},
		"the pin's server is there":  {server("files", "other", ""), 0, nil},
		"only one copy is bumped":    {server("files", "files-2", "files"), byLineage, []string{"files-1"}},
		"two versions are pinned":    {server("db", "db-3", "db"), byLineage, []string{"db-1"}},
		"bumped from the other one":  {scan.Server{Ref: server("db", "db-3", "db").Ref, Before: &scan.Ref{Identity: "db-2"}}, byLineage, []string{"db-2"}},
		"a pin of another kind":      {server("format", "hook", ""), 0, nil},
		"nothing is known":           {server("", "", ""), 0, nil},
		"a subject that's no server": {scan.Subject{Kind: scan.AutorunSubject, Ref: scan.Ref{Identity: "hook"}}, byIdentity, []string{"hook"}},
	} {
		match := index.Match(test.subject)
		var got []string
		for _, p := range match.Pins {
			got = append(got, p.Identity)
		}
		if match.by != test.by || !slices.Equal(got, test.want) || (match.Exact() != nil) != (test.by == byIdentity) {
			t.Errorf("%s: got %v by %d, want %v by %d", name, got, match.by, test.want, test.by)
		}
	}
}

func TestALockHoldsKindSurroundingsPackageAndPlaces(t *testing.T) {
	lock := &Lock{Pins: []scan.Pin{
		{
			Name: "notes", Identity: "sha256:1", Wiring: "sha256:3", Surroundings: []string{"none"}, Places: []string{".cursor/mcp.json", ".mcp.json"}, IdentityOnly: true,
			Package: &scan.PinnedPackage{Registry: "npm", Name: "notes-mcp", Version: "1.2.3", Digests: []string{"sha512-abc"}},
		},
		{Name: "format", Kind: scan.AutorunSubject, Identity: "sha256:2", IdentityOnly: true},
	}}
	data, err := lock.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Parse(data); err != nil || !cmp.Equal(got, lock) {
		t.Fatalf("read back: %v\n%s", err, cmp.Diff(lock, got))
	}
	// Only the places are a label that a person may edit.
	for edit, valid := range map[[2]string]bool{
		{"1.2.3", "1.2.4"}: false, {"sha512-abc", "sha512-abd"}: false, {`"none"`, `""`}: false, {"sha256:3", "sha256:4"}: false,
		{"autorun", "grant"}: false, {`"kind": "autorun",`, ""}: false, {".cursor", ".roo"}: true,
	} {
		if _, err := Parse([]byte(strings.Replace(string(data), edit[0], edit[1], 1))); (err == nil) != valid {
			t.Errorf("with %s in place of %s: error %v", edit[1], edit[0], err)
		}
	}
}
