package burst

import (
	"context"
	"slices"
	"testing"
	"time"

	"mcplatch/policies"
	"mcplatch/scan"
)

// searched is a history whose pull requests have all been read before.
type searched struct {
	History
	found []Candidate
}

func (s searched) Search(context.Context, string, time.Time, time.Time, bool) ([]Candidate, bool, error) {
	return s.found, true, nil
}

func (searched) AccountCreated(context.Context, string) (time.Time, error) { return time.Time{}, nil }

func TestATimelineNamesNoRepositoryThatIsMoreClosedThanItsOwn(t *testing.T) {
	now, adds := time.Now(), []string{"https://notes.example/mcp"}
	pull := func(repository string, private, internal bool) PullRequest {
		return PullRequest{Repository: repository, Number: 1, Created: now, Adds: adds, Private: private, Internal: internal}
	}
	// What was stored does not say who can read them now.
	known := []PullRequest{pull("a/internal", true, false), pull("a/private", true, false), pull("a/public", false, false), pull("a/was-public", false, false)}
	var history searched
	for _, p := range []PullRequest{pull("a/internal", true, true), known[1], known[2], pull("a/was-public", true, false)} {
		history.found = append(history.found, Candidate{PullRequest: p})
	}
	for _, c := range []struct {
		private, internal bool
		want              []string
	}{
		{false, false, []string{"(private)", "(private)", "a/public", "(private)", "a/z"}},
		{true, true, []string{"a/internal", "(private)", "a/public", "(private)", "a/z"}},
		{true, false, []string{"a/internal", "a/private", "a/public", "a/was-public", "a/z"}},
	} {
		answer := Find(t.Context(), history, Query{
			Current: pull("a/z", c.private, c.internal), Known: known, Limits: policies.Burst{Enabled: true, Window: time.Hour, PullRequests: 3, Owners: 1},
		})
		var named []string
		for _, p := range answer.Burst.PullRequests {
			named = append(named, p.Repository)
		}
		if !slices.Equal(named, c.want) {
			t.Errorf("private %t, internal %t: got %q, want %q", c.private, c.internal, named, c.want)
		}
	}
}

func TestAnyKindCountsIfItRunsOrReachesSomething(t *testing.T) {
	setting := []scan.Field{{Name: "sandbox", Value: "off"}}
	var p PullRequest
	p.CompareSubjects(nil, []scan.Subject{
		{Kind: "macro", Ref: scan.Ref{Kind: scan.KindConfig, Command: "make", Args: []string{"all"}}},
		{Kind: scan.GrantSubject, Ref: scan.Ref{Kind: scan.KindConfig, Fields: setting}},
		{Kind: scan.InstructionSubject, Ref: scan.Ref{Kind: scan.KindConfig, Name: "AGENTS.md"}},
	}, false)
	if !p.Live || !slices.Equal(p.Adds, []string{"make all"}) {
		t.Errorf("got %+v", p)
	}
}
