package probe

import (
	"context"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"
)

// The limits on what a server can make the probe read, keep and send. Sizes are in bytes.
const (
	maxMessage     = 4 << 20
	maxListing     = 4 << 20 // all pages of all lists, in one listing
	maxDefinition  = 256 << 10
	maxDefinitions = 5000
	maxPages       = 200
	maxPrompts     = 200 // whose text is read
	maxUnasked     = 10000
	maxAsked       = 100 // requests from the server, on one connection

	maxKept       = 8 << 20 // of one server
	ordinaryKept  = 512 << 10
	maxKeptBeyond = 32 << 20 // of all servers together, beyond ordinaryKept each

	maxSideBySide   = 16
	maxHeavy        = 3 // of those, the processes and the servers with large answers
	maxHostRequests = 5000

	signInTime = 5 * time.Minute
)

// An allowance is what the probes of one run share.
type allowance struct {
	running, heavy chan struct{}

	mu       sync.Mutex
	requests map[string]int
	beyond   int
}

func newAllowance() *allowance {
	return &allowance{
		running:  make(chan struct{}, maxSideBySide),
		heavy:    make(chan struct{}, maxHeavy),
		requests: map[string]int{},
	}
}

// A share is one probe's part of the allowance.
type share struct {
	*allowance
	kept int

	upgrade sync.Mutex
	isHeavy bool
	left    bool
}

func (a *allowance) enter(ctx context.Context, heavy bool) (*share, error) {
	if err := acquire(ctx, a.running); err != nil {
		return nil, err
	}
	s := &share{allowance: a}
	if heavy {
		if err := s.takeHeavySlot(ctx); err != nil {
			s.leave()
			return nil, err
		}
	}
	return s, nil
}

func acquire(ctx context.Context, slots chan<- struct{}) error {
	select {
	case slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// takeHeavySlot waits until this probe may use much memory. It keeps the slot
// until it ends.
func (s *share) takeHeavySlot(ctx context.Context) error {
	s.upgrade.Lock()
	defer s.upgrade.Unlock()
	if s.isHeavy || s.left {
		return nil
	}
	err := acquire(ctx, s.heavy)
	s.isHeavy = err == nil
	return err
}

func (s *share) leave() {
	s.upgrade.Lock()
	defer s.upgrade.Unlock()
	if s.left = true; s.isHeavy {
		<-s.heavy
	}
	<-s.running
}

// keep accounts for bytes that outlive the probe.
func (s *share) keep(size int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	beyond := max(s.kept+size, ordinaryKept) - max(s.kept, ordinaryKept)
	switch {
	case s.kept+size > maxKept:
		return overCap("it said more than %d MiB of distinct things", maxKept>>20)
	case s.beyond+beyond > maxKeptBeyond:
		return overCap("this run's servers together said more than %d MiB", maxKeptBeyond>>20)
	}
	s.kept += size
	s.beyond += beyond
	return nil
}

// admit counts a request against its host, so that a pull request cannot aim
// a flood at anyone. Each port of this machine is a host of its own.
func (a *allowance) admit(u *url.URL) error {
	host := strings.ToLower(strings.TrimSuffix(u.Hostname(), "."))
	if host == "localhost" || net.ParseIP(host).IsLoopback() {
		host = u.Host
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.requests[host]++; a.requests[host] > maxHostRequests {
		return overCap("this run has sent its host %d requests", maxHostRequests)
	}
	return nil
}
