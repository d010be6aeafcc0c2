package app_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/app/store"
)

// A receiver takes alerts, and answers with a status that the test sets.
type receiver struct {
	url    string
	status atomic.Int32

	mu               sync.Mutex
	bodies, verdicts []string
}

func newReceiver(t *testing.T, status int32) *receiver {
	r := &receiver{}
	r.status.Store(status)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		// As the manual tells a receiver to check it.
		mac := hmac.New(sha256.New, []byte(alertSecret))
		mac.Write(body)
		status := int(r.status.Load())
		r.mu.Lock()
		defer r.mu.Unlock()
		r.bodies = append(r.bodies, string(body))
		r.verdicts = append(r.verdicts, fmt.Sprint(status, " ", req.Header.Get("X-Mcplatch-Signature-256") == fmt.Sprintf("sha256=%x", mac.Sum(nil))))
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/services/the-secret-path"
	return r
}

// seen returns each attempt's body, and its status with whether it was signed.
func (r *receiver) seen() (bodies, verdicts []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.bodies), slices.Clone(r.verdicts)
}

func TestAnAlertReachesEachReceiverOnceAcrossFailuresAndARestart(t *testing.T) {
	w := newWorld(t)
	hook, slack := newReceiver(t, http.StatusServiceUnavailable), newReceiver(t, http.StatusOK)
	var err error
	w.config.Sinks, err = alert.Sinks(hook.url, alertSecret, slack.url)
	w.must(err)
	stop := w.start()
	for i := range 3 {
		w.open(w.repo(fmt.Sprintf("owner%d/project", i), nil), "new-account", files{".mcp.json": config(notesURL)})
	}
	w.until("sending has failed for good once", func() bool { return strings.Contains(w.log.String(), "the receiver answered 503") })
	equal(t, "sent to", strings.Join(listed[store.Alert](w, "alerts")[0].SentTo, " "), "slack")
	stop()
	hook.status.Store(http.StatusOK)
	w.start()
	w.settle()

	raised := listed[store.Alert](w, "alerts")[0]
	equal(t, "sent to", strings.Join(raised.SentTo, " "), "slack webhook")
	bodies, verdicts := hook.seen()
	equal(t, "the webhook's attempts", strings.Join(slices.Compact(slices.Clone(verdicts)), ", "), "503 true, 200 true")
	equal(t, "the attempt that arrived", slices.Index(verdicts, "200 true"), len(verdicts)-1)
	for _, body := range bodies {
		var sent alert.Alert
		w.must(json.Unmarshal([]byte(body), &sent))
		equal(t, "the alert", sent.ID+" "+sent.Kind+" "+sent.Subject, raised.ID+" burst new-account")
	}
	bodies, verdicts = slack.seen()
	equal(t, "Slack's attempts", strings.Join(verdicts, ", "), "200 false")
	mentions(t, bodies[0], `"text":"mcplatch: high burst alert"`, "new-account has opened 3 pull requests", "owner2/project#1")
	equal(t, "the log names an address", strings.Contains(w.log.String(), "the-secret-path"), false)
}
