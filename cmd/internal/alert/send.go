package alert

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"mcplatch/internal/version"
)

const (
	// SignatureHeader holds [Sign] of a webhook's body.
	SignatureHeader = "X-Mcplatch-Signature-256"

	attemptTimeout = 10 * time.Second
	maxAttempts    = 5
	firstPause     = 250 * time.Millisecond
	maxPause       = 30 * time.Second
)

// A Sink is one place that takes alerts. It is safe for concurrent use. Its
// address is a secret, and no error repeats it.
type Sink struct {
	url    string
	secret string // empty for Slack
}

// Webhook returns a sink that posts JSON, signed with the secret.
func Webhook(address, secret string) (*Sink, error) {
	if secret == "" {
		return nil, errors.New("the alert webhook needs a secret to sign with")
	}
	return newSink("the alert webhook's", address, secret)
}

// Slack returns a sink for one of Slack's incoming webhooks.
func Slack(address string) (*Sink, error) { return newSink("the Slack", address, "") }

func newSink(whose, address, secret string) (*Sink, error) {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil, fmt.Errorf("%s address is not a URL; it looks like https://HOST/PATH", whose)
	}
	return &Sink{url: address, secret: secret}, nil
}

// Name is "webhook" or "slack".
func (s *Sink) Name() string {
	if s.secret == "" {
		return "slack"
	}
	return "webhook"
}

// Sign returns "sha256=" and the hex HMAC of the body, as GitHub signs its own webhooks.
func Sign(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

// Send delivers an alert. It tries again, with growing pauses, after a failure
// that may pass, so it can take a minute or more: keep it off a request's path.
func (s *Sink) Send(ctx context.Context, a Alert) error {
	encode := a.webhookBody
	if s.secret == "" {
		encode = a.slackBody
	}
	body, err := encode()
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		pause, err := s.post(ctx, body, firstPause<<(attempt-1))
		if err == nil {
			return nil
		}
		if pause > 0 && pause <= maxPause && attempt < maxAttempts {
			select {
			case <-time.After(pause):
				continue
			case <-ctx.Done():
			}
		}
		return fmt.Errorf("sending the %s alert: %w", s.Name(), err)
	}
}

// post makes one attempt. After a failure it says how long to pause before the
// next, or zero if another would fail too.
func (s *Sink) post(ctx context.Context, body []byte, pause time.Duration) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(body))
	if err != nil {
		return 0, errors.Unwrap(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "mcplatch/"+version.String())
	if s.secret != "" {
		req.Header.Set(SignatureHeader, Sign(s.secret, body))
	}
	// A redirect would drop the body, and could then pass for a delivery.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return pause, errors.Unwrap(err) // without the address
	}
	resp.Body.Close()
	status := resp.StatusCode
	if status < http.StatusMultipleChoices {
		return 0, nil
	}
	if status < http.StatusInternalServerError && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout {
		return 0, fmt.Errorf("the receiver answered %d; check its address and secret", status)
	}
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 31); err == nil {
		pause = max(pause, time.Duration(seconds)*time.Second)
	}
	return pause, fmt.Errorf("the receiver answered %d", status)
}

// Sinks returns a sink for each address that is not empty.
func Sinks(webhookURL, webhookSecret, slackURL string) ([]*Sink, error) {
	var sinks []*Sink
	var problems error
	add := func(sink *Sink, err error) { sinks, problems = append(sinks, sink), errors.Join(problems, err) }
	if webhookURL != "" {
		add(Webhook(webhookURL, webhookSecret))
	}
	if slackURL != "" {
		add(Slack(slackURL))
	}
	return sinks, problems
}
