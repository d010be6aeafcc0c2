package manifest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"mcplatch/forge/github"
	"mcplatch/scan/text"
)

// The files that the flow writes.
const (
	settingsFile = "mcplatch-app.env"
	keyFile      = "mcplatch-app.pem"
)

const pageHTML = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Set up mcplatch</title>
<body style="max-width: 36em; margin: 15vh auto; font: 16px/1.5 system-ui, sans-serif">
{{if .Action}}
<h1>Create the App</h1>
<p>GitHub will ask for a name, and then send you back here. The App gets these permissions:</p>
<ul>{{range $name, $level := .Permissions}}<li><code>{{$name}}</code>: {{$level}}</li>{{end}}</ul>
<form method="post" action="{{.Action}}"><input type="hidden" name="manifest" value="{{.Manifest}}"><button>Continue on GitHub</button></form>
{{else}}
<h1>The App is made</h1>
<p>Start it with the command that your terminal shows, then <a href="{{.Install}}">install it</a>.</p>
{{end}}
</html>
`

type page struct {
	Action, Manifest, Install string
	Permissions               map[string]string
}

type flow struct {
	Options
	client        *github.Client
	template      *template.Template
	settings, key *os.File
	state         string // proves that the browser came from our page
	done          chan error
	install       string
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
	if f.settings, err = reserve(o.Directory, settingsFile); err != nil {
		return err
	}
	defer release(f.settings)
	if f.key, err = reserve(o.Directory, keyFile); err != nil {
		return err
	}
	defer release(f.key)

	encoded, _ := json.Marshal(m) // only strings
	mux := http.NewServeMux()
	mux.HandleFunc("GET /"+f.state, func(w http.ResponseWriter, _ *http.Request) {
		_ = f.template.Execute(w, page{Action: o.formURL(f.state), Manifest: string(encoded), Permissions: m.Permissions})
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
			filepath.Join(o.Directory, settingsFile), keyFile, text.Terminal(f.install))
	}
	return err
}

func reserve(directory, name string) (*os.File, error) {
	path := filepath.Join(directory, name)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil, fmt.Errorf("%s exists, and may hold another App's secrets; move it, or choose another --dir", path)
	}
	return file, err
}

// release removes a reserved file that was never filled.
func release(file *os.File) {
	info, err := file.Stat()
	file.Close()
	if err == nil && info.Size() == 0 {
		os.Remove(file.Name())
	}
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
	if err = f.save(app); err != nil {
		err = fmt.Errorf("the App is made, but its secrets could not be saved (%w); make new ones on its settings page", err)
		http.Error(w, err.Error(), http.StatusInternalServerError)
	} else {
		_ = f.template.Execute(w, page{Install: f.install})
	}
	f.done <- err
}

func (f *flow) save(app github.Registration) error {
	keyPath, err := filepath.Abs(f.key.Name())
	settings := fmt.Sprintf("MCPLATCH_APP_ID=%d\nMCPLATCH_PRIVATE_KEY_FILE=%s\nMCPLATCH_WEBHOOK_SECRET=%s\nMCPLATCH_ADMIN_TOKEN=%s\n",
		app.ID, keyPath, app.WebhookSecret, rand.Text())
	if f.APIURL != "" {
		settings += "MCPLATCH_API_URL=" + f.APIURL + "\n"
	}
	_, keyErr := f.key.WriteString(app.PrivateKey)
	_, settingsErr := f.settings.WriteString(settings)
	return errors.Join(err, keyErr, settingsErr, f.key.Sync(), f.settings.Sync())
}
