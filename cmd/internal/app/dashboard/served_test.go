package dashboard

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/cmd/internal/site"
)

const token = "the-admin-token-of-the-tests"

// served is a dashboard on loopback, over a database that the test fills itself.
type served struct {
	t   testing.TB
	db  *store.Store
	url string
}

func serve(t testing.TB, database string) *served {
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	db, err := store.Open(t.Context(), database, log)
	must(t, err)
	t.Cleanup(db.Close)
	server := httptest.NewServer(New(Options{Store: db, Site: site.GitHub(""), Token: token, Metrics: http.NotFoundHandler(), Log: log}))
	t.Cleanup(server.Close)
	return &served{t, db, server.URL}
}

// get asks as a browser would, but with the token.
func (s *served) get(address string) (status int, body string) {
	s.t.Helper()
	req, err := http.NewRequest(http.MethodGet, s.url+address, nil)
	must(s.t, err)
	req.Header = http.Header{"Authorization": {"Bearer " + token}, "Accept": {"text/html"}}
	resp, err := http.DefaultClient.Do(req)
	must(s.t, err)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	must(s.t, err)
	return resp.StatusCode, string(data)
}

type answer[T any] struct {
	Total   int
	Items   []T
	Next    string
	Caveats []string
}

func ask[T any](s *served, address string) (a answer[T]) {
	s.t.Helper()
	if status, body := s.get(address); status != http.StatusOK || json.Unmarshal([]byte(body), &a) != nil {
		s.t.Fatalf("%s: %d %s", address, status, body)
	}
	return a
}

func (s *served) total(address string) int {
	s.t.Helper()
	return ask[json.RawMessage](s, address).Total
}

func daysAgo(n int) time.Time { return time.Now().UTC().AddDate(0, 0, -n) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
