package github

import (
	"testing"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge/burst"
)

// A whole enterprise reads the comments of an internal repository.
func TestOnlyAPrivateRepositoryMayNameAnother(t *testing.T) {
	for visibility, want := range map[string]bool{"private": true, "internal": false} {
		base := &gh.PullRequestBranch{Repo: &gh.Repository{Private: new(true), Visibility: &visibility}}
		pull := new(repository).pullOf(&gh.PullRequest{Base: base})
		here := burst.PullRequest{Private: pull.Private, Internal: pull.Internal}
		if got := here.MayName(burst.PullRequest{Private: true}); got != want {
			t.Errorf("in a repository that is %s: got %v", visibility, got)
		}
	}
}
