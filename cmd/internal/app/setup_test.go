package app_test

import (
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// website puts GitHub's page for new Apps before the fake's API. It registers the App with the
// permissions that the manifest asks for, and sends the browser back.
func (w *world) website() string {
	api, err := url.Parse(w.URL)
	w.must(err)
	mux := http.NewServeMux()
	mux.Handle("/", httputil.NewSingleHostReverseProxy(api))
	mux.HandleFunc("POST /organizations/acme/settings/apps/new", func(rw http.ResponseWriter, r *http.Request) {
		var m struct {
			Redirect    string            `json:"redirect_url"`
			Permissions map[string]string `json:"default_permissions"`
		}
		if err := json.Unmarshal([]byte(r.PostFormValue("manifest")), &m); err != nil {
			http.Error(rw, err.Error(), http.StatusBadRequest)
			return
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		w.app = w.App(m.Permissions)
		http.Redirect(rw, r, m.Redirect+"?"+url.Values{"code": {w.app.Code}, "state": {r.FormValue("state")}}.Encode(), http.StatusFound)
	})
	server := httptest.NewServer(mux)
	w.t.Cleanup(server.Close)
	return server.URL
}

// beginSetup runs `serve setup`, and returns the address of its page.
func (w *world) beginSetup(directory, website string) (*command, string) {
	setup := startCommand(w.t, directory, nil, "serve", "setup", "--org", "acme", "--url", "https://mcplatch.example.com", "--api-url", website)
	return setup, setup.prints(`(http://\S+)\n`)
}

// submit does what a browser does with the page's form, and returns the page and the one that it leads to.
func (w *world) submit(address string) (page, next string) {
	req, err := http.NewRequest(http.MethodGet, address, nil)
	w.must(err)
	_, page = w.do(req)
	attribute := func(name string) string {
		return html.UnescapeString(regexp.MustCompile(" " + name + `="([^"]*)"`).FindStringSubmatch(page)[1])
	}
	resp, err := http.PostForm(attribute("action"), url.Values{"manifest": {attribute("value")}})
	w.must(err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	w.must(err)
	w.mu.Lock() // for the App that the website has registered
	defer w.mu.Unlock()
	return page, string(body)
}

func TestFromSetupToAJudgedPullRequest(t *testing.T) {
	w := newWorld(t)
	directory, website := t.TempDir(), w.website()
	abandoned, _ := w.beginSetup(directory, website)
	abandoned.kill()

	setup, address := w.beginSetup(directory, website)
	page, next := w.submit(address)
	shown, _, _ := strings.Cut(page, "<form")
	mentions(t, shown, "mcplatch-acme", "https://mcplatch.example.com/webhook", "security_events", "merge_group")
	mentions(t, next, "The App is made", "/installations/new")
	status, said := setup.wait()
	equal(t, "the exit status", status, 0)

	typed := strings.Fields(regexp.MustCompile(`mcplatch (serve .*)`).FindStringSubmatch(said)[1])
	serve := startCommand(t, directory, nil, append(typed, "--listen", "127.0.0.1:0", "--probe", "off")...)
	w.replicas = []string{serve.address()}
	pull := w.open(w.repo("acme/site", nil), "newcomer", files{".mcp.json": config(notesURL)})
	w.until("it is judged", func() bool { return pull.shown().Conclusion != "" })
	equal(t, "the conclusion", pull.shown().Conclusion, "failure")
	equal(t, "comments, labels and analyses", [3]int{len(pull.Comments()), len(pull.Labels()), len(pull.repo.Uploads())}, [3]int{1, 1, 1})

	settings, err := os.ReadFile(filepath.Join(directory, "mcplatch-app.env"))
	w.must(err)
	token := regexp.MustCompile(`ADMIN_TOKEN=(.+)`).FindSubmatch(settings)[1]
	_, blocked := w.get("/api/v1/blocked", string(token))
	mentions(t, blocked, "acme/site")
}

func TestTwoSetupsInOneDirectoryLoseNoSecrets(t *testing.T) {
	w := newWorld(t)
	directory, website := t.TempDir(), w.website()
	first, firstPage := w.beginSetup(directory, website)
	second, secondPage := w.beginSetup(directory, website)
	secrets := map[*command]string{}
	for setup, page := range map[*command]string{first: firstPage, second: secondPage} {
		w.submit(page)
		secrets[setup] = w.app.WebhookSecret
	}
	for setup, secret := range secrets {
		_, said := setup.wait()
		settings, err := os.ReadFile(filepath.Join(directory, regexp.MustCompile(`--env-file (.+)`).FindStringSubmatch(said)[1]))
		w.must(err)
		mentions(t, string(settings), secret)
	}
}
