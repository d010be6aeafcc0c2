package gitea

import (
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"
)

func TestARepositoryThatOnlyItsOwnerHidesIsInternal(t *testing.T) {
	for _, c := range []struct {
		owner                         sdk.VisibleType
		private, restricted, internal bool
	}{
		{sdk.VisibleTypePublic, false, false, false},
		{sdk.VisibleTypePublic, true, true, false},
		{sdk.VisibleTypeLimited, false, true, true},
		{sdk.VisibleTypeLimited, true, true, false},
		{sdk.VisibleTypePrivate, false, true, true},
	} {
		home := &sdk.Repository{Private: c.private, Owner: &sdk.User{Visibility: c.owner}}
		if pull := pullOf(&sdk.PullRequest{Base: &sdk.PRBranchInfo{Repository: home}}); pull.Private != c.restricted || pull.Internal != c.internal {
			t.Errorf("%+v: private %t, internal %t", c, pull.Private, pull.Internal)
		}
	}
}

func TestAPullRequestSaysWhenItWasLastTouched(t *testing.T) {
	created := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	updated := created.Add(time.Hour)
	if got := pullOf(&sdk.PullRequest{Created: &created, Updated: &updated}).Updated; !got.Equal(updated) {
		t.Errorf("updated at %v, want %v", got, updated)
	}
	if got := pullOf(&sdk.PullRequest{Created: &created}).Updated; !got.IsZero() {
		t.Errorf("an unknown time is %v", got)
	}
}
