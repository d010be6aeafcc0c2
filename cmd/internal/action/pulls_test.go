package action

import (
	"bytes"
	"context"
	"net/http"
	"testing"
	"time"

	"mcplatch/forge"
	"mcplatch/forge/githubtest"
)

// countedPulls has one open pull request, and counts how often it is listed.
type countedPulls struct {
	forge.Pulls
	lists int
}

func (c *countedPulls) Get(context.Context, int) (forge.PullRequest, error) {
	return forge.PullRequest{Number: 1}, nil
}

func (c *countedPulls) Open(context.Context, int) ([]forge.PullRequest, error) {
	c.lists++
	return []forge.PullRequest{{Number: 1}}, nil
}

func TestASlowReviewListsThePullRequestsAgain(t *testing.T) {
	host, now := &countedPulls{}, time.Now()
	pulls := &listedPulls{Pulls: host, now: func() time.Time { return now }}
	lists := func() int {
		_, _ = pulls.Open(t.Context(), firstPage)
		return host.lists
	}
	_, _ = pulls.Get(t.Context(), 1)
	equal(t, "lists of a quick review", lists(), 1)
	now = now.Add(maxListAge + time.Second)
	equal(t, "lists of a slow one", lists(), 2)
	_, _ = pulls.Get(t.Context(), 1)
	equal(t, "lists after a probe", lists(), 3)
}

func TestAnOldEventHidesNoLaterComment(t *testing.T) {
	w := newWorld(t)
	pull := w.fromStranger(w.serve(http.NotFoundHandler()))
	w.on("pull_request_target", pull, nil).exits(1)
	pull.Push(files{".mcp.json": githubtest.Deleted, "a.txt": "a\n"})

	// The event was sent before the first run commented.
	payload := commentless(t, pull.Event("pull_request_target", "synchronize"))
	w.gh.SetTime(time.Now().Add(time.Minute))
	pull.Comment("maintainer", "Thanks.")
	w.run("pull_request_target", payload, nil).exits(0)
	contains(t, "the comment", w.report(pull), "Resolved")
}

func commentless(t *testing.T, payload []byte) []byte {
	edited := bytes.Replace(payload, []byte(`"comments":1`), []byte(`"comments":0`), 1)
	equal(t, "the payload counts a comment", bytes.Equal(edited, payload), false)
	return edited
}
