package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
)

const (
	maxRedirects  = 5
	maxErrorBody  = 64 << 10
	largeBody     = 512 << 10
	eventStream   = "text/event-stream"
	versionHeader = "Mcp-Protocol-Version"
)

var (
	// ErrNotMCP is wrapped when an HTTP server answers, but with something else.
	ErrNotMCP = errors.New("it does not answer as an MCP server")
	// ErrStrayed is wrapped when a server sends the client where it may not go.
	ErrStrayed = errors.New("the server pointed elsewhere")
	// ErrHungUp is wrapped when a server closes the socket in place of any answer.
	ErrHungUp = errors.New("it hung up")
	// ErrSignIn is wrapped with the error of an endpoint's OAuth handler.
	ErrSignIn = errors.New("sign-in failed")
)

// An Endpoint is an HTTP server and what to send it.
type Endpoint struct {
	URL *url.URL // its user name and password are not sent
	// Header and OAuth's tokens go to the URL's own origin only, but for the User-Agent.
	Header http.Header
	OAuth  auth.OAuthHandler
	Limit  int // bytes in one message, once decompressed
	// Admit, if set, is asked before each HTTP request, redirects included.
	Admit func(*url.URL) error
	// Large, if set, is asked before reading on in a message of over 512 KiB,
	// so that many connections do not fill their limits at once.
	Large func(context.Context) error
}

// A StatusError is an HTTP answer that is not a success.
type StatusError struct {
	Code       int
	RetryAfter time.Duration
	Reply      Message // the JSON-RPC error in the body, if Reply.Error is set

	body string // if it is no such error
}

func (e *StatusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Code, http.StatusText(e.Code)))
}

type request struct {
	method string
	url    *url.URL
	header http.Header
	body   []byte
}

// do returns a successful response, after any redirects and one sign-in.
func (l *link) do(ctx context.Context, r request) (*http.Response, error) {
	signedIn := l.OAuth == nil
	for redirects := 0; ; {
		sent, response, err := l.roundTrip(ctx, r)
		if _, blocked := errors.AsType[*BlockedError](err); blocked && redirects > 0 {
			return nil, fmt.Errorf("%w: it redirects to a local or private address", ErrStrayed)
		}
		if err != nil {
			return nil, err
		}
		switch code := response.StatusCode; {
		case code/100 == 2:
			if l.Large != nil {
				response.Body = &meteredBody{ReadCloser: response.Body, events: mediaType(response) == eventStream, large: func() error { return l.Large(ctx) }}
			}
			return response, nil
		case isRedirect(response):
			response.Body.Close()
			redirects++
			if r.url, err = redirect(r.url, response.Header.Get("Location"), redirects); err != nil {
				return nil, err
			}
		case (code == http.StatusUnauthorized || code == http.StatusForbidden) && !signedIn && sameOrigin(r.url, l.URL):
			signedIn = true
			if err := l.signIn(ctx, sent, response); err != nil {
				return nil, err
			}
		default:
			return nil, statusError(response)
		}
	}
}

// signIn answers a refusal. Some servers give a 401 in a session that they have
// forgotten, and without a challenge that is no reason to open a browser.
func (l *link) signIn(ctx context.Context, sent *http.Request, response *http.Response) error {
	var suspected *StatusError // of being about the session
	if response.StatusCode == http.StatusUnauthorized && sent.Header.Get(sessionHeader) != "" {
		refusal, challenged := statusError(response), response.Header.Get("Www-Authenticate") != ""
		response.Body = http.NoBody
		if refusal.namesSession() && !challenged {
			return refusal
		}
		if refusal.namesSession() || !challenged {
			suspected = refusal
		}
	}
	err := l.OAuth.Authorize(ctx, sent, response)
	if err == nil {
		return nil
	}
	if err = fmt.Errorf("%w: %w", ErrSignIn, err); suspected != nil && sent.Header.Get("Authorization") == "" {
		return &failedSignIn{err, suspected}
	}
	return err
}

type meteredBody struct {
	io.ReadCloser
	events bool // count each event by itself
	read   int
	large  func() error
}

func (b *meteredBody) Read(p []byte) (int, error) {
	if b.read >= largeBody {
		if err := b.large(); err != nil {
			return 0, err
		}
	}
	n, err := b.ReadCloser.Read(p)
	if b.events && (bytes.Contains(p[:n], []byte("\n\n")) || bytes.Contains(p[:n], []byte("\n\r\n"))) {
		b.read = 0
	}
	b.read += n
	return n, err
}

