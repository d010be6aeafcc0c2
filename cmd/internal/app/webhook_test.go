package app_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"mcplatch/cmd/internal/alert"
	"mcplatch/forge/githubtest"
)

func TestOnlyGitHubsDeliveriesAreTaken(t *testing.T) {
	w := newWorld(t)
	w.start()
	w.settle()
	pull := propose(w.repo("acme/site", nil), "newcomer", addsNotes)
	delivery := w.app.Delivery("pull_request", pull.Event("pull_request", "opened"))
	good := delivery.Body
	sign := func(body []byte) string { return alert.Sign(w.app.WebhookSecret, body) }
	padded := func(size int) []byte { return append(bytes.Repeat([]byte(" "), size-len(good)), good...) }
	send := func(body io.Reader, signature string) int {
		req, err := http.NewRequest(http.MethodPost, w.replicas[0]+"/webhook", body)
		w.must(err)
		req.Header = delivery.Request("").Header
		req.Header.Set("X-Hub-Signature-256", signature)
		status, _ := w.do(req)
		return status
	}
	huge := padded(25<<20 + 1)
	for name, c := range map[string]struct {
		body      io.Reader
		signature string
		want      int
	}{
		"unsigned":           {bytes.NewReader(good), "", http.StatusUnauthorized},
		"empty signature":    {bytes.NewReader(good), "sha256=", http.StatusUnauthorized},
		"empty secret":       {bytes.NewReader(good), alert.Sign("", good), http.StatusUnauthorized},
		"cut signature":      {bytes.NewReader(good), sign(good)[:40], http.StatusUnauthorized},
		"altered":            {bytes.NewReader(padded(len(good) + 1)), sign(good), http.StatusUnauthorized},
		"not JSON":           {strings.NewReader("{"), sign([]byte("{")), http.StatusBadRequest},
		"oversized":          {bytes.NewReader(huge), sign(huge), http.StatusRequestEntityTooLarge},
		"oversized, chunked": {io.MultiReader(bytes.NewReader(huge)), sign(huge), http.StatusRequestEntityTooLarge},
	} {
		equal(t, name, send(c.body, c.signature), c.want)
	}
	w.expect(pull, "")

	large := padded(3 << 20)
	equal(t, "large", send(bytes.NewReader(large), sign(large)), http.StatusAccepted)
	w.expect(pull, "failure")
	before := len(w.Requests())
	equal(t, "redelivered", send(bytes.NewReader(good), sign(good)), http.StatusOK)
	w.settle()
	equal(t, "requests after the redelivery", len(w.Requests()), before)
}

func TestMissedDeliveriesAreFetched(t *testing.T) {
	w := newWorld(t)
	w.start()()
	repo := w.repo("acme/site", nil)
	missed := propose(repo, "newcomer", addsNotes)
	w.app.Delivery("pull_request", missed.Event("pull_request", "opened"))
	for range 120 { // more than a page
		w.app.Delivery("pull_request", missed.Event("pull_request", "labeled"))
	}
	stop := w.start()
	w.expect(missed, "failure")
	stop()

	// Where the payload cannot be had, GitHub is asked to send it again.
	w.app.Delivery("pull_request", missed.Event("pull_request", "reopened"))
	w.Inject(githubtest.Fault{Method: http.MethodGet, Path: "/app/hook/deliveries/", Status: http.StatusNotFound})
	w.start()
	w.settle()
	attempts := 0
	for _, r := range w.Requests() {
		if strings.HasSuffix(r.Path, "/attempts") {
			attempts++
		}
	}
	equal(t, "redeliveries", attempts, 1)
}

func TestAStopLetsTheReviewUnderWayFinish(t *testing.T) {
	w := newWorld(t)
	stop := w.start()
	reached, release := make(chan struct{}), make(chan struct{})
	w.Inject(githubtest.Fault{Path: "/compare/", Times: 1, Before: func() { close(reached); <-release }})
	pull := w.open(w.repo("acme/site", nil), "newcomer", addsNotes)
	<-reached
	go func() {
		w.until("the App is stopping", func() bool { return strings.Contains(w.log.String(), "stopping") })
		close(release)
	}()
	stop()
	equal(t, "the conclusion", pull.shown().Conclusion, "failure")
}
