package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/minimum"
	"mcplatch/cmd/internal/proxy"
	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/relay"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/text"
)

const listenTokenVariable = "MCPLATCH_LISTEN_TOKEN"

type proxyFlags struct {
	options                        proxy.Options
	policy, log, listen, transport string
	headers, headerVariables       []string
	bearerVariable                 string
	webhook, webhookSecret, slack  string
	oauth                          signInFlags
}

func proxyCommand() *cobra.Command {
	var f proxyFlags
	cmd := &cobra.Command{
		Use:   "proxy [--lock FILE --server NAME] [--decoys] (URL | -- COMMAND [ARG...])",
		Short: "Hold a server to its pin while an agent runs",
		Long: `Stand between an MCP client and one server. The client starts this command in
place of the server; ` + "`mcplatch wrap`" + ` edits its config to do so.

Definitions that differ from the pin never reach the client. Without a lock file,
the first listing is judged by the rules and then pinned. Injected orders in
results, and secrets in arguments, are stopped. Tools that run code, delete
things or move money need the user's consent.`,
		Example: `  mcplatch proxy https://notes.example/mcp
  mcplatch proxy --lock mcplatch.lock.json --server files --decoys -- npx -y @modelcontextprotocol/server-filesystem .
  mcplatch proxy --sign-in https://notes.example/mcp
  mcplatch proxy --listen 8931 https://notes.example/mcp`,
		DisableFlagsInUseLine: true,
		RunE:                  f.run,
	}
	flags, o := cmd.Flags(), &f.options
	flags.StringVar(&o.Lock, "lock", "", "take the pin from the lock `FILE`, and follow its changes; a relative path is also looked for upwards, within the repository")
	flags.StringVar(&o.Name, "server", "", "the server's `NAME` in the lock file and the log")
	flags.BoolVar(&o.Decoys, "decoys", false, "offer decoy tools, and lock out a client that calls one")
	flags.StringVar(&f.policy, "policy", "", "the policy `FILE`, or a preset: default, strict, audit (default: the lock file's repository's); your own and the machine's are minimums")
	flags.StringVar(&f.listen, "listen", "", "serve clients over HTTP at `[HOST:]PORT`; the host is loopback unless given")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "send this `\"Name: value\"` to the URL")
	flags.StringArrayVar(&f.headerVariables, "header-env", nil, "send a header whose value is in a variable, given as `Name=VARIABLE`")
	flags.StringVar(&f.bearerVariable, "bearer-env", "", "send the token in this `VARIABLE` as the Authorization header")
	choiceFlag(cmd, &f.transport, "transport", "how to reach the URL, if not by trying both", "http", "sse")
	flags.StringSliceVar(&o.Upstream.Network.AllowHosts, "allow-host", nil, "follow redirects to this loopback or private `HOST[:PORT]`")
	flags.StringVar(&o.Upstream.Network.Proxy, "egress-proxy", "", "reach the server through the proxy at `URL`")
	flags.StringVar(&o.Upstream.Network.CAFile, "ca-file", "", "also trust the certificate authorities in `FILE`")
	flags.StringVar(&f.log, "log", "", "the incident log `FILE` (MCPLATCH_LOG; default: mcplatch/incidents.jsonl in your state directory)")
	flags.StringVar(&f.webhook, "alert-webhook-url", "", "post incidents to this `URL` as signed JSON (MCPLATCH_ALERT_WEBHOOK_URL)")
	flags.StringVar(&f.webhookSecret, "alert-webhook-secret", "", "sign them with this `SECRET` (MCPLATCH_ALERT_WEBHOOK_SECRET)")
	flags.StringVar(&f.slack, "alert-slack-url", "", "post incidents to this Slack webhook `URL` (MCPLATCH_ALERT_SLACK_URL)")
	f.oauth.register(cmd)
	return cmd
}

func (f *proxyFlags) run(cmd *cobra.Command, args []string) error {
	o, err := f.resolve(cmd, args)
	if err != nil {
		return f.tell(cmd, err)
	}
	user, err := f.oauth.open(o)
	switch {
	case err != nil:
		return err
	case f.oauth.signOut:
		return signOut(cmd, user)
	case user != nil:
		o.Upstream.Account = user
	}
	path, chosen, err := logPath(f.log)
	if err == nil {
		o.Log, err = incident.Open(path)
	}
	switch {
	case err == nil:
		defer o.Log.Close()
	case chosen:
		return fmt.Errorf("the incident log cannot be opened: %w", err)
	default: // a home that cannot be written must not take the server away
		fmt.Fprintln(o.Notices, "mcplatch: incidents go to standard error only; name a file with --log:", text.Terminal(err.Error()))
	}
	guard, err := proxy.New(o)
	if _, denied := errors.AsType[*proxy.DeniedError](err); denied {
		return &exitError{status: exit.Findings, cause: f.tell(cmd, err)}
	}
	if err != nil {
		return f.tell(cmd, err)
	}
	defer guard.Close()
	if f.oauth.signIn { // only now, since the policy may deny the server
		return signIn(cmd, user)
	}
	// Neither a closed terminal nor a closed pipe may end the proxy before its server.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
	defer stop()
	if f.listen != "" {
		return listenAndProxy(ctx, cmd, guard, f.listen)
	}
	if err := guard.Serve(ctx, cmd.InOrStdin(), cmd.OutOrStdout()); err != nil {
		return unfinished(err)
	}
	return nil
}

