//go:build external && unix

package app_test

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"mcplatch/internal/external"
)

var screenshots = flag.String("screenshots", "", "a directory for pictures of the pages")

// A browser is one tab of Chromium, driven through its DevTools pipe.
type browser struct {
	*world
	in       *os.File
	out      *bufio.Reader
	calls    int
	session  string
	problems []string // what the console logged, such as a breach of the CSP
}

type params map[string]any

func (w *world) browse() *browser {
	profile, err := os.MkdirTemp("", "mcplatch-chromium")
	w.must(err)
	cmd := exec.Command(external.Program(w.t, "chromium"), "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--user-data-dir="+profile,
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--remote-debugging-pipe")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	commands, in, err := os.Pipe()
	w.must(err)
	out, replies, err := os.Pipe()
	w.must(err)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{commands, replies}, &syscall.SysProcAttr{Setpgid: true}
	w.must(cmd.Start())
	commands.Close()
	replies.Close()
	w.t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // with its helpers
		_ = cmd.Wait()
		os.RemoveAll(profile)
	})
	b := &browser{world: w, in: in, out: bufio.NewReader(out)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", params{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	b.call("Log.enable", nil, nil)
	b.call("Page.enable", nil, nil)
	b.resize(1280, 720, "light")
	return b
}

type message struct {
	ID     int
	Method string
	Result json.RawMessage
	Error  *struct{ Message string }
	Params struct {
		Entry struct{ Source, Level, Text string }
	}
}

func (b *browser) next() (m message) {
	data, err := b.out.ReadBytes(0)
	b.must(err)
	b.must(json.Unmarshal(data[:len(data)-1], &m))
	if e := m.Params.Entry; e.Level == "error" && e.Source != "network" {
		b.problems = append(b.problems, e.Text)
	}
	return m
}

func (b *browser) send(method string, arguments params) {
	b.calls++
	data, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
	}{b.calls, b.session, method, arguments})
	b.must(err)
	_, err = b.in.Write(append(data, 0))
	b.must(err)
}

func (b *browser) call(method string, arguments params, result any) {
	b.t.Helper()
	b.send(method, arguments)
	m := b.next()
	for m.ID != b.calls {
		m = b.next()
	}
	if m.Error != nil {
		b.t.Fatal(method, m.Error.Message)
	}
	if result != nil {
		b.must(json.Unmarshal(m.Result, result))
	}
}

// value evaluates an expression in the debugger, which the page's CSP does not bind.
func (b *browser) value(expression string) string {
	var reply struct {
		Result struct{ Value, Description string }
	}
	b.call("Runtime.evaluate", params{"expression": "String(" + expression + ")"}, &reply)
	return reply.Result.Value + reply.Result.Description
}

// load sends a command that leads to a page, and returns that page's text.
func (b *browser) load(method string, arguments params) string {
	b.send(method, arguments)
	for loaded := false; !loaded; {
		loaded = b.next().Method == "Page.loadEventFired"
	}
	return b.value("document.body.innerText")
}

func (b *browser) visit(url string) string { return b.load("Page.navigate", params{"url": url}) }

func (b *browser) click(selector string) string {
	b.t.Helper()
	element := fmt.Sprintf("document.querySelector(%q)", selector)
	if b.value(element) == "null" {
		b.t.Fatal("the page has no", selector)
	}
	return b.load("Runtime.evaluate", params{"expression": element + ".click()"})
}

func (b *browser) fill(selector, value string) {
	b.value(fmt.Sprintf("document.querySelector(%q).value = %q", selector, value))
}

func (b *browser) resize(width, height int, scheme string) {
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}

// inspect checks what every page must hold to, and keeps its picture if asked.
func (b *browser) inspect(name string) {
	b.t.Helper()
	equal(b.t, name+": it is styled", b.value("getComputedStyle(document.body).margin"), "0px")
	equal(b.t, name+": it scrolls sideways", b.value("document.documentElement.scrollWidth > innerWidth"), "false")
	equal(b.t, name+": active content", b.value(`document.querySelectorAll("script, img, iframe, a[href*='//']").length`), "0")
	equal(b.t, name+": the console", strings.Join(b.problems, "\n"), "")
	if *screenshots != "" {
		var picture struct{ Data []byte }
		b.call("Page.captureScreenshot", nil, &picture)
		b.must(os.WriteFile(filepath.Join(*screenshots, name+".png"), picture.Data, 0o600))
	}
}
