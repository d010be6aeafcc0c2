package github

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"mcplatch/forge"
)

// page is a reply of some entries that links to the page next, unless that is 0.
func page(entries, next int) http.HandlerFunc {
	body := "[" + strings.TrimSuffix(strings.Repeat(`{"id": 1},`, entries), ",") + "]"
	if next == 0 {
		return reply(http.StatusOK, body)
	}
	// Only the number is taken from a link, never its host.
	return reply(http.StatusOK, body, fmt.Sprintf(`Link: <http://127.0.0.1:0/list?page=%d>; rel="next"`, next))
}

func TestAListIsReadToItsEnd(t *testing.T) {
	type replies = []http.HandlerFunc
	for name, c := range map[string]struct {
		replies            replies
		comments, requests int
		err                error
	}{
		"three pages":            {replies{page(100, 2), page(100, 3), page(5, 0)}, 205, 3, nil},
		"a short page links on":  {replies{page(1, 2), page(1, 0)}, 2, 2, nil},
		"a link back":            {replies{page(100, 2), page(100, 1)}, 200, 2, nil},
		"an empty page links on": {replies{page(0, 2), page(1, 0)}, 0, 1, nil},
		"a page is refused":      {replies{page(100, 2), reply(http.StatusForbidden, "")}, 100, 2, forge.ErrDenied},
		"it ends at the limit":   {replies{page(maxListed, 0)}, maxListed, 1, nil},
		"it goes on":             {replies{page(maxListed, 2)}, maxListed, 1, errTooLong},
	} {
		s := play(t, c.replies...)
		comments, err := open(t, Options{APIURL: s.url}).Conversation.Comments(t.Context(), 1)
		if len(comments) != c.comments || len(s.requests()) != c.requests || !errors.Is(err, c.err) {
			t.Errorf("%s: %d comments in %d requests, %v", name, len(comments), len(s.requests()), err)
		}
	}
}

func TestOpenPullRequestsStopAtTheCallersLimit(t *testing.T) {
	second := func(w http.ResponseWriter, r *http.Request) {
		if query := r.URL.Query(); query.Get("page") != "2" || query.Get("per_page") != "100" {
			t.Errorf("asked for %s", r.URL)
		}
		page(100, 3)(w, r)
	}
	s := play(t, page(100, 2), second)
	pulls, err := open(t, Options{APIURL: s.url}).Pulls.Open(t.Context(), 150)
	if len(pulls) != 150 || len(s.requests()) != 2 || err != nil {
		t.Errorf("%d pull requests in %d requests, %v", len(pulls), len(s.requests()), err)
	}
}
