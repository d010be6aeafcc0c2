package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mcplatch/forge"
)

// A script is a server that gives its replies in turn, and the last one from then on.
type script struct {
	url    string
	mu     sync.Mutex
	bodies []string // of the requests
}

func play(t *testing.T, replies ...http.HandlerFunc) *script {
	s := &script{}
	s.url = serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		next := replies[min(len(s.bodies), len(replies)-1)]
		s.bodies = append(s.bodies, string(body))
		s.mu.Unlock()
		next(w, r)
	})
	return s
}

func (s *script) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.bodies)
}

// reply takes headers as "Name: value".
func reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

const (
	tipBody = `{"object": {"sha": "abc"}}`
	atOnce  = "Retry-After: 0"
)

var tip = reply(http.StatusOK, tipBody)

func TestAReadIsRepeatedWhileThatMayHelp(t *testing.T) {
	type replies = []http.HandlerFunc
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for name, c := range map[string]struct {
		replies  replies
		maxWait  time.Duration
		requests int
		failure  string
	}{
		"server errors pass":    {replies{reply(500, "", atOnce), reply(502, "", atOnce), tip}, 0, 3, ""},
		"a dropped connection":  {replies{hangUp, tip}, 0, 2, ""},
		"a reply breaks off":    {replies{reply(200, `{"obj`, "Content-Length: 99"), tip}, 0, 2, ""},
		"a short limit":         {replies{reply(429, "", atOnce), tip}, 0, 2, ""},
		"a limit until a date":  {replies{reply(403, "", "Retry-After: Mon, 02 Jan 2006 15:04:05 GMT"), tip}, 0, 2, ""},
		"server errors last":    {replies{reply(503, "", atOnce)}, 0, maxAttempts, "503"},
		"limits last":           {replies{reply(429, "", atOnce)}, 0, maxAttempts, "limit"},
		"too long a pause":      {replies{reply(503, "", "Retry-After: 600"), tip}, 0, 1, "503"},
		"no waiting is allowed": {replies{reply(500, ""), tip}, -1, 1, "500"},
		"a refusal":             {replies{reply(404, ""), tip}, 0, 1, "404"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := play(t, c.replies...)
			commit, err := open(t, Options{APIURL: s.url, MaxWait: c.maxWait}).Code.Tip(t.Context(), "main")
			if c.failure == "" && (commit != "abc" || err != nil) || !strings.Contains(fmt.Sprint(err), c.failure) || len(s.requests()) != c.requests {
				t.Errorf("got %q, %v after %d requests", commit, err, len(s.requests()))
			}
		})
	}
}

func TestAWriteIsRepeatedOnlyIfTwiceWouldNotShow(t *testing.T) {
	for name, c := range map[string]struct {
		comment  int64
		status   int
		requests int
	}{
		"an edit that failed":            {7, http.StatusBadGateway, 2},
		"a new comment that failed":      {0, http.StatusBadGateway, 1},
		"a new comment that was limited": {0, http.StatusTooManyRequests, 2},
	} {
		s := play(t, reply(c.status, "", atOnce), reply(http.StatusOK, "{}"))
		err := open(t, Options{APIURL: s.url}).Conversation.SaveComment(t.Context(), 1, c.comment, "the report")
		if want := slices.Repeat([]string{`{"body":"the report"}` + "\n"}, c.requests); !slices.Equal(s.requests(), want) || (err == nil) != (c.requests == 2) {
			t.Errorf("%s: sent %q, got %v", name, s.requests(), err)
		}
	}
}

func TestALimitHoldsBackLaterRequestsOfItsKind(t *testing.T) {
	s := play(t, reply(http.StatusTooManyRequests, "", "Retry-After: 600"), tip)
	repository := open(t, Options{APIURL: s.url})
	for range 2 {
		_, _, err := repository.History.Search(t.Context(), "newcomer", time.Now(), time.Now(), false)
		if !errors.As(err, new(*forge.LimitError)) || len(s.requests()) != 1 {
			t.Errorf("a search: %v after %d requests", err, len(s.requests()))
		}
	}
	if _, err := repository.Code.Tip(t.Context(), "main"); err != nil {
		t.Errorf("the limit on searches stopped a read: %v", err)
	}
}

