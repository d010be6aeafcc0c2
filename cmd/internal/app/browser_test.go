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
	view     string   // names the size and colours, for pictures
	problems []string // what the console logged, such as a breach of the CSP
}

type params map[string]any

func (w *world) browse() *browser {
	profile, err := os.MkdirTemp("", "mcplatch-chromium")
	w.must(err)
	cmd := exec.Command(external.Program(w.t, "chromium"), "--headless", "--disable-gpu", "--hide-scrollbars", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--user-data-dir="+profile,
		"--disable-features=BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess,PaintHolding", // each costs time at every page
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
	b.call("Emulation.setFocusEmulationEnabled", params{"enabled": true}, nil)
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

// find returns an expression for the first visible element that matches a selector and holds a text.
func (b *browser) find(selector, text string) string {
	b.t.Helper()
	element := fmt.Sprintf("[...document.querySelectorAll(%q)].find(e => e.checkVisibility() && e.innerText.includes(%q))", selector, text)
	if b.value(element+" === undefined") != "false" {
		b.t.Fatalf("%s has no %s with %q:\n%s", b.value("location"), selector, text, b.value("document.body.innerText"))
	}
	return element
}

func (b *browser) click(selector, text string) string {
	b.t.Helper()
	return b.load("Runtime.evaluate", params{"expression": b.find(selector, text) + ".click()"})
}

func (b *browser) fill(selector, value string) {
	b.t.Helper()
	b.value(fmt.Sprintf("%s.value = %q", b.find(selector, ""), value))
}

func keyDown(key string) params {
	return params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13, "ArrowDown": 40}[key], "text": map[string]string{"Enter": "\r"}[key]}
}

func (b *browser) key(key string) { b.call("Input.dispatchKeyEvent", keyDown(key), nil) }

func (b *browser) write(text string) { b.call("Input.insertText", params{"text": text}, nil) }

// enter presses that key, where it leads to a page.
func (b *browser) enter() string { return b.load("Input.dispatchKeyEvent", keyDown("Enter")) }

// tabTo presses Tab until an element has the focus, and shows that it has.
func (b *browser) tabTo(selector, text string) {
	b.t.Helper()
	b.value("window.wanted = " + b.find(selector, text))
	for presses := 0; b.value("document.activeElement === wanted") != "true"; presses++ {
		if b.key("Tab"); presses > 100 {
			b.t.Fatalf("the keyboard does not reach %s with %q", selector, text)
		}
	}
	equal(b.t, selector+": its focus ring", b.value("getComputedStyle(document.activeElement).outlineStyle"), "solid")
}

func (b *browser) resize(width, height int, scheme string) {
	b.view = fmt.Sprint(width, "-", scheme)
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}

// faults lists, for a page, what is cut off, unlabelled, hard to read, active, or fetched from elsewhere.
const faults = `(() => {
	const shown = [...document.querySelectorAll("body *")].filter(e => e.checkVisibility() && !e.closest("svg, option, .skip"));
	const light = colour => colour.match(/[\d.]+/g).slice(0, 3).map(c => (c /= 255) <= .04045 ? c / 12.92 : ((c + .055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [.2126, .7152, .0722][i], .05);
	const ground = e => (c => c == "rgba(0, 0, 0, 0)" ? ground(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
	const contrast = e => (r => Math.max(r, 1 / r))(light(getComputedStyle(e).color) / light(ground(e)));
	const edge = e => (e.parentElement.closest(".sheet") ?? document.documentElement).getBoundingClientRect().right + 1;
	return Object.entries({
		"cut off": shown.filter(e => e.getBoundingClientRect().left < 0 || e.getBoundingClientRect().right > edge(e) ||
			!e.matches("input, select") && e.clientWidth && e.scrollWidth > e.clientWidth + 1),
		"unlabelled": shown.filter(e => e.matches("input, select") ? !e.labels.length && !e.ariaLabel : e.matches("a, button") && !e.innerText.trim()),
		"faint": shown.filter(e => [...e.childNodes].some(n => n.data?.trim()) && contrast(e) < 4.5),
		"active": [...document.querySelectorAll("script, img, iframe, link, object, [style], [onerror]")],
	}).flatMap(([fault, elements]) => elements.slice(0, 3).map(e => fault + ": " + e.outerHTML.slice(0, 150)))
		.concat(performance.getEntriesByType("resource").map(r => "fetched: " + r.name)).join("\n");
})()`

// inspect checks what every page must hold to, and keeps its picture if asked.
func (b *browser) inspect(name string) {
	b.t.Helper()
	name += "-" + b.view
	equal(b.t, name+": it is styled", b.value("getComputedStyle(document.body).margin"), "0px")
	equal(b.t, name+": it scrolls sideways", b.value("document.documentElement.scrollWidth > innerWidth"), "false")
	equal(b.t, name+": its faults", b.value(faults), "")
	equal(b.t, name+": the console", strings.Join(b.problems, "\n"), "")
	if *screenshots != "" {
		var picture struct{ Data []byte }
		size := func(expression string) json.Number { return json.Number(b.value(expression)) }
		b.call("Page.captureScreenshot", params{"captureBeyondViewport": true, "clip": params{
			"x": 0, "y": 0, "width": size("innerWidth"), "height": size("Math.min(document.documentElement.scrollHeight, 2000)"), "scale": 1,
		}}, &picture)
		b.must(os.WriteFile(filepath.Join(*screenshots, name+".png"), picture.Data, 0o600))
	}
}
