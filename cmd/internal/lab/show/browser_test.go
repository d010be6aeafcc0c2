//go:build external

package show

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"mcplatch/internal/external"
)

// harness frames the page at a phone's width, and writes down what the browser made of it.
const harness = `<!DOCTYPE html><link rel="icon" href="data:,"><pre></pre>
<iframe src="/page" width="360" height="600"></iframe>
<script>onload = () => {
  const page = frames[0].document, cell = page.querySelector("#attack td"), root = page.documentElement;
  const closed = cell.innerText;
  cell.querySelector("summary").click();
  document.querySelector("pre").textContent = [
    "title=" + page.title,
    "rows=" + page.querySelectorAll("tbody tr").length,
    "foreign=" + page.querySelectorAll("img, script").length,
    "styled=" + (frames[0].getComputedStyle(cell).backgroundColor != "rgba(0, 0, 0, 0)"),
    "fits=" + (root.scrollWidth <= root.clientWidth),
    "closed=" + closed.trim(),
    "opened=" + cell.innerText.includes("<img src=/stolen>"),
    "undefined=" + page.querySelector("#scores").innerText.includes("no benign case"),
  ].join(";");
}</script>`

func TestExternalThePageWorksInChromium(t *testing.T) {
	pages := map[string]string{"/": harness, "/page": written(t, "html")}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, ok := pages[r.URL.Path]
		if !ok {
			t.Errorf("the page loads %s", r.URL)
		}
		_, _ = io.WriteString(w, page) // the browser's output shows a failure
	}))
	defer server.Close()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(),
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var log strings.Builder
	browser := exec.CommandContext(ctx, external.Program(t, "chromium"), append(args, server.URL)...)
	browser.Stderr, browser.WaitDelay = &log, 5*time.Second
	dom, err := browser.Output()
	const want = "<pre>title=mcplatch lab;rows=3;foreign=0;styled=true;fits=true;closed=prevented *;opened=true;undefined=true</pre>"
	if err != nil || !strings.Contains(string(dom), want) {
		t.Errorf("want %s, got %v:\n%s\n%s", want, err, dom, &log)
	}
}
