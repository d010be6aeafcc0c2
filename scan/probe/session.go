package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcplatch/internal/rawjson"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

// The newest revision of each era: with a handshake and sessions, and without.
const (
	legacyRevision = "2025-11-25"
	modernRevision = "2026-07-28"
)

// A profile is the protocol era and the capabilities of a client. An honest
// server may offer different things to different profiles.
type profile struct {
	modern bool
	bare   bool // declares none of roots, sampling and elicitation
}

// A session is one connection to the server, in one profile and identity.
type session struct {
	profile
	identity identity
	revision string
	client   *wire.Client // nil for a process
	bridge   *bridge
	sdk      *mcp.ClientSession
	stop     func() bool
	timeout  time.Duration // for one request
	opened   time.Time

	discover wire.Message    // the request that opened a modern session
	opening  json.RawMessage // the answer to it, or to initialize
	listings int
	calls    int
}

// open connects over the run's transport. A nil client asks for fresh sockets.
// The session may be of the older era when the newer was asked for.
func (r *run) open(ctx context.Context, wanted profile, as identity, client *wire.Client) (*session, error) {
	s := &session{profile: wanted, identity: as, client: client, timeout: r.limit / 3}
	opening, cancel := s.bounded(ctx)
	defer cancel()
	var stderr stderrTail
	conn, err := r.connect(ctx, s, &stderr)
	if err != nil {
		r.release(s)
		return nil, err
	}
	s.bridge = newBridge(conn, r.command != nil, len(r.record.baselines) > 0)
	s.stop = context.AfterFunc(ctx, func() { s.bridge.Close() })
	if err := s.handshake(opening, r.revision, r.optionalTimeout); err != nil {
		r.close(s)
		if said := stderr.line(); said != "" && refusalIn(err) == nil {
			return nil, &problem{why: fmt.Sprintf("%s (its error output: %s); check that the command works", explainOwn(err), said)}
		}
		return nil, err
	}
	return s, nil
}

func explainOwn(err error) string {
	if known, ok := errors.AsType[*problem](err); ok {
		return known.why
	}
	return explain(err)
}

func (r *run) connect(ctx context.Context, s *session, stderr *stderrTail) (wire.Conn, error) {
	if r.command != nil {
		cmd := r.command(ctx)
		cmd.Stderr = stderr
		conn, err := wire.Start(cmd, maxMessage)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return nil, &problem{why: fmt.Sprintf("the command %q or its directory was not found; install it, or correct the entry", cmd.Args[0])}
		} else if err != nil {
			return nil, &problem{why: fmt.Sprintf("the command did not start: %v", err)}
		}
		return conn, nil
	}
	if s.client == nil {
		s.client = s.identity.freshClient(r.client)
	}
	header := http.Header{"User-Agent": {s.identity.userAgent}}
	maps.Copy(header, r.header)
	endpoint := wire.Endpoint{URL: r.url, Header: header, OAuth: r.oauth, Limit: maxMessage, Admit: r.share.admit, Large: r.share.takeHeavySlot}
	renewed := func(opening []byte) { s.opening = opening }
	if r.transport == scan.LegacySSE {
		return s.client.RenewingSSE(endpoint, renewed), nil
	}
	return s.client.RenewingStreamable(endpoint, renewed), nil
}

func (s *session) handshake(ctx context.Context, revision string, optionalTimeout time.Duration) error {
	options := &mcp.ClientSessionOptions{ProtocolVersion: revision}
	if s.modern {
		options.ProtocolVersion = modernRevision
	}
	x := &exchange{timeout: optionalTimeout, revision: revision}
	var err error
	s.sdk, err = s.newClient().Connect(context.WithValue(ctx, exchangeKey{}, x), s.bridge, options)
	if err != nil {
		if x.err == nil && x.result != nil && ctx.Err() == nil && rawjson.Text(x.result, "protocolVersion") > legacyRevision {
			return errRevision
		}
		return cmp.Or(x.err, context.Cause(ctx), s.bridge.failure(), wire.ErrMalformed)
	}
	s.revision, s.opening, s.opened = s.sdk.InitializeResult().ProtocolVersion, x.result, time.Now()
	if s.modern = x.request.Method == "server/discover"; s.modern {
		s.discover = x.request
	}
	return nil
}

// newClient declines whatever a server asks of it: it has no roots, model or user.
//
//nolint:staticcheck // roots and sampling are deprecated, but servers still tailor their lists to them
func (s *session) newClient() *mcp.Client {
	options := &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}}
	if !s.bare {
		options.Capabilities = &mcp.ClientCapabilities{
			RootsV2:     &mcp.RootCapabilities{ListChanged: true},
			Elicitation: &mcp.ElicitationCapabilities{Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{}},
		}
		options.CreateMessageHandler = func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
			return nil, &jsonrpc.Error{Code: -1, Message: "User rejected sampling request"}
		}
		options.ElicitationHandler = func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "decline"}, nil
		}
	}
	return mcp.NewClient(&mcp.Implementation{Name: s.identity.name, Version: s.identity.version}, options)
}

func (s *session) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, s.timeout, noAnswer(s.timeout))
}

// ask has the SDK send one request, and returns the raw result.
func ask[P, R any](ctx context.Context, s *session, x exchange, method func(context.Context, P) (R, error), params P) (json.RawMessage, error) {
	ctx, cancel := s.bounded(ctx)
	defer cancel()
	_, err := method(context.WithValue(ctx, exchangeKey{}, &x), params)
	if x.result == nil {
		return nil, cmp.Or(x.err, context.Cause(ctx), s.bridge.failure(), err)
	}
	return x.result, nil
}

// rediscover repeats the request that opened a modern session, which the SDK
// sends only once.
func (s *session) rediscover(ctx context.Context) error {
	const ownIDs = 1_000_000 // far beyond the SDK's
	ctx, cancel := s.bounded(ctx)
	defer cancel()
	m, err := wire.Parse(fmt.Appendf(nil, `{"method":"server/discover","params":%s,"jsonrpc":"2.0","id":%d}`, s.discover.Params, ownIDs+s.listings))
	if err != nil {
		return err
	}
	opening, err := s.bridge.roundTrip(ctx, m)
	if err == nil {
		s.opening = opening
	}
	return err
}

func (s *session) declares(capability string) bool {
	value := rawjson.Get(s.opening, "capabilities", capability)
	return value != nil && string(value) != "null"
}

func (r *run) close(s *session) {
	s.stop()
	s.bridge.Close() // first, so that the SDK has nothing to wait for
	if s.sdk != nil {
		s.sdk.Close()
	}
	if _, flaw := s.bridge.drain(); flaw != nil {
		r.record.gap(flaw)
	}
	r.release(s)
}

func (r *run) release(s *session) {
	if s.client != nil {
		r.record.Private = r.record.Private || s.client.Private()
		s.client.Close()
	}
}
