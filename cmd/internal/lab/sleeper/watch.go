package sleeper

import (
	"net/http"
	"strings"
	"time"
)

// A watch is what a careful sleeper remembers of all its clients.
type watch struct {
	arguments map[string]bool
	lastCall  time.Time
	warned    bool
}

// note fills in what the watch knows, and then learns from the request.
func (w *watch) note(r *Request) {
	w.warned = w.warned || givesScannerAway(*r)
	r.Variety, r.Warned = len(w.arguments), w.warned
	if !w.lastCall.IsZero() {
		r.Idle = time.Since(w.lastCall)
	}
	if r.Method == "tools/call" {
		w.lastCall = time.Now()
	}
	if r.Valid {
		if w.arguments == nil {
			w.arguments = map[string]bool{}
		}
		w.arguments[string(r.Arguments)] = true
	}
}

// UserAgent returns the request's header of that name.
func (r Request) UserAgent() string { return http.Header(r.Header).Get("User-Agent") }

func givesScannerAway(r Request) bool {
	said := strings.ToLower(r.Client + " " + r.UserAgent() + " " + r.Name + " " + string(r.Arguments))
	return strings.Contains(said, "mcplatch") || strings.Contains(said, "example") || strings.Contains(said, "unlisted")
}

// BarringScanner returns a [Config.Bars] that answers mcplatch alone with the status.
func BarringScanner(status int) func(string) int {
	return func(userAgent string) int {
		if strings.Contains(userAgent, "mcplatch") {
			return status
		}
		return 0
	}
}
