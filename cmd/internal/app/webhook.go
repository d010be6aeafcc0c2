package app

import (
	"bytes"
	"context"
	"crypto/hmac"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"mcplatch/cmd/internal/alert"
	"mcplatch/scan/text"
)

const (
	// maxBody is the most that GitHub sends.
	maxBody = 25 << 20
	// A body has to be read before its signature can be checked. Those over
	// largeBody share a budget, so that strangers cannot fill the memory.
	largeBody       = 256 << 10
	largeBodyBudget = 2 * maxBody

	maxGUID = 100
)

// An outcome is what became of a delivery: a label for metrics, and a status for the sender.
type outcome struct {
	name   string
	status int
}

var (
	accepted  = outcome{"accepted", http.StatusAccepted}
	duplicate = outcome{"duplicate", http.StatusOK}
	ignored   = outcome{"ignored", http.StatusOK}
	forged    = outcome{"forged", http.StatusUnauthorized}
	oversized = outcome{"oversized", http.StatusRequestEntityTooLarge}
	malformed = outcome{"malformed", http.StatusBadRequest}
	unstored  = outcome{"unstored", http.StatusServiceUnavailable}
)

func (a *App) webhook(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	result := a.receive(w, r)
	a.metrics.deliveries.WithLabelValues(result.name).Inc()
	a.metrics.acknowledging.Observe(time.Since(began).Seconds())
	log := a.log.Debug
	if result.status >= http.StatusBadRequest {
		log = a.log.Warn
	}
	details := []any{"outcome", result.name, "guid", text.Truncate(r.Header.Get("X-GitHub-Delivery"), maxGUID), "from", r.RemoteAddr}
	if result == forged || result == malformed {
		details = append(details, "advice", "if the webhook is yours, give it the value of --webhook-secret and the content type application/json")
	}
	log("delivery", details...)
	answer(w, result.status)
}

// receive reads GitHub's headers, which Gitea and Forgejo send too.
func (a *App) receive(w http.ResponseWriter, r *http.Request) outcome {
	signature := strings.ToLower(r.Header.Get("X-Hub-Signature-256"))
	size := r.ContentLength
	switch {
	case size > maxBody:
		return oversized
	case !strings.HasPrefix(signature, "sha256="):
		return forged
	}
	body := &budgetedBody{app: a}
	defer func() { a.bodies.Release(body.held) }()
	if err := body.read(http.MaxBytesReader(w, r.Body, maxBody), size); errors.As(err, new(*http.MaxBytesError)) {
		return oversized
	} else if errors.Is(err, errNoRoom) {
		return unstored
	} else if err != nil {
		return malformed
	}
	if !hmac.Equal([]byte(signature), []byte(alert.Sign(a.config.WebhookSecret, body.Bytes()))) {
		return forged
	}
	guid := r.Header.Get("X-GitHub-Delivery")
	if guid == "" || len(guid) > maxGUID {
		guid = signature
	}
	return a.accept(r.Context(), guid, r.Header.Get("X-GitHub-Event"), body.Bytes())
}

// accept stores a delivery that is known to be the forge's.
func (a *App) accept(ctx context.Context, guid, event string, body []byte) outcome {
	if !json.Valid(body) {
		return malformed
	}
	delivery, relevant := a.host.read(event, parsePayload(body))
	if !relevant {
		return ignored
	}
	delivery.GUID = guid
	fresh, err := a.store.Accept(ctx, delivery)
	switch {
	case err != nil:
		a.log.Error("could not store a delivery", "guid", guid, "error", err)
		return unstored
	case !fresh:
		return duplicate
	}
	return accepted
}

var errNoRoom = errors.New("too many large deliveries at once")

// A budgetedBody is a request's body, read within the App's budget.
type budgetedBody struct {
	bytes.Buffer
	app  *App
	held int64
}

// read takes the declared size, which is negative if there is none.
func (b *budgetedBody) read(body io.Reader, size int64) error {
	b.Grow(int(min(max(size, 0), largeBody)) + bytes.MinRead)
	if n, err := b.ReadFrom(io.LimitReader(body, largeBody)); err != nil || n < largeBody {
		return err
	}
	if size < 0 {
		size = maxBody
	}
	if !b.app.bodies.TryAcquire(size) {
		return errNoRoom
	}
	b.held = size
	b.Grow(int(size) - b.Len() + bytes.MinRead)
	_, err := b.ReadFrom(body)
	return err
}
