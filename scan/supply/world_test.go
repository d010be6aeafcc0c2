package supply_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"mcplatch/internal/memtree"
	"mcplatch/internal/registrytest"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/pin"
	"mcplatch/scan/supply"
)

type (
	release  = registrytest.Release
	advisory = registrytest.Advisory
	files    = map[string]string
)

// A world judges trees with every service on loopback.
type world struct {
	*registrytest.Services
	t         testing.TB
	overrides policies.Overrides
	cache     *supply.Cache
}

func newWorld(t testing.TB) *world {
	s := registrytest.Start(t)
	return &world{Services: s, t: t, overrides: policies.Overrides{Packages: true, Registries: s.Registries(), Advisories: s.OSV}}
}

// config declares a server for each command line.
func config(lines ...string) files {
	servers := map[string]any{}
	for i, line := range lines {
		words := strings.Fields(line)
		servers["s"+strings.Repeat("x", i%20)+strings.Repeat("y", i/20)] = map[string]any{"command": words[0], "args": words[1:]}
	}
	text, _ := json.MarshalIndent(map[string]any{"mcpServers": servers}, "", " ")
	return files{".mcp.json": string(text)}
}

func with(tree files, path, content string) files {
	tree = maps.Clone(tree)
	tree[path] = content
	return tree
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) client() (*supply.Client, *policies.Policy) {
	policy, _ := policies.Preset("default")
	policy = must(policy.With(w.overrides))
	return must(supply.New(policy, w.cache)), policy
}

func (w *world) run(in gate.Input) *scan.Report {
	client, policy := w.client()
	return must(gate.Run(w.t.Context(), in, gate.Options{Policy: policy, Packages: client}))
}

func (w *world) tree(head files) *scan.Report { return w.run(gate.Input{Head: memtree.Of(head)}) }

func (w *world) change(base, head files) *scan.Report {
	before, after := memtree.Of(base), memtree.Of(head)
	edits := scan.Diff(must(before.Files(w.t.Context())), must(after.Files(w.t.Context())))
	return w.run(gate.Input{Base: before, MergeBase: before, Head: after, Edits: edits})
}

func (w *world) checked(tree files) []*scan.Subject {
	client, policy := w.client()
	subjects := must(gate.Collect(w.t.Context(), gate.Input{Head: memtree.Of(tree)}, policy)).Judged()
	client.Check(w.t.Context(), subjects)
	return subjects
}

// pinned adds a lock file with what the registries say today.
func (w *world) pinned(tree files) files {
	var lock pin.Lock
	for _, s := range w.checked(tree) {
		if s.Supply.Pinned() == nil {
			w.t.Fatalf("%s has no digest: %+v", s.Ref.Name, s.Supply)
		}
		lock.Pins = append(lock.Pins, scan.Pin{Name: s.Ref.Name, Identity: s.Ref.Identity, Lineage: s.Ref.Lineage, IdentityOnly: true, Package: s.Supply.Pinned()})
	}
	return with(tree, scan.LockPath, string(must(lock.Marshal())))
}

// expect checks the verdict, and which rules about packages have findings.
func expect(t *testing.T, report *scan.Report, verdict scan.Verdict, rules string) {
	t.Helper()
	var got []string
	for _, f := range report.Findings {
		if f.Category == scan.CategoryConfig && f.Rule != "floating-version" && f.Rule != "unofficial-source" {
			got = append(got, f.Rule)
		}
	}
	slices.Sort(got)
	if report.Verdict != verdict || strings.Join(got, " ") != rules {
		t.Errorf("got %s %q, want %s %q\n%s", report.Verdict, got, verdict, rules, said(report))
	}
}

func said(report *scan.Report) string {
	var lines []string
	for _, f := range report.Findings {
		lines = append(lines, f.Message+": "+f.Evidence)
	}
	for _, gap := range report.Unchecked {
		lines = append(lines, gap.What+": "+gap.Why)
	}
	return strings.Join(lines, "\n")
}

func expectWords(t *testing.T, report *scan.Report, words string) {
	t.Helper()
	if !strings.Contains(said(report), words) {
		t.Errorf("the report lacks %q:\n%s", words, said(report))
	}
}
