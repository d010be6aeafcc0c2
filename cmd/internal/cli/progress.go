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
	line := &progress{out: stderr}
	options := probe.Options{Settings: policy.Probe}
	if isTerminal(stderr) {
		options.Progress = line.show
	}
	prober, err := probe.New(options)
	return prober, line.clear, err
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