func TestUsingUpTheLimitDoesNotRefuseTheNextRequestUnsent(t *testing.T) {
	reset := fmt.Sprint("X-Ratelimit-Reset: ", time.Now().Add(time.Hour).Unix())
	code := open(t, Options{APIURL: serve(t, reply(http.StatusOK, tipBody, "X-Ratelimit-Remaining: 0", reset))}).Code
	for range 2 {
		if _, err := code.Tip(t.Context(), "main"); err != nil {
			t.Error(err)
		}
	}
}

func TestCancellingEndsTheRepeats(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := play(t, func(w http.ResponseWriter, r *http.Request) {
		cancel()
		reply(http.StatusServiceUnavailable, "", "Retry-After: 80")(w, r)
	})
	if _, err := open(t, Options{APIURL: s.url}).Code.Tip(ctx, "main"); err == nil || len(s.requests()) != 1 {
		t.Errorf("%v after %d requests", err, len(s.requests()))
	}
}

func TestARequestNamesItsSender(t *testing.T) {
	api := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer secret" || !strings.HasPrefix(r.UserAgent(), "mcplatch/") {
			t.Errorf("the headers are %v", r.Header)
		}
		tip(w, r)
	})
	if _, err := open(t, Options{APIURL: api, Token: " secret\n"}).Code.Tip(t.Context(), "main"); err != nil {
		t.Error(err)
	}
}

func TestRedirects(t *testing.T) {
	moved := reply(http.StatusMovedPermanently, "", "Location: /repositories/1")
	at := func(replies ...http.HandlerFunc) forge.Repository {
		return open(t, Options{APIURL: play(t, replies...).url})
	}
	if commit, err := at(moved, tip).Code.Tip(t.Context(), "main"); commit != "abc" {
		t.Errorf("a renamed repository: %v", err)
	}
	if _, err := at(moved).Code.Tip(t.Context(), "main"); fmt.Sprint(err) != "too many redirects" {
		t.Errorf("a loop: %v", err)
	}
	if err := at(moved, tip).Conversation.SaveComment(t.Context(), 1, 0, "text"); !strings.Contains(fmt.Sprint(err), "write into a read") {
		t.Errorf("a write: %v", err)
	}
}

func TestErrorsSayWhatGitHubSaidAndNoAddress(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
		is         error
	}{
		{401, `{"message": "Bad credentials"}`, "GitHub answered 401 Bad credentials; check the token", nil},
		{403, `{"message": "Not accessible"}`, "GitHub answered 403 Not accessible", forge.ErrDenied},
		{404, `<html>`, "GitHub answered 404", forge.ErrNotFound},
		{410, ``, "GitHub answered 410", forge.ErrNotFound},
		{413, ``, "GitHub answered 413", forge.ErrRejected},
		{422, `{"message": "Invalid", "errors": [{"message": "too long"}]}`, "GitHub answered 422 Invalid: too long", forge.ErrRejected},
		{500, `{"message": "` + strings.Repeat("x", 999) + `"}`, "GitHub answered 500 xxx", nil},
		{200, `{}`, "GitHub's reply names no commit", nil},
	} {
		api := serve(t, reply(c.status, c.body))
		_, err := open(t, Options{APIURL: api, MaxWait: -1}).Code.Tip(t.Context(), "main")
		if got := fmt.Sprint(err); !strings.HasPrefix(got, c.want) || len(got) > 250 || strings.Contains(got, api) || errors.Unwrap(err) != c.is { //nolint:errorlint // it must be this kind and no other
			t.Errorf("%d: got %q, which wraps %v", c.status, got, errors.Unwrap(err))
		}
	}
}
