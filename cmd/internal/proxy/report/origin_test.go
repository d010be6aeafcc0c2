package report

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/proxy/incident"
)

func TestAnAlertSaysWhoseAgentItIs(t *testing.T) {
	checkout := filepath.Join(t.TempDir(), "shop")
	if err := os.MkdirAll(filepath.Join(checkout, ".git"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(checkout, ".git"))
	bodies := make(chan string, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	}))
	defer receiver.Close()
	sinks, err := alert.Sinks(receiver.URL, "a shared secret", "")
	if err != nil {
		t.Fatal(err)
	}
	reporter := New(Options{Alerts: sinks, Notices: io.Discard})
	defer reporter.Close()
	reporter.Record(incident.Record{Kind: incident.Tripwire, Outcome: incident.Blocked, Session: "K7Q2ZP4WX9MB"})
	body := <-bodies
	host, _ := os.Hostname()
	for _, want := range []string{"host: " + host, "user: ", "shop", "K7Q2ZP4WX9MB"} {
		if !strings.Contains(body, want) {
			t.Errorf("want %q in %s", want, body)
		}
	}
}
