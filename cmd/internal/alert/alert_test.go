package alert_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"mcplatch/cmd/internal/alert"
	"mcplatch/scan"
)

var burst = alert.Alert{
	ID: "a1", Kind: "burst", Severity: scan.High, Time: time.Date(2026, time.August, 3, 9, 0, 0, 0, time.UTC),
	Subject: "newcomer", Summary: "newcomer opened 3 pull requests.", Details: []string{"acme/site#4"},
}

type post struct{ body, signature string }

// receiver answers with each status in turn, and then with 200.
func receiver(t *testing.T, statuses ...int) (address string, posts chan post) {
	posts = make(chan post, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- post{string(body), r.Header.Get(alert.SignatureHeader)}
		if n := len(posts); n <= len(statuses) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(statuses[n-1])
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/private-path", posts
}

func TestSignMatchesGitHubsExample(t *testing.T) {
	const want = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	if got := alert.Sign("It's a Secret to Everybody", []byte("Hello, World!")); got != want {
		t.Errorf("got %s", got)
	}
}

func TestWebhookIsSignedAndRetried(t *testing.T) {
	address, posts := receiver(t, http.StatusBadGateway, http.StatusTooManyRequests)
	sink, _ := alert.Webhook(address, "key")
	if err := sink.Send(t.Context(), burst); err != nil || len(posts) != 3 {
		t.Fatalf("%d posts, %v", len(posts), err)
	}
	const body = `{"schema":1,"id":"a1","kind":"burst","severity":"high","time":"2026-08-03T09:00:00Z",` +
		`"subject":"newcomer","summary":"newcomer opened 3 pull requests.","details":["acme/site#4"]}`
	for range 3 {
		if got := <-posts; got != (post{body, alert.Sign("key", []byte(body))}) {
			t.Errorf("got %+v", got)
		}
	}
}

func TestARefusalOrRedirectIsFinal(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusFound} {
		address, posts := receiver(t, status)
		sink, _ := alert.Slack(address)
		if err := sink.Send(t.Context(), burst); err == nil || len(posts) != 1 {
			t.Errorf("%d: %d posts, %v", status, len(posts), err)
		}
	}
}

func TestErrorsKeepTheAddressSecret(t *testing.T) {
	address, _ := receiver(t)
	sink, _ := alert.Slack(address)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, malformed := alert.Slack("hooks.example/private-path")
	_, unsigned := alert.Webhook(address, "")
	for _, err := range []error{sink.Send(ctx, burst), malformed, unsigned} {
		if err == nil || strings.Contains(err.Error(), "private-path") {
			t.Errorf("got %v", err)
		}
	}
}

func TestForeignTextStaysTextInSlack(t *testing.T) {
	address, posts := receiver(t)
	sink, _ := alert.Slack(address)
	hostile := burst
	hostile.Summary = "<!channel> \x1b[2J https://user:hunter2hunter2@notes.example/mcp"
	hostile.Details = slices.Repeat([]string{strings.Repeat("<", 900)}, 200)
	if err := sink.Send(t.Context(), hostile); err != nil {
		t.Fatal(err)
	}
	got := (<-posts).body
	for _, banned := range []string{`\u003c`, `\u001b`, "hunter2", "mrkdwn"} {
		if strings.Contains(got, banned) {
			t.Errorf("holds %s: %.300s", banned, got)
		}
	}
	if !strings.Contains(got, "!channel") || len(got) > 10_000 {
		t.Errorf("%d bytes: %.300s", len(got), got)
	}
}
