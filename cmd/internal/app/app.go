// Package app is the App: it takes the webhooks of GitHub or Gitea, and reviews pull requests
// and default branches through package forge, as the Action does.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/app/dashboard"
	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/cmd/internal/site"
	"mcplatch/internal/version"
	"mcplatch/policies"
	"mcplatch/scan/probe"
	"mcplatch/scan/supply"
	"mcplatch/scan/text"
)

// The kinds of forge. Their names are stored.
const (
	GitHub = "github"
	Gitea  = "gitea"
)

// Config is what the operator sets.
type Config struct {
	Listen        string
	Forge         string // empty for GitHub
	AppID         int64  // GitHub's
	PrivateKey    []byte // GitHub's
	Token         string // Gitea's
	WebhookSecret string
	APIURL        string
	Database      string
	SameForgeAs   string // an address that the database knows this forge by
	AdminToken    string // empty turns the dashboard, the API and metrics off

	// Floor, if set, is a policy that no organisation can go below.
	Floor *policies.Policy
	// Overrides alone decide what of this machine and its network a probe may use.
	Overrides policies.Overrides

	Sinks     []*alert.Sink
	Workers   int
	Reprobe   time.Duration // between reviews of a repository with pinned servers
	Retention time.Duration

	Log      io.Writer
	LogLevel slog.Level
}

// An App is one replica.
type App struct {
	config   Config
	network  policies.Probe // the operator's settings
	packages supply.Cache
	host     host
	site     site.Site
	log      *slog.Logger
	metrics  *metrics
	bodies   *semaphore.Weighted // bytes of large webhooks being read
	store    *store.Store
	queue    *queue.Queue
	listener net.Listener
}

// New checks the settings. It opens nothing.
func New(config Config) (*App, error) {
	a := &App{config: config, log: newLog(config), bodies: semaphore.NewWeighted(largeBodyBudget)}
	usual, _ := policies.Preset("default")
	policy, err := usual.With(config.Overrides)
	if err != nil {
		return nil, err
	}
	a.network = policy.Probe
	if _, err := probe.New(probe.Options{Settings: a.network}); err != nil {
		return nil, err
	}
	newHost := newGitHub
	if config.Forge == Gitea {
		newHost = newGitea
	}
	if a.host, err = newHost(a); err != nil {
		return nil, err
	}
	return a, nil
}

// newLog writes JSON lines. Errors and foreign text pass through the redactor,
// in case one quotes a credential.
func newLog(config Config) *slog.Logger {
	return slog.New(slog.NewJSONHandler(config.Log, &slog.HandlerOptions{
		Level: config.LogLevel,
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
				attr.Value = slog.StringValue(text.Redact(attr.Value.String(), config.WebhookSecret, config.AdminToken, config.Token))
			}
			return attr
		},
	}))
}

// Open opens the database and starts listening. It returns the address.
func (a *App) Open(ctx context.Context) (address net.Addr, err error) {
	var known store.Host
	if known, a.site, err = a.host.connect(ctx); err != nil {
		return nil, err
	}
	if a.store, err = store.Open(ctx, a.config.Database, a.log); err != nil {
		return nil, fmt.Errorf("cannot use the database: %w", err)
	}
	if err := a.store.Bind(ctx, known, a.config.SameForgeAs); err != nil {
		a.store.Close()
		return nil, fmt.Errorf("cannot use the database: %w", err)
	}
	if a.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", a.config.Listen); err != nil {
		a.store.Close()
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	a.queue = a.store.Queue
	a.metrics = newMetrics(a.queue)
	return a.listener.Addr(), nil
}

// Serve runs until ctx ends, then finishes the requests and tasks under way.
func (a *App) Serve(ctx context.Context) error {
	defer a.store.Close()
	server := &http.Server{
		Handler:           a.routes(),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: 5 * time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       slog.NewLogLogger(a.log.Handler(), slog.LevelWarn),
	}
	a.log.Info("listening", "address", a.listener.Addr().String(), "version", version.String(), "dashboard", a.config.AdminToken != "")
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := server.Serve(a.listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error { return a.queue.Work(ctx, a.config.Workers, a.run) })
	a.schedule(ctx)

	a.log.Info("stopping")
	grace, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		server.Close()
	}
	return group.Wait()
}

func (a *App) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /webhook", a.webhook)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK) })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		if err := a.store.Ready(ctx); err != nil {
			a.log.Warn("not ready, as a delivery could not be stored", "error", err)
			answer(w, http.StatusServiceUnavailable)
			return
		}
		answer(w, http.StatusOK)
	})
	if a.config.AdminToken != "" {
		mux.Handle("/", dashboard.New(dashboard.Options{Store: a.store, Site: a.site, Token: a.config.AdminToken, Metrics: a.metrics.handler(), Log: a.log}))
	}
	return mux
}

// answer writes only the status and its standard text.
func answer(w http.ResponseWriter, status int) { http.Error(w, http.StatusText(status), status) }
