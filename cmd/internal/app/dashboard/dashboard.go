// Package dashboard shows the App's records to whoever holds the admin token: as pages that need no
// script, as JSON, as CSV and as CycloneDX. It changes none of them.
package dashboard

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"html/template"
	"log/slog"
	"net/http"
	"strings"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/cmd/internal/site"
	"mcplatch/scan/text"
)

// schema is the version of the API's JSON.
const schema = 1

var (
	//go:embed pages/*.html
	pageFiles embed.FS
	//go:embed style.css
	styleCSS string
)

// Options are what the dashboard shows, and to whom.
type Options struct {
	Store   *store.Store
	Site    site.Site    // where links lead out to
	Token   string       // not empty
	Metrics http.Handler // served at /metrics
	Log     *slog.Logger
}

type dashboard struct {
	Options
	pages *template.Template
}

// New returns the handler. Every path needs the token, so that even which
// paths exist is not given away.
func New(o Options) http.Handler {
	d := &dashboard{Options: o}
	d.pages = template.Must(template.New("").Funcs(d.functions()).ParseFS(pageFiles, "pages/*.html"))
	inside := d.routes()

	style := sha256.Sum256([]byte(styleCSS))
	policy := "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(style[:]) + "'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		if r.Method == http.MethodPost && r.URL.Path == "/sign-in" {
			d.signIn(w, r)
			return
		}
		switch known, err := d.authenticated(r); {
		case err != nil:
			d.fail(w, r, err)
		case known:
			inside.ServeHTTP(w, r)
		default:
			d.refuse(w, r, signInForm{Next: wantedPage(r)})
		}
	}))
}

func (d *dashboard) routes() http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, handler func(http.ResponseWriter, *http.Request) error) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handler(w, r); err != nil {
				d.fail(w, r, err)
			}
		})
	}
	const repository = "GET /repositories/{owner}/{name}"
	handle("GET /{$}", d.overview)
	handle("GET /subjects/{id}", d.subject)
	handle(repository, d.repository)
	handle(repository+"/findings/{id}", d.finding)
	handle(repository+"/pulls/{number}", d.pull)
	handle(repository+"/pulls/{number}/findings/{id}", d.finding)
	handle("GET /bursts/{account}", d.burst)
	handle("GET /alerts/{id}", d.alert)
	for _, l := range lists {
		if l.Path != "" {
			handle("GET "+l.Path, d.listing(l, d.listPage))
		}
		handle("GET "+l.API(), d.listing(l, d.listJSON))
		handle("GET "+l.API()+".csv", d.listing(l, d.listCSV))
		if l.Inventory {
			handle("GET "+l.API()+".cdx.json", d.listing(l, d.billOfMaterials))
		}
	}
	handle("GET /api/v1/totals", d.totals)
	handle("POST /sign-out", d.signOut)
	handle("GET /", func(http.ResponseWriter, *http.Request) error { return notFound("There is no such page.") })
	mux.Handle("GET /sign-in", http.RedirectHandler("/", http.StatusSeeOther))
	mux.Handle("GET /metrics", d.Metrics)
	return mux
}

// A page is what a template is given.
type page struct {
	Title   string
	Section string // the path of the entry in the navigation that it belongs to
	Data    any
}

func (d *dashboard) render(w http.ResponseWriter, status int, name string, p page) error {
	var out bytes.Buffer
	if err := d.pages.ExecuteTemplate(&out, name+".html", p); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = out.WriteTo(w) // fails only if the client has gone
	return nil
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = text.WriteJSON(w, value) // fails only if the client has gone
}

// A refusal is the fault of a request, in words for whoever sent it.
type refusal struct {
	status  int
	message string
}

func (e *refusal) Error() string { return e.message }

func badRequest(message string) error { return &refusal{http.StatusBadRequest, message} }
func notFound(message string) error   { return &refusal{http.StatusNotFound, message} }

func wantsPage(r *http.Request) bool {
	return strings.Contains(r.Header.Get("Accept"), "text/html") && !strings.HasPrefix(r.URL.Path, "/api/")
}

func (d *dashboard) fail(w http.ResponseWriter, r *http.Request, err error) {
	answer, refused := errors.AsType[*refusal](err)
	if _, bad := errors.AsType[*store.SelectionError](err); bad {
		answer = &refusal{http.StatusBadRequest, err.Error()}
	} else if !refused {
		if r.Context().Err() == nil {
			d.Log.Error("the dashboard could not answer", "error", err)
		}
		answer = &refusal{http.StatusServiceUnavailable, "The records could not be read. The App's log says why."}
	}
	problem := struct{ Message, Back string }{answer.message, either(answer.status == http.StatusBadRequest, r.URL.EscapedPath(), "")}
	title := either(answer.status == http.StatusBadRequest, "That filter does not work", either(answer.status == http.StatusNotFound, "Not found", "Not available"))
	if !wantsPage(r) || d.render(w, answer.status, "problem", page{Title: title, Data: problem}) != nil {
		http.Error(w, answer.message, answer.status)
	}
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
