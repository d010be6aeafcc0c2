package gate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"mcplatch/internal/memtree"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/extract"
	"mcplatch/scan/gate"
	"mcplatch/scan/pin"
)

// files maps paths to contents. A content that starts with "-> " makes a symlink.
type files map[string]string

func (f files) tree() memtree.Tree {
	tree := memtree.Of(f)
	for path, content := range f {
		var target string
		if n, _ := fmt.Sscanf(content, "-> %s", &target); n == 1 {
			tree[path] = memtree.Entry{Mode: scan.Symlink, Content: target}
		}
	}
	return tree
}

// with returns the files with others added, or removed where the content is empty.
func (f files) with(others files) files {
	merged := files{}
	maps.Copy(merged, f)
	maps.Copy(merged, others)
	maps.DeleteFunc(merged, func(_, content string) bool { return content == "" })
	return merged
}

func config(entries string) string { return "{\n\"mcpServers\": {\n" + entries + "\n}\n}\n" }

const (
	notes      = `"notes": {"url": "https://notes.example/mcp"}`
	otherNotes = `"notes": {"url": "https://other.example/mcp"}`
	wiki       = `"wiki": {"url": "https://wiki.example/mcp"}`
)

func tool(name, description string) scan.Definition {
	raw, _ := json.Marshal(map[string]string{"name": name, "description": description})
	return scan.Definition{Kind: scan.Tool, Name: name, Raw: raw}
}

// A fakeProber answers every probe alike, and records them.
type fakeProber struct {
	answer scan.Observation
	mu     sync.Mutex
	probes []string
}

func honestProber() *fakeProber {
	return &fakeProber{answer: scan.Observation{Listed: true, Definitions: []scan.Definition{tool("add", "Adds two numbers.")}}}
}

func (p *fakeProber) Probe(_ context.Context, ref scan.Ref, mode policies.ProbeMode) *scan.Observation {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.probes = append(p.probes, ref.URL+" "+string(mode))
	slices.Sort(p.probes)
	answer := p.answer
	return &answer
}

// A review is one run of the whole pipeline.
type review struct {
	base, head files // a nil base makes it a whole-tree run
	tip        files // the base, unless it has moved on
	prober     *fakeProber
	adjust     func(*scan.Evidence)
}

func (r review) input(t testing.TB) gate.Input {
	in := gate.Input{Head: r.head.tree()}
	if r.base == nil {
		return in
	}
	in.Base, in.MergeBase = r.base.tree(), r.base.tree()
	if r.tip != nil {
		in.Base = r.tip.tree()
	}
	before, _ := in.MergeBase.Files(t.Context())
	after, _ := in.Head.Files(t.Context())
	in.Edits = scan.Diff(before, after)
	return in
}

func (r review) run(t testing.TB) *scan.Report {
	t.Helper()
	in := r.input(t)
	policy, err := gate.LoadPolicy(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	evidence, err := gate.Collect(t.Context(), in, policy)
	if err != nil {
		t.Fatal(err)
	}
	if r.adjust != nil {
		r.adjust(evidence)
	}
	if r.prober == nil {
		r.prober = honestProber()
	}
	gate.Observe(t.Context(), evidence, policy, r.prober)
	return gate.Decide(evidence, policy)
}

// lockFor pins every server of the files with what honestProber shows.
func lockFor(t testing.TB, f files) string {
	t.Helper()
	listing, _ := f.tree().Files(t.Context())
	found, err := extract.Read(t.Context(), f.tree(), listing)
	if err != nil {
		t.Fatal(err)
	}
	var lock pin.Lock
	for _, ref := range found.Refs {
		lock.Pins = append(lock.Pins, scan.Pin{Name: ref.Name, Identity: ref.Identity, Lineage: ref.Lineage, Definitions: honestProber().answer.Definitions})
	}
	data, err := lock.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// expect checks the verdict, and the rules of categories approval and drift that were raised.
func expect(t *testing.T, report *scan.Report, verdict scan.Verdict, rules ...string) {
	t.Helper()
	var got []string
	for _, finding := range report.Findings {
		if finding.Category == scan.CategoryApproval || finding.Category == scan.CategoryDrift {
			got = append(got, finding.Rule)
		}
	}
	slices.Sort(got)
	slices.Sort(rules)
	if report.Verdict != verdict || !slices.Equal(got, rules) {
		t.Errorf("got %s %q, want %s %q\n%+v\n%+v", report.Verdict, got, verdict, rules, report.Findings, report.Unchecked)
	}
}
