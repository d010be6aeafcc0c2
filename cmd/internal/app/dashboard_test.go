package app_test

import (
	"encoding/csv"
	"net/http"
	"strings"
	"testing"

	"mcplatch/cmd/internal/app/store"
)

var listNames = []string{"findings", "servers", "subjects", "coverage", "pulls", "pull-findings", "blocked", "bursts", "drift", "approvals", "repositories", "alerts"}

func adminPaths() []string {
	paths := []string{"/", "/metrics", "/api/v1/totals"}
	for _, name := range listNames {
		paths = append(paths, "/"+name, "/api/v1/"+name, "/api/v1/"+name+".csv")
	}
	return paths
}

func TestNothingAnswersWithoutTheToken(t *testing.T) {
	w := newWorld(t)
	w.start()
	for _, path := range append(adminPaths(), "/absent", "/repositories/acme/site", "/api/v1/subjects.cdx.json", "/debug/pprof/", "/?token="+adminToken) {
		for _, token := range []string{"", "wrong", adminToken[:20], w.app.WebhookSecret} {
			status, body := w.get(path, token)
			equal(t, path, status, http.StatusUnauthorized)
			equal(t, path, body, "Unauthorized\n")
		}
	}
	for _, path := range adminPaths() {
		status, _ := w.get(path, adminToken)
		equal(t, path+" with the token", status, http.StatusOK)
	}
	for _, path := range []string{"/healthz", "/readyz"} {
		_, body := w.get(path, "")
		equal(t, path, body, "OK\n")
	}
}

func TestWithoutATokenThereIsNoDashboard(t *testing.T) {
	w := newWorld(t)
	w.config.AdminToken = ""
	w.start()
	for _, path := range append(adminPaths(), "/sign-in") {
		status, _ := w.get(path, " ")
		equal(t, path, status, http.StatusNotFound)
	}
}

const hostileConfig = `{"mcpServers": {
  "<img src=x onerror=alert(1)>\u202e\u0000": {"command": "=HYPERLINK(\"https://x.example\")", "args": [";+1", "a\nb"]},
  "keyed": {"url": "https://user:hunter2hunter2@notes.example/mcp"}
}}`

func TestForeignTextStaysTextInEveryView(t *testing.T) {
	w := newWorld(t)
	w.repo("acme/site", files{".mcp.json": hostileConfig})
	w.start()
	w.until("the servers are listed", func() bool { return len(listed[store.Server](w, "servers")) == 2 })
	_, page := w.get("/servers", adminToken)
	_, export := w.get("/api/v1/servers.csv", adminToken)
	_, api := w.get("/api/v1/servers", adminToken)
	mentions(t, page, "&lt;img src=x", "&lt;U&#43;202E&gt;")
	for _, banned := range []string{"hunter2", "\u202e", "\x00"} {
		equal(t, "shown: "+banned, strings.Contains(page+export+api, banned), false)
	}
	rows, err := csv.NewReader(strings.NewReader(export)).ReadAll()
	w.must(err)
	equal(t, "the cell", rows[1][0], `'=HYPERLINK("https://x.example") ;'+1 a\nb`)

	var first, second struct {
		Items []store.Server
		Next  string
	}
	w.api("servers?limit=1", &first)
	w.api(strings.TrimPrefix(first.Next, "/api/v1/"), &second)
	equal(t, "the second page", second.Items[0].Name+second.Next, "keyed")
	equal(t, "a filter", len(listed[store.Server](w, "servers?q=KEYED")), 1)
	equal(t, "a wildcard in a filter", len(listed[store.Server](w, "servers?q=k_yed")), 0)
	status, _ := w.get("/servers?limit=0", adminToken)
	equal(t, "a bad limit", status, http.StatusBadRequest)
}
