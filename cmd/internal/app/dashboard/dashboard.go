// Package dashboard shows the App's records to whoever holds the admin token:
// as pages that need no script, as JSON and as CSV. It changes nothing.
package dashboard

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"log/slog"
	"net/http"
	"strings"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/scan/text"
)

var (
	//go:embed pages.html
	pagesHTML string
	//go:embed style.css
	styleCSS string
)

// Options are what the dashboard shows, and to whom.
type Options struct {
	Store   *store.Store
	Token   string       // not empty
	Metrics http.Handler // served at /metrics
	Log     *slog.Logger
}

type dashboard struct {
	Options
	pages *template.Template
	lists []*list
}

// New returns the handler. Every path needs the token, so that even which
// paths exist is not given away.
func New(o Options) http.Handler {
	d := &dashboard{Options: o, lists: lists(o.Store)}
	d.pages = template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(styleCSS) },
		"reveal": text.Reveal,
	}).Parse(pagesHTML))

	inside := http.NewServeMux()
	inside.HandleFunc("GET /{$}", d.overview)
	inside.HandleFunc("GET /api/v1/totals", d.totalsJSON)
	inside.HandleFunc("POST /sign-out", signOut)
	inside.Handle("GET /metrics", o.Metrics)
	for _, l := range d.lists {
		inside.HandleFunc("GET /"+l.Name, d.paged(l, d.listHTML))
		inside.HandleFunc("GET /api/v1/"+l.Name, d.paged(l, d.listJSON))
		inside.HandleFunc("GET /api/v1/"+l.Name+".csv", d.paged(l, d.listCSV))
	}

	style := sha256.Sum256([]byte(styleCSS))
	policy := "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(style[:]) + "'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch {
		case r.Method == http.MethodPost && r.URL.Path == "/sign-in":
			d.signIn(w, r)
		case d.authenticated(r):
			inside.ServeHTTP(w, r)
		default:
			d.refuse(w, r)
		}
	}))
}

func (d *dashboard) refuse(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	if !strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Error(w, http.StatusText(http.StatusUnauthorized), http.StatusUnauthorized)
		return
	}
	d.render(w, http.StatusUnauthorized, "sign-in", r.Method == http.MethodPost && r.URL.Path == "/sign-in")
}

func (d *dashboard) render(w http.ResponseWriter, status int, name string, data any) {
	var page bytes.Buffer
	if err := d.pages.ExecuteTemplate(&page, name, data); err != nil {
		d.fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w)
}

func (d *dashboard) fail(w http.ResponseWriter, err error) {
	d.Log.Error("the dashboard could not answer", "error", err)
	http.Error(w, "The records could not be read. The App's log says why.", http.StatusServiceUnavailable)
}