// isRedirect leaves out a 303 to a POST, which says that the request has been carried out.
func isRedirect(response *http.Response) bool {
	done := response.StatusCode == http.StatusSeeOther && response.Request.Method == http.MethodPost
	return response.StatusCode/100 == 3 && response.Header.Get("Location") != "" && !done
}

func redirect(from *url.URL, location string, count int) (*url.URL, error) {
	to, err := from.Parse(location)
	switch {
	case count > maxRedirects:
		return nil, fmt.Errorf("%w: it redirects more than %d times", ErrStrayed, maxRedirects)
	case err != nil || to.Scheme != "http" && to.Scheme != "https":
		return nil, fmt.Errorf("%w: it redirects to something that is not a web address", ErrStrayed)
	}
	return to, nil
}

func (l *link) roundTrip(ctx context.Context, r request) (*http.Request, *http.Response, error) {
	if l.Admit != nil {
		if err := l.Admit(r.url); err != nil {
			return nil, nil, err
		}
	}
	target := *r.url
	target.User = nil
	sent, err := http.NewRequestWithContext(ctx, r.method, target.String(), bytes.NewReader(r.body))
	if err != nil {
		return nil, nil, err
	}
	if sameOrigin(r.url, l.URL) {
		maps.Copy(sent.Header, l.Header)
		if err := l.authorize(sent); err != nil {
			return nil, nil, fmt.Errorf("%w: %w", ErrSignIn, err)
		}
	} else if agent := l.Header.Get("User-Agent"); agent != "" {
		sent.Header.Set("User-Agent", agent)
	}
	maps.Copy(sent.Header, r.header)
	l.cookies.addTo(sent)
	if l.client.likeNode {
		addNodeHeaders(sent.Header)
	}
	transport := l.client.requests
	if r.method == http.MethodGet {
		transport = l.client.streams
	}
	response, err := transport.RoundTrip(sent)
	if err == nil {
		l.cookies.keep(response)
		decompress(response)
	} else if errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", ErrHungUp, err)
	}
	return sent, response, err
}

func (l *link) authorize(r *http.Request) error {
	if l.OAuth == nil {
		return nil
	}
	source, err := l.OAuth.TokenSource(r.Context())
	if err != nil || source == nil {
		return err
	}
	token, err := source.Token()
	if err == nil {
		token.SetAuthHeader(r)
	}
	return err
}

func statusError(response *http.Response) *StatusError {
	defer response.Body.Close()
	failure := &StatusError{Code: response.StatusCode}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 20); err == nil {
		failure.RetryAfter = time.Duration(seconds) * time.Second
	}
	if mediaType(response) == eventStream {
		discard(response)
	} else if body, err := readAll(response.Body, maxErrorBody); err == nil {
		if reply, err := Parse(body); err == nil && reply.Error != nil {
			failure.Reply = reply
		} else {
			failure.body = string(body)
		}
	}
	return failure
}

// discard reads a short body to its end, so that the socket is used again.
func discard(response *http.Response) {
	if response.ContentLength >= 0 && response.ContentLength <= maxErrorBody || mediaType(response) != eventStream {
		_, _ = io.CopyN(io.Discard, response.Body, maxErrorBody) // at worst the socket is closed
	}
	response.Body.Close()
}

func readAll(r io.Reader, limit int) ([]byte, error) {
	data := make([]byte, 0, 2049) // doubles to just over a power of two, as limits are
	for {
		if len(data) == cap(data) {
			data = append(make([]byte, 0, min(2*len(data), limit+1)), data...)
		}
		n, err := r.Read(data[len(data):cap(data)])
		switch data = data[:len(data)+n]; {
		case len(data) > limit:
			return nil, tooLarge(limit)
		case errors.Is(err, io.EOF):
			return bytes.TrimPrefix(data, []byte(byteOrderMark)), nil
		case err != nil:
			return nil, err
		}
	}
}

func mediaType(response *http.Response) string {
	media, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(media))
}

// openStream GETs an event stream.
func (l *link) openStream(ctx context.Context, header http.Header) (*http.Response, error) {
	header.Set("Accept", eventStream)
	response, err := l.do(ctx, request{method: http.MethodGet, url: l.URL, header: header})
	if err == nil && mediaType(response) != eventStream {
		response.Body.Close()
		return nil, ErrNotMCP
	}
	return response, err
}
