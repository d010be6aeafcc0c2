package github

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"mcplatch/forge"
)

const (
	maxAttempts    = 4
	attemptTimeout = time.Minute
	maxReply       = 64 << 20
	// History is optional, so a search waits less than anything else.
	maxSearchWait = 20 * time.Second
)

// A transport authenticates requests, obeys rate limits and repeats what can
// safely be repeated.
type transport struct {
	api     *url.URL
	token   string
	next    http.RoundTripper
	maxWait time.Duration
	writes  *rate.Limiter

	mu      sync.Mutex
	resumes map[bool]time.Time // by whether it is a search, which has a limit of its own
}

// The context keys that say how to treat a request.
type (
	once      struct{} // doing it twice would show, as with a new comment
	reading   struct{} // it is a POST that writes nothing
	streaming struct{} // the reply is too large to hold, and may come from another host
)

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	if req.URL.Scheme != t.api.Scheme || req.URL.Host != t.api.Host {
		// Neither the token nor a transport that adds one may follow a redirect away.
		return http.DefaultTransport.RoundTrip(req)
	}
	search := strings.HasPrefix(req.URL.Path, t.api.Path+"search/")
	patience := t.maxWait
	if search {
		patience = min(patience, maxSearchWait)
	}
	if req.Method != http.MethodGet && ctx.Value(reading{}) == nil && patience > 0 {
		if err := t.writes.Wait(ctx); err != nil {
			return nil, err
		}
	}
	for attempt := 1; ; attempt++ {
		if until := t.resume(search, time.Time{}); !pause(ctx, time.Until(until), &patience) {
			return nil, &forge.LimitError{Until: until}
		}
		resp, body, err := t.send(req)
		if until, limited := limitedUntil(resp, body, attempt); limited {
			if t.resume(search, until); attempt == maxAttempts {
				return nil, &forge.LimitError{Until: until}
			}
			continue
		}
		if err == nil && resp.StatusCode < http.StatusInternalServerError {
			return resp, nil
		}
		// A caller that must check before repeating a write gets the pause too.
		if attempt == maxAttempts || !pause(ctx, backoff(resp, attempt), &patience) || ctx.Value(once{}) != nil {
			return resp, err
		}
	}
}

// resume returns when requests may be sent again, after noting a new such time.
func (t *transport) resume(search bool, until time.Time) time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	if until.After(t.resumes[search]) {
		t.resumes[search] = until
	}
	return t.resumes[search]
}

// send makes one attempt. It reads the whole reply, so that one that breaks off
// counts as a failed attempt.
func (t *transport) send(req *http.Request) (*http.Response, []byte, error) {
	ctx, stream := req.Context(), req.Context().Value(streaming{}) != nil
	if !stream {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, attemptTimeout)
		defer cancel()
	}
	req = req.Clone(ctx)
	if req.GetBody != nil {
		req.Body, _ = req.GetBody() // a buffer's cannot fail
	}
	if t.token != "" {
		req.Header.Set("Authorization", "Bearer "+t.token)
	}
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, nil, err
	}
	if resp.StatusCode != http.StatusForbidden && resp.StatusCode != http.StatusTooManyRequests {
		// go-github would refuse later requests by itself, without waiting.
		resp.Header.Del("X-Ratelimit-Reset")
	}
	if stream && resp.StatusCode == http.StatusOK {
		return resp, nil, nil
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	if err != nil {
		return nil, nil, err
	}
	if len(body) > maxReply {
		return nil, nil, fmt.Errorf("the reply is larger than %d MiB", maxReply>>20)
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, body, nil
}

// limitedUntil tells a rate limit from a refusal, which shares its status.
func limitedUntil(resp *http.Response, body []byte, attempt int) (time.Time, bool) {
	if resp == nil || resp.StatusCode != http.StatusForbidden && resp.StatusCode != http.StatusTooManyRequests {
		return time.Time{}, false
	}
	if wait, ok := retryAfter(resp); ok {
		return time.Now().Add(wait), true
	}
	exhausted := resp.Header.Get("X-Ratelimit-Remaining") == "0"
	if reset, err := strconv.ParseInt(resp.Header.Get("X-Ratelimit-Reset"), 10, 64); exhausted && err == nil {
		return time.Unix(reset+1, 0), true // the header is rounded down
	}
	limited := exhausted || resp.StatusCode == http.StatusTooManyRequests || bytes.Contains(bytes.ToLower(body), []byte("rate limit"))
	return time.Now().Add(time.Duration(attempt) * time.Minute), limited
}

func retryAfter(resp *http.Response) (time.Duration, bool) {
	value := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	at, err := http.ParseTime(value)
	return time.Until(at), err == nil
}

func backoff(resp *http.Response, attempt int) time.Duration {
	if resp != nil {
		if wait, ok := retryAfter(resp); ok {
			return wait
		}
	}
	return 125 * time.Millisecond << attempt
}

// pause waits, unless that would take more patience than is left.
func pause(ctx context.Context, wait time.Duration, patience *time.Duration) bool {
	if wait <= 0 {
		return true
	}
	if wait > *patience {
		return false
	}
	*patience -= wait
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
