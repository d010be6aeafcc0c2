package supply

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"mcplatch/internal/advice"
	"mcplatch/internal/rawjson"
	"mcplatch/internal/version"
	"mcplatch/scan/wire"
)

const (
	smallReply         = 4 << 20
	largeReply         = 64 << 20 // the longest packuments have some tens of megabytes
	largeRepliesAtOnce = 2
	maxRedirects       = 5
	maxTries           = 3
	firstPause         = 200 * time.Millisecond
	longestPause       = 10 * time.Second
)

var errUnreadable = errors.New("gave an answer that is not in its API's format")

// A service is a registry or the advisory service, behind the address guard.
type service struct {
	name, base string
	client     *http.Client
	large      chan struct{} // holds a place for each large reply that is in memory
	// exhausted holds, by base, the refusal of a service that has had enough. It is not asked again.
	exhausted *sync.Map
}

func newService(name, base string, client *http.Client, large chan struct{}) *service {
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		switch {
		case len(via) > maxRedirects:
			return errors.New("it redirects too often")
		case next.URL.Scheme != "https" && via[0].URL.Scheme == "https":
			return errors.New("it redirects to an unencrypted address")
		case next.URL.Host != via[0].URL.Host:
			next.Header.Del("Authorization")
		}
		return nil
	}
	return &service{name: name, base: base, client: client, large: large, exhausted: new(sync.Map)}
}

// at returns the service at another address, behind the same guard.
func (s *service) at(base string) *service {
	other := *s
	other.base = base
	return &other
}

type request struct {
	method, path        string
	accept, token, etag string
	body                []byte
	limit               int
	// read is given the body of a 200, and reports whether it made sense. Without it the body is not read.
	read func(body []byte) bool
}

// readJSON passes on only a well-formed object.
func readJSON(read func([]byte) bool) func([]byte) bool {
	return func(body []byte) bool {
		body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
		return rawjson.IsObject(body) && rawjson.Valid(body) && read(body)
	}
}

// A statusError is any answer but 200.
type statusError struct {
	service string
	status  int
	header  http.Header
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.service, e.status, http.StatusText(e.status))
}

func statusOf(err error) int {
	if answer, ok := errors.AsType[*statusError](err); ok {
		return answer.status
	}
	return 0
}

func refused(err error) bool {
	return statusOf(err) == http.StatusUnauthorized || statusOf(err) == http.StatusForbidden
}

// do sends a request, and tries again while the service says that it is busy.
func (s *service) do(ctx context.Context, r request) (http.Header, error) {
	for try := 1; ; try++ {
		if refusal, ok := s.exhausted.Load(s.base); ok {
			return nil, refusal.(error)
		}
		header, err := s.send(ctx, r)
		status := statusOf(err)
		if status != http.StatusTooManyRequests && (status < http.StatusInternalServerError || status == http.StatusNotImplemented) {
			return header, err
		}
		pause := max(retryAfter(header), firstPause*time.Duration(try))
		if try == maxTries || pause > longestPause {
			if err = fmt.Errorf("%w; run the check again later", err); status == http.StatusTooManyRequests {
				s.exhausted.Store(s.base, err)
			}
			return nil, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, err
		}
	}
}

func retryAfter(header http.Header) time.Duration {
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseUint(header.Get("Retry-After"), 10, 31) // too large a number gives the largest
	return time.Duration(seconds) * time.Second
}

func (s *service) send(ctx context.Context, r request) (http.Header, error) {
	out, err := http.NewRequestWithContext(ctx, cmp.Or(r.method, http.MethodGet), s.base+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, s.failure(err)
	}
	out.Header.Set("Accept", r.accept)
	out.Header.Set("User-Agent", "mcplatch/"+version.String())
	if r.body != nil {
		out.Header.Set("Content-Type", "application/json")
	}
	if r.token != "" {
		out.Header.Set("Authorization", "Bearer "+r.token)
	}
	if r.etag != "" {
		out.Header.Set("If-None-Match", r.etag)
	}
	response, err := s.client.Do(out)
	if err != nil {
		return nil, s.failure(err)
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode != http.StatusOK:
		return response.Header, &statusError{s.name, response.StatusCode, response.Header}
	case r.read == nil:
		return response.Header, nil
	}
	return response.Header, s.receive(ctx, response, r)
}

func (s *service) receive(ctx context.Context, response *http.Response, r request) error {
	tooLarge := fmt.Errorf("%s gave an answer over the limit of %d MiB", s.name, r.limit>>20)
	if response.ContentLength > int64(r.limit) {
		return tooLarge
	}
	var body bytes.Buffer
	_, err := body.ReadFrom(io.LimitReader(response.Body, smallReply+1))
	if err == nil && body.Len() > smallReply && r.limit > smallReply {
		select {
		case s.large <- struct{}{}:
			defer func() { <-s.large }()
			_, err = body.ReadFrom(io.LimitReader(response.Body, int64(r.limit-smallReply)))
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	switch {
	case err != nil:
		return s.failure(err)
	case body.Len() > r.limit:
		return tooLarge
	case !r.read(body.Bytes()):
		return fmt.Errorf("%s %w", s.name, errUnreadable)
	}
	return nil
}

// failure leaves out the URL, which may hold the operator's credentials.
func (s *service) failure(err error) error {
	if blocked, ok := errors.AsType[*wire.BlockedError](err); ok {
		return fmt.Errorf("%s was not asked, as %w; if it is yours, %s", s.name, blocked, advice.AllowService)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s did not answer in time; run the check again later", s.name)
	}
	return fmt.Errorf("%s could not be reached: %w", s.name, err)
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Host
}
