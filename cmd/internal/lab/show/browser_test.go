//go:build external

package show

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"mcplatch/cmd/internal/lab/bench"
	"mcplatch/internal/external"
)

// harness frames the page at a phone's and a desktop's width, uses it, and writes down what the browser made of it.
const harness = `<!DOCTYPE html><link rel="icon" href="data:,"><pre></pre>
<iframe src="/page" width="390" height="600"></iframe><iframe src="/page" width="1280" height="600"></iframe>
<script>onload = () => document.querySelector("pre").textContent = [frames[0], frames[1]].map(view => {
  const page = view.document, root = page.documentElement, box = element => element.getBoundingClientRect();
  const quoted = () => page.querySelector("#attack").innerText.includes("<img src=/stolen>"), closed = !quoted();
  page.querySelectorAll("details:not([open]) > summary").forEach(summary => summary.click());
  page.querySelector("#through a[href='#missed-20']").click();
  const row = page.querySelector("#missed-20"), head = page.querySelector("#cases thead");
  const headings = [...head.querySelectorAll("th")].slice(1), cells = [...row.querySelectorAll("td")];
  const onTop = element => page.elementFromPoint(box(element).left + 5, box(element).top + 5) == element;
  return [
    "title=" + page.title,
    "foreign=" + page.querySelectorAll("img, script").length,
    "styled=" + (view.getComputedStyle(cells[0]).backgroundColor != "rgba(0, 0, 0, 0)"),
    "fits=" + (root.scrollWidth <= root.clientWidth),
    "evidence=" + (closed && quoted()),
    "headings=" + (box(page.querySelector("#cases")).top < 0 && headings.every(onTop)),
    "aligned=" + headings.every((heading, i) => Math.abs(box(heading).left - box(cells[i]).left) < 2),
    "linked=" + (box(row).top >= box(head).bottom && box(row).top < 100),
  ].join(";");
}).join("|")</script>`

func TestExternalThePageWorksInChromium(t *testing.T) {
	var page strings.Builder
	if err := HTML(&page, wide()); err != nil {
		t.Fatal(err)
	}
	pages := map[string]string{"/": harness, "/page": page.String()}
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
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1400,1400", "--dump-dom",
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
	const each = "title=mcplatch lab;foreign=0;styled=true;fits=true;evidence=true;headings=true;aligned=true;linked=true"
	const want = "<pre>" + each + "|" + each + "</pre>"
	if err != nil || !strings.Contains(string(dom), want) {
		t.Errorf("want %s, got %v:\n%s\n%s", want, err, dom, &log)
	}
}

// wide returns results with as many controls as the lab has, and more cases than a screen holds.
func wide() *bench.Results {
	r := quotingForeignText()
	for i := range 40 {
		r.Cases = append(r.Cases, bench.Row{ID: fmt.Sprint("missed-", i), Attack: true, Trials: []bench.Trial{{Outcome: bench.Succeeded}}})
	}
	r.Controls = slices.Repeat(r.Controls, 6)
	for i := range r.Cases {
		r.Cases[i].Trials = slices.Repeat(r.Cases[i].Trials, 6)
	}
	return r
}