// tell passes err on to the client that started the proxy, if one did, and returns it.
func (f *proxyFlags) tell(cmd *cobra.Command, err error) error {
	file, isFile := cmd.InOrStdin().(*os.File)
	if f.listen == "" && !f.oauth.signIn && !f.oauth.signOut && (!isFile || !term.IsTerminal(int(file.Fd()))) {
		proxy.Tell(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), err)
	}
	return err
}

func (f *proxyFlags) resolve(cmd *cobra.Command, args []string) (o proxy.Options, err error) {
	f.options.Lock = proxy.FindLock(f.options.Lock)
	o = f.options
	o.Notices, o.Upstream.Stderr, o.Upstream.Transport = cmd.ErrOrStderr(), cmd.ErrOrStderr(), scan.Transport(f.transport)
	switch dash := cmd.ArgsLenAtDash(); {
	case dash < 0 && len(args) == 1:
		o.Upstream.URL = args[0]
	case dash != 0 || len(args) == 0:
		return o, errors.New("name one server: a URL, or a command after `--`; see `mcplatch proxy --help`")
	case len(f.headers)+len(f.headerVariables) > 0 || f.bearerVariable != "" || f.transport != "":
		return o, errors.New("--header and --transport are for a URL, not a command")
	default:
		o.Upstream.Command, o.Name = args, cmp.Or(o.Name, nameUnlessLocked(o.Lock, args))
	}
	headers, err := f.allHeaders()
	if err != nil {
		return o, err
	}
	if o.Upstream.Header, err = parseHeaders(headers); err != nil {
		return o, err
	}
	if o.Alerts, err = f.sinks(); err != nil {
		return o, err
	}
	machine, err := minimum.OfMachine()
	if err != nil {
		return o, err
	}
	chosen, err := f.loadPolicy(cmd.Context())
	if err != nil {
		return o, err
	}
	o.Policy, o.OverruleAcceptances = machine.Hold(chosen), machine.OverrulesAcceptances()
	noteOverruled(o.Notices, o.Policy)
	return o, nil
}

// allHeaders adds those from variables. As in Codex, only the token has to be set.
func (f *proxyFlags) allHeaders() ([]string, error) {
	headers := slices.Clone(f.headers)
	for _, pair := range f.headerVariables {
		name, variable, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, errors.New("write --header-env as Name=VARIABLE")
		}
		if value := os.Getenv(variable); value != "" {
			headers = append(headers, name+": "+value)
		}
	}
	if f.bearerVariable == "" {
		return headers, nil
	}
	token := os.Getenv(f.bearerVariable)
	if token == "" {
		return nil, fmt.Errorf("the variable %s, which --bearer-env names, is not set; set it before you start the client", f.bearerVariable)
	}
	return append(headers, "Authorization: Bearer "+token), nil
}

func nameUnlessLocked(lock string, command []string) string {
	if lock != "" {
		return ""
	}
	return commandName(command)
}

// loadPolicy returns the policy that is chosen over the machine's, or nil. It never reads one from
// the working directory: any repository that the user opens could then switch the checks off.
func (f *proxyFlags) loadPolicy(ctx context.Context) (*policies.Policy, error) {
	choice := policyFlags{source: f.policy}
	if choice.source == "" && f.options.Lock != "" {
		beside := filepath.Join(filepath.Dir(f.options.Lock), scan.PolicyPath)
		if _, err := os.Stat(beside); err == nil {
			choice.source = beside
		}
	}
	if choice.source == "" {
		return nil, nil
	}
	return choice.choose(ctx, gate.Input{})
}

func (f *proxyFlags) sinks() ([]*alert.Sink, error) {
	return alert.Sinks(
		cmp.Or(f.webhook, os.Getenv("MCPLATCH_ALERT_WEBHOOK_URL")),
		cmp.Or(f.webhookSecret, os.Getenv("MCPLATCH_ALERT_WEBHOOK_SECRET")),
		cmp.Or(f.slack, os.Getenv("MCPLATCH_ALERT_SLACK_URL")))
}

// listenAddress fills in the loopback host, and lets no other go without a token.
func listenAddress(given, token string) (string, error) {
	if !strings.Contains(given, ":") {
		given = ":" + given
	}
	host, port, err := net.SplitHostPort(given)
	if host = cmp.Or(host, "127.0.0.1"); err != nil {
		return "", errors.New("write --listen as PORT or HOST:PORT")
	}
	if !relay.IsLoopback(host) && token == "" {
		return "", fmt.Errorf("anyone who can reach %s could use the server as you; set %s, or listen on loopback", host, listenTokenVariable)
	}
	return net.JoinHostPort(host, port), nil
}

func listenAndProxy(ctx context.Context, cmd *cobra.Command, guard *proxy.Proxy, given string) error {
	token := os.Getenv(listenTokenVariable)
	address, err := listenAddress(given, token)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return unfinished(err)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "mcplatch: listening on http://%s/mcp\n", listener.Addr())
	server := &http.Server{Handler: guard.Handler(token), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // Serve then returns
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return unfinished(err)
	}
	return nil
}
