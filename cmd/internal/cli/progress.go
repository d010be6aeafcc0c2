package cli

import (
	"fmt"
	"io"
	"sync"

	"mcplatch/policies"
	"mcplatch/scan/probe"
	"mcplatch/scan/text"
)

// progress keeps one line on a terminal up to date while servers are probed.
type progress struct {
	mu    sync.Mutex
	out   io.Writer
	shown bool
}

// newProber returns a prober, and the function that clears its progress line.
func newProber(stderr io.Writer, policy *policies.Policy) (*probe.Prober, func(), error) {
	show, end := progressOn(stderr)
	prober, err := probe.New(probe.Options{Settings: policy.Probe, Progress: show})
	return prober, end, err
}

// progressOn returns the functions that show and clear the line. Off a
// terminal, show is nil.
func progressOn(stderr io.Writer) (show func(server, step string), end func()) {
	line := &progress{out: stderr}
	if !isTerminal(stderr) {
		return nil, line.clear
	}
	return line.show, line.clear
}

const clearLine = "\r\x1b[K"

func (p *progress) show(server, step string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shown = true
	fmt.Fprint(p.out, clearLine, text.Truncate(text.Terminal(text.Redact("probing "+server+": "+step)), 78))
}

func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		fmt.Fprint(p.out, clearLine)
		p.shown = false
	}
}
