package manifest

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"mcplatch/forge/githubtest"
)

func get(t *testing.T, url string) (int, string) {
	t.Helper()
	resp, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(body)
}

func attribute(page, name string) string {
	_, rest, _ := strings.Cut(page, " "+name+`="`)
	value, _, _ := strings.Cut(rest, `"`)
	return html.UnescapeString(value)
}

func TestTheFlowSavesWhatStartsTheApp(t *testing.T) {
	gh := githubtest.New(t)
	app := gh.App(Permissions())
	o := Options{URL: "https://mcplatch.example/", Organisation: "acme", APIURL: gh.URL, Listen: "127.0.0.1:0", Directory: t.TempDir()}
	output, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- Run(t.Context(), o, out)
		out.Close()
	}()
	lines := bufio.NewScanner(output)
	for lines.Scan() && !strings.Contains(lines.Text(), "http://") {
		t.Log(lines.Text())
	}
	_, page := get(t, strings.TrimSpace(lines.Text()))
	var m manifest
	if err := json.Unmarshal([]byte(attribute(page, "value")), &m); err != nil || m.Hook.URL != "https://mcplatch.example/webhook" || m.Public {
		t.Fatalf("the manifest is %+v: %v", m, err)
	}
	form, state, _ := strings.Cut(attribute(page, "action"), "?")
	if form != gh.URL+"/organizations/acme/settings/apps/new" {
		t.Error("the form goes to", form)
	}
	for _, step := range []struct {
		query string
		want  int
	}{{"state=other&code=" + app.Code, http.StatusForbidden}, {state + "&code=expired", http.StatusBadGateway}, {state + "&code=" + app.Code, http.StatusOK}} {
		if status, body := get(t, m.RedirectURL+"?"+step.query); status != step.want || strings.Contains(body, app.WebhookSecret) {
			t.Errorf("%s: %d %s", step.query, status, body)
		}
	}
	said, _ := io.ReadAll(output)
	if err := <-ended; err != nil || !strings.Contains(string(said), "mcplatch serve --env-file") || strings.Contains(string(said), app.WebhookSecret) {
		t.Fatalf("%v: %s", err, said)
	}
	for name, want := range map[string]string{keyFile: string(app.PrivateKey), settingsFile: fmt.Sprintf("MCPLATCH_WEBHOOK_SECRET=%s\n", app.WebhookSecret)} {
		saved, _ := os.ReadFile(filepath.Join(o.Directory, name))
		info, err := os.Stat(filepath.Join(o.Directory, name))
		if err != nil || !strings.Contains(string(saved), want) || info.Mode() != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s: %v %v", name, info, err)
		}
	}
	if err := Run(t.Context(), o, io.Discard); err == nil || !strings.Contains(err.Error(), "exists") {
		t.Errorf("a second run: %v", err)
	}
}

func TestAStoppedFlowLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	o := Options{URL: "https://mcplatch.example", Listen: "127.0.0.1:0", Directory: t.TempDir()}
	err := Run(ctx, o, io.Discard)
	if left, _ := os.ReadDir(o.Directory); err == nil || !strings.Contains(err.Error(), "stopped") || len(left) > 0 {
		t.Errorf("%v, %v", err, left)
	}
}

func TestNothingIsOnDiskWhileTheFlowWaits(t *testing.T) {
	o := Options{URL: "https://mcplatch.example", Listen: "127.0.0.1:0", Directory: t.TempDir()}
	ctx, cancel := context.WithCancel(t.Context())
	_ = Run(ctx, o, writerFunc(func() {
		// Whatever ends the process now leaves this behind.
		if left, _ := os.ReadDir(o.Directory); len(left) > 0 {
			t.Error("it has made", left)
		}
		cancel()
	}))
	if ctx.Err() == nil {
		t.Error("it never began")
	}
}

type writerFunc func()

func (f writerFunc) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestOnlyFilesThatHoldSomethingBlockTheFlow(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for content, want := range map[string]string{"": "stopped", "MCPLATCH_APP_ID=1": "exists"} {
		o := Options{URL: "https://mcplatch.example", Listen: "127.0.0.1:0", Directory: t.TempDir()}
		if err := os.WriteFile(filepath.Join(o.Directory, settingsFile), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if err := Run(ctx, o, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestTheSiteOfEachAPI(t *testing.T) {
	for api, want := range map[string]string{
		"":                            "https://github.com",
		"https://api.acme.ghe.com/":   "https://acme.ghe.com",
		"https://api.example/api/v3":  "https://api.example",
		"https://git.example/api/v3/": "https://git.example",
	} {
		if got := (Options{APIURL: api}).formURL("s"); got != want+"/settings/apps/new?state=s" {
			t.Errorf("%s: got %s", cmp.Or(api, "the default"), got)
		}
	}
}
