package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mcplatch/forge"
	"mcplatch/scan"
)

const token = "0123456789abcdef0123456789abcdef01234567"

func connect(t *testing.T, api, token, name string) forge.Repository {
	t.Helper()
	client, err := New(Options{APIURL: api, Token: token})
	must(t, err)
	repository, err := client.Repository(name)
	must(t, err)
	return repository
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), token) {
		t.Errorf("got the error %v, want one with %q and without the token", err, want)
	}
}

// behind stands for a proxy or a fault that a real Gitea cannot be made to show.
func behind(t *testing.T, handler http.HandlerFunc) forge.Repository {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return connect(t, server.URL+apiPath, token, "acme/app")
}

func TestAWrongAddressIsExplained(t *testing.T) {
	for address, want := range map[string]string{
		"https://git.example":            "try https://git.example/api/v1",
		"https://git.example/sub/api/":   "try https://git.example/sub/api/v1",
		"git.example/api/v1":             "looks like https://HOST/api/v1",
		"":                               "looks like",
		"https://git.example/api/v1?a=b": "looks like",
		"https://a:" + token + "@git.example/api/v1": "looks like",
	} {
		_, err := New(Options{APIURL: address})
		says(t, err, want)
	}
	if client, err := New(Options{APIURL: " https://git.example/sub/api/v1/ "}); err != nil || client.root != "https://git.example/sub" {
		t.Errorf("got %+v, %v", client, err)
	}
}

func TestARedirectIsFollowedOnlyOnTheSameHost(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other host was asked") }))
	defer other.Close()
	r := behind(t, func(w http.ResponseWriter, req *http.Request) {
		switch {
		case strings.HasSuffix(req.URL.Path, "/away"):
			http.Redirect(w, req, other.URL+req.URL.Path, http.StatusTemporaryRedirect)
		case strings.Contains(req.URL.Path, "/acme/app/"):
			http.Redirect(w, req, strings.Replace(req.URL.Path, "/app/", "/renamed/", 1), http.StatusMovedPermanently)
		case req.Header.Get("Authorization") == "token "+token:
			fmt.Fprint(w, `{"commit": {"id": "abc"}}`)
		}
	})
	_, err := r.Code.Tip(t.Context(), "away")
	says(t, err, "refused a redirect")
	if tip, err := r.Code.Tip(t.Context(), "main"); tip != "abc" {
		t.Errorf("a renamed repository's tip: %q, %v", tip, err)
	}
	says(t, r.Marks.SetStatus(t.Context(), "abc", scan.Pass, "", ""), "turn a write into a read")
}

func TestOnlyWhatIsSafeIsRepeated(t *testing.T) {
	var requests atomic.Int32
	r := behind(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) != 2 {
			http.Error(w, `{"message": "bad `+token+`"}`, http.StatusBadGateway)
			return
		}
		fmt.Fprint(w, `{"commit": {"id": "abc"}}`)
	})
	_, err := r.Code.Tip(t.Context(), "main")
	must(t, err)
	says(t, r.Marks.SetStatus(t.Context(), "abc", scan.Pass, "", ""), "Gitea answered 502")
	if requests.Load() != 3 {
		t.Errorf("%d requests, want two reads and one write", requests.Load())
	}
}

func TestAnOddReplyIsAnErrorAndNeverAnEmptyChange(t *testing.T) {
	for _, reply := range []string{"<html>Sign in</html>", "", "{}", "null", `{"sha": "abc", "total_count": 3, "tree": []}`} {
		r := behind(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) })
		_, pullErr := r.Pulls.Get(t.Context(), 1)
		_, treeErr := r.Code.Tree("abc").Files(t.Context())
		_, selfErr := r.People.Self(t.Context())
		if pullErr == nil || treeErr == nil || selfErr == nil {
			t.Errorf("%q: %v, %v, %v", reply, pullErr, treeErr, selfErr)
		}
	}
}

func TestAFileThatIsNotWhatItsIDSaysIsNotRead(t *testing.T) {
	tree := behind(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"sha": "abc", "total_count": 1, "tree": [{"path": "a", "type": "blob", "sha": "`+token+`"}], "content": "e30="}`)
	}).Code.Tree("abc")
	_, err := tree.Read(t.Context(), scan.File{Path: "a", ID: token}, 1000)
	says(t, err, "not the file's content")
}

func TestLimitsOfRateSizeAndTime(t *testing.T) {
	r := behind(t, func(w http.ResponseWriter, req *http.Request) {
		switch {
		case strings.HasSuffix(req.URL.Path, "/limited"):
			w.WriteHeader(http.StatusTooManyRequests)
		case strings.HasSuffix(req.URL.Path, "/silent"):
			<-req.Context().Done()
		default:
			fmt.Fprint(w, strings.Repeat(" ", 2000))
		}
	})
	if _, err := r.Code.Tip(t.Context(), "limited"); !errors.As(err, new(*forge.LimitError)) {
		t.Errorf("a rate limit gave %v", err)
	}
	_, err := r.Code.Tip(context.WithValue(t.Context(), replyLimit{}, int64(1000)), "large")
	says(t, err, "too large")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = r.Code.Tip(ctx, "silent")
	says(t, err, "deadline")
}
