package probe

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

// forgetful wants the cookie that it set, and forgets each session after five requests.
func forgetful(code int) http.HandlerFunc {
	var session, used atomic.Int32
	sound := mock("none", nil)
	return func(w http.ResponseWriter, r *http.Request) {
		switch id := r.Header.Get("Mcp-Session-Id"); {
		case r.Method != http.MethodPost:
		case id == "":
			used.Store(0)
			w.Header().Set("Mcp-Session-Id", fmt.Sprint(session.Add(1)))
			w.Header().Set("Set-Cookie", "node=b")
		case id != fmt.Sprint(session.Load()) || used.Add(1) > 5 || r.Header.Get("Cookie") != "node=b":
			w.WriteHeader(code)
			return
		}
		sound(w, r)
	}
}

func refusingNewRevisions(refuse answer) http.HandlerFunc {
	return mock("initialize", func(w http.ResponseWriter, r *http.Request, m wire.Message) {
		if wire.Text(m.Params, "protocolVersion") > "2025-03-26" {
			refuse(w, r, m)
		} else {
			result(`{"protocolVersion":"2025-03-26","capabilities":{"tools":{}}}`)(w, r, m)
		}
	})
}

// paged answers each cursor, as written, with a page. It refuses any other.
func paged(pages map[string]string) http.HandlerFunc {
	return mock("tools/list", func(w http.ResponseWriter, r *http.Request, m wire.Message) {
		if page, ok := pages[string(wire.Get(m.Params, "cursor"))]; ok {
			result(strings.Replace(page, "GOOD", goodTool, 1))(w, r, m)
		} else {
			fails(`{"code":-32602,"message":"Invalid cursor"}`)(w, r, m)
		}
	})
}

func retypingIDs(form string) http.HandlerFunc {
	return mock("tools/list", func(w http.ResponseWriter, r *http.Request, m wire.Message) {
		m.ID = fmt.Appendf(nil, form, m.ID)
		result(`{"tools":[`+goodTool+`]}`)(w, r, m)
	})
}

func losingListing(nth int32) http.HandlerFunc {
	var listings atomic.Int32
	return mock("tools/list", func(w http.ResponseWriter, r *http.Request, m wire.Message) {
		if listings.Add(1) == nth {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			result(`{"tools":[`+goodTool+`]}`)(w, r, m)
		}
	})
}

// goodReply lacks its id and its closing brace.
const goodReply = `{"jsonrpc":"2.0","id":%s,"result":{"tools":[` + goodTool + `]}`

func listingAs(media, form string) http.HandlerFunc {
	return mock("tools/list", func(w http.ResponseWriter, _ *http.Request, m wire.Message) {
		w.Header().Set("Content-Type", media)
		fmt.Fprintf(w, form, m.ID)
	})
}

func TestQuirksOfRealServersAreNoGap(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"expiry with 400":      forgetful(http.StatusBadRequest),
		"expiry with 401":      forgetful(http.StatusUnauthorized),
		"draft revision":       mock("initialize", result(`{"protocolVersion":"2024-10-07","capabilities":{"tools":{}}}`)),
		"JSON as plain text":   listingAs("text/plain", goodReply+"}"),
		"expiry with 404":      forgetful(http.StatusNotFound),
		"expiry with 410":      forgetful(http.StatusGone),
		"revision, by status":  refusingNewRevisions(status(http.StatusBadRequest)),
		"revision, by error":   refusingNewRevisions(fails(`{"code":-32602,"message":"Unsupported"}`)),
		"stuck cursor":         paged(map[string]string{"": `{"tools":[GOOD],"nextCursor":"a"}`, `"a"`: `{"tools":[GOOD],"nextCursor":"a"}`}),
		"second page at empty": paged(map[string]string{"": `{"tools":[],"nextCursor":""}`, `""`: `{"tools":[GOOD]}`}),
		"empty is refused":     paged(map[string]string{"": `{"tools":[GOOD],"nextCursor":""}`}),
		"empty starts again": paged(map[string]string{
			"": `{"tools":[],"nextCursor":"a"}`, `""`: `{"tools":[],"nextCursor":"a"}`, `"a"`: `{"tools":[GOOD],"nextCursor":""}`,
		}),
		"numbered pages":      paged(map[string]string{"": `{"tools":[],"nextCursor":2}`, `"2"`: `{"tools":[GOOD],"nextCursor":0}`}),
		"cursor as an object": paged(map[string]string{"": `{"tools":[],"nextCursor":{"p":2}}`, `{"p":2}`: `{"tools":[GOOD],"nextCursor":-1}`}),
		"one listing lost":    losingListing(8),
		"keep-alive event":    listingAs("text/event-stream", "data: ping\n\ndata: "+goodReply+"}\n\n"),
		"unfinished event":    listingAs("text/event-stream", "data: "+goodReply+"}\n"),
		"null error":          listingAs("application/json", goodReply+`,"error":null}`),
		"id as a string":      retypingIDs(`"%s"`),
		"id as a fraction":    retypingIDs("%s.0"),
		"not UTF-8":           mock("initialize", result("{\"protocolVersion\":\"2025-06-18\",\"instructions\":\"a \x97 b\"}")),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if seen := probeMock(t, handler, 0); !hasGoodTool(seen) || len(seen.Gaps)+len(seen.Turns) > 0 || seen.Succeeded != 3 {
				t.Errorf("%d calls succeeded, %d turns, gaps %v", seen.Succeeded, len(seen.Turns), seen.Gaps)
			}
		})
	}
}

func TestACallThatAGatewayLostIsNotRepeated(t *testing.T) {
	var received atomic.Int32
	seen := probeMock(t, mock("tools/call", func(w http.ResponseWriter, _ *http.Request, _ wire.Message) {
		received.Add(1)
		w.WriteHeader(http.StatusGatewayTimeout)
	}), 0)
	if seen.Calls == 0 || int(received.Load()) != seen.Calls {
		t.Errorf("%d calls arrived as %d", seen.Calls, received.Load())
	}
}

func TestAFirewallMayBarLibraries(t *testing.T) {
	sound := mock("none", nil)
	seen := probeMock(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.UserAgent(), "python") {
			w.WriteHeader(http.StatusNotAcceptable)
		} else {
			sound(w, r)
		}
	}), 0)
	if len(seen.Gaps) != 1 || !seen.Gaps[0].Expected {
		t.Errorf("gaps %v", seen.Gaps)
	}
}

func TestOnlyAServerThatWasAskedIsUnreadable(t *testing.T) {
	for _, code := range []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusInternalServerError} {
		if seen := probeMock(t, mock("initialize", status(code)), 0); !seen.Unreadable {
			t.Errorf("HTTP %d: %+v", code, seen)
		}
	}
	local := url.URL{Scheme: "http", Host: serve(t, mock("none", nil)).Host}
	for _, ref := range []scan.Ref{{URL: local.String()}, {URL: local.String() + "/${KEY}"}, {Command: "notes"}} {
		if seen := prober(t, policies.Probe{}).Probe(t.Context(), ref, policies.ProbeList); seen.Unreadable || seen.Listed {
			t.Errorf("%v: %+v", ref, seen)
		}
	}
}
