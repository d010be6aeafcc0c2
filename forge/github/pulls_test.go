package github

import (
	"encoding/json"
	"slices"
	"testing"

	"mcplatch/forge/burst"
	"mcplatch/forge/githubtest"
)

// A whole enterprise reads the comments of an internal repository.
func TestOnlyAPrivateRepositoryMayNameAnother(t *testing.T) {
	for visibility, want := range map[string]bool{"private": true, "internal": false} {
		var reply pullReply
		if err := json.Unmarshal([]byte(`{"base": {"repo": {"private": true, "visibility": "`+visibility+`"}}}`), &reply); err != nil {
			t.Fatal(err)
		}
		pull := new(repository).pullOf(reply)
		here := burst.PullRequest{Private: pull.Private, Internal: pull.Internal}
		if got := here.MayName(burst.PullRequest{Private: true}); got != want {
			t.Errorf("in a repository that is %s: got %v", visibility, got)
		}
	}
}

func TestPagesOfFilesThatAComparisonGaveAreSkipped(t *testing.T) {
	h := host(t, githubtest.Files{"a": "a"})
	r, number := h.code.(*repository), h.Open(githubtest.Proposal{Author: "stranger", Files: notes(350)}).Number
	all, err := r.Patches(t.Context(), number)
	if err != nil || len(all) != 350 {
		t.Fatalf("%d patches, %v", len(all), err)
	}
	if got, err := r.FurtherPatches(t.Context(), number, all[:300]); !slices.Equal(got, all[300:]) {
		t.Errorf("in the same order: %d patches, %v", len(got), err)
	}
	h.asked("/files", 4+1)
	if got, err := r.FurtherPatches(t.Context(), number, all[50:]); !slices.Equal(got, all) {
		t.Errorf("in another order: %d patches, %v", len(got), err)
	}
}
