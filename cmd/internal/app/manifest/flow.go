package manifest

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"mcplatch/cmd/internal/site"
	"mcplatch/forge/github"
	"mcplatch/scan/text"
)

//go:embed page.html
var pageHTML string

// A page shows what is about to be registered or, without an Action, where to install it.
type page struct {
	Action, Site, Organisation, Directory string
	Manifest                              manifest
	Encoded                               string
	Permissions                           []permission
	Install                               string
}

type flow struct {
	Options
	client           *github.Client
	template         *template.Template
	state            string // proves that the browser came from our page
	done             chan error
	install, savedIn string
}

// Run serves the page that starts the flow, and returns once the settings are saved.
func Run(ctx context.Context, o Options, out io.Writer) (err error) {
	f := &flow{Options: o, template: template.Must(template.New("").Parse(pageHTML)), state: rand.Text(), done: make(chan error, 1)}
	if f.client, err = github.New(github.Options{APIURL: o.APIURL}); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	address := "http://" + listener.Addr().String()
	m, err := o.manifest(address + "/created")
	if err != nil {
		return err
	}
	// GitHub hands the secrets over once, so there must be room for them first.
	if err := checkRoom(cmp.Or(o.Directory, ".")); err != nil {
		return err
	}
	directory, err := filepath.Abs(o.Directory)
	if err != nil {
		return err
	}

	encoded, _ := json.Marshal(m) // only strings
	mux := http.NewServeMux()
	mux.HandleFunc("GET /"+f.state, func(w http.ResponseWriter, _ *http.Request) {
		f.show(w, page{
			Action: o.formURL(f.state), Site: site.GitHub(o.APIURL).URL, Organisation: o.Organisation, Directory: directory,
			Manifest: m, Encoded: string(encoded), Permissions: permissions,
		})
	})
	mux.HandleFunc("GET /created", f.created)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	fmt.Fprintf(out, "Open this page in a browser that is signed in to GitHub:\n\n  %s/%s\n\n", address, f.state)
	select {
	case err = <-f.done:
	case <-ctx.Done():
		err = errors.New("stopped before the App was made")
	}
	grace, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = server.Shutdown(grace) // a browser may keep a spare connection open
	if err == nil {
		fmt.Fprintf(out, "The App is made. Its secrets and the dashboard's token are in %s; keep that file and %s private.\n\n"+
			"Start it:\n\n  mcplatch serve --env-file %[1]s\n\nThen install it, on all repositories:\n\n  %[3]s\n",
			filepath.Join(f.savedIn, settingsFile), keyFile, text.Terminal(f.install))
	}
	return err
}

func (f *flow) show(w http.ResponseWriter, p page) {
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	_ = f.template.Execute(w, p) // the browser has gone
}

func (f *flow) created(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("state") != f.state || r.FormValue("code") == "" {
		http.Error(w, "This is not the answer to the page that mcplatch served. Start again from the address in your terminal.", http.StatusForbidden)
		return
	}
	app, err := f.client.Register(context.WithoutCancel(r.Context()), r.FormValue("code"))
	if err != nil {
		http.Error(w, fmt.Sprintf("GitHub did not hand the App over: %v. Reload this page within the hour to try again.", err), http.StatusBadGateway)
		return
	}
	f.install = app.PageURL + "/installations/new"
	if f.savedIn, err = f.save(app); err != nil {
		err = fmt.Errorf("the App is made, but its secrets could not be saved (%w); make new ones on its settings page", err)
		http.Error(w, err.Error(), http.StatusInternalServerError)
	} else {
		f.show(w, page{Install: f.install})
	}
	f.done <- err
}
