package gitea

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"mcplatch/forge"
	"mcplatch/scan/text"
)

const (
	maxAttempts    = 3
	attemptTimeout = time.Minute
	maxReply       = 64 << 20
	maxRedirects   = 3
)

var (
	errNotGitea = errors.New("the reply is not from Gitea's API; check the address, and any proxy before it")
	errTooLarge = errors.New("the reply is too large")
)

// replyLimit is the context key for a limit in bytes below maxReply.
type replyLimit struct{}

// A transport adds the token, bounds each request, and repeats those that can safely be
// repeated. It turns a refusal into an error, since the SDK's errors keep no status.
type transport struct {
	api   *url.URL
	token string
	next  http.RoundTripper
}

// checkRedirect follows a renamed repository.
func checkRedirect(req *http.Request, via []*http.Request) error {
	switch {
	case len(via) > maxRedirects:
		return errors.New("too many redirects")
	case req.Method != via[0].Method:
		return errors.New("a redirect would turn a write into a read; use the repository's present name")
	}
	return nil
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != t.api.Scheme || !strings.EqualFold(req.URL.Host, t.api.Host) {
		return nil, fmt.Errorf("refused a redirect to %s://%s; if that is Gitea, use it as the API's address", req.URL.Scheme, req.URL.Host)
	}
	for attempt := 1; ; attempt++ {
		resp, err := t.send(req)
		// A POST makes something new, so its caller looks before it tries again.
		if err == nil || !passing(err) || req.Method == http.MethodPost || attempt == maxAttempts || !pause(req.Context(), 125*time.Millisecond<<attempt) {
			return resp, err
		}
	}
}

// passing reports whether a failure may be gone in a moment.
func passing(err error) bool {
	if reply, ok := errors.AsType[*replyError](err); ok {
		return reply.status >= http.StatusInternalServerError
	}
	return !errors.Is(err, errTooLarge) && !errors.As(err, new(*forge.LimitError))
}

// send makes one attempt. It reads the whole reply, so that one that breaks off is a failure.
func (t *transport) send(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(req.Context(), attemptTimeout)
	defer cancel()
	req = req.Clone(ctx)
	if req.GetBody != nil {
		req.Body, _ = req.GetBody() // a buffer's cannot fail
	}
	if t.token != "" {
		req.Header.Set("Authorization", "token "+t.token)
	}
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	limit, lower := ctx.Value(replyLimit{}).(int64)
	if !lower {
		limit = maxReply
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, limit+1))
	switch {
	case err != nil:
		return nil, err
	case resp.StatusCode == http.StatusTooManyRequests:
		return nil, limitOf(resp)
	case resp.StatusCode >= http.StatusBadRequest:
		var reply struct{ Message string }
		_ = json.Unmarshal(body, &reply) // a proxy's page has no message
		return nil, &replyError{resp.StatusCode, text.Truncate(text.Redact(reply.Message, t.token), 200)}
	case int64(len(body)) > limit:
		return nil, fmt.Errorf("%w: over %d MiB", errTooLarge, limit>>20)
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// limitOf reads the answer of a proxy. Gitea has no rate limit of its own.
func limitOf(resp *http.Response) error {
	wait := time.Minute
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 16); err == nil {
		wait = time.Duration(seconds) * time.Second
	}
	return &forge.LimitError{Until: time.Now().Add(wait)}
}

func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}

// A replyError is Gitea's answer to a request that it did not carry out.
type replyError struct {
	status  int
	message string
}

func (e *replyError) Error() string {
	said := strings.TrimSpace(fmt.Sprintf("Gitea answered %d %s", e.status, e.message))
	if e.status == http.StatusUnauthorized {
		said += "; check the token"
	}
	return said
}

func (e *replyError) Unwrap() error {
	switch e.status {
	case http.StatusUnauthorized:
		return ErrToken
	case http.StatusForbidden, http.StatusLocked: // the latter for an archived repository
		return forge.ErrDenied
	case http.StatusNotFound, http.StatusGone:
		return forge.ErrNotFound
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return forge.ErrRejected
	}
	return nil
}

func answered(err error, status int) bool {
	reply, ok := errors.AsType[*replyError](err)
	return ok && reply.status == status
}

// explain turns the SDK's errors into short ones that hold no address.
func explain(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	if errors.As(err, new(*json.SyntaxError)) {
		return errNotGitea
	}
	return err
}
