package proxy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcplatch/scan"
	"mcplatch/scan/pin"
	"mcplatch/scan/wire"
)

// lockPoll is how often the lock file is looked at while nothing asks for it.
const lockPoll = 500 * time.Millisecond

// A pinStore holds what the server is held to: its pin in the lock file or,
// failing that, its first listing to each profile of client.
type pinStore struct {
	path, name string
	values     []string // the user's, which the lock file leaves out
	edition    atomic.Int64

	mu     sync.Mutex
	seen   fs.FileInfo
	digest string
	locked *book
	firsts map[string]*book
}

func openPins(path, name string, values []string) (*pinStore, error) {
	store := &pinStore{path: path, name: name, values: values, firsts: map[string]*book{}}
	if path == "" {
		return store, nil
	}
	lock, err := store.read()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no lock file %s; run `mcplatch pin`, or give --lock a full path", path)
	}
	if err != nil {
		return nil, err
	}
	var names []string
	for _, p := range lock.Pins {
		names = append(names, p.Name)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	switch {
	case name == "" && len(names) == 1:
		store.name = names[0]
	case name == "":
		return nil, fmt.Errorf("say with --server which pin of %s applies; it has %q", path, names)
	case !slices.Contains(names, name):
		return nil, fmt.Errorf("%s has no pin for %q, only %q; run `mcplatch pin --server %s`", path, name, names, name)
	}
	store.adopt(lock)
	return store, nil
}

func (p *pinStore) read() (*pin.Lock, error) {
	file, err := os.Open(p.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if p.seen, err = file.Stat(); err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, pin.MaxSize+1)) // the parser refuses what this cuts
	if err != nil {
		return nil, err
	}
	return pin.Parse(data)
}

// adopt reports whether the lock says anything new about the server. Pins that
// share its name all count, since its identity cannot be told once a client has
// filled in the variables. With no pin left, nothing is approved.
func (p *pinStore) adopt(lock *pin.Lock) bool {
	var definitions []scan.Definition
	named, read := false, false
	for _, one := range lock.Pins {
		if one.Name == p.name {
			named, read = true, read || !one.IdentityOnly
			definitions = append(definitions, one.Definitions...)
		}
	}
	digest := fmt.Sprint(named, read, pin.Digest(definitions))
	if digest == p.digest {
		return false
	}
	p.digest, p.locked = digest, nil
	if read || !named {
		p.locked = lockedBook(definitions, p.values)
	}
	p.edition.Add(1)
	return true
}

// reload reads the lock file again if it has been written. On an error the
// pins stay as they were.
func (p *pinStore) reload() (changed bool, err error) {
	if p.path == "" {
		return false, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	now, _ := os.Stat(p.path) // a file that is gone for a moment is being replaced
	if now == nil || p.seen != nil && os.SameFile(now, p.seen) && now.Size() == p.seen.Size() && now.ModTime().Equal(p.seen.ModTime()) {
		return false, nil
	}
	p.seen = now
	lock, err := p.read()
	return err == nil && p.adopt(lock), err
}

func (p *pinStore) currentEdition() int { return int(p.edition.Load()) }

func (s *session) book() *book {
	var profile string
	s.mu.Lock()
	if s.profile != nil {
		profile = *s.profile
	}
	s.mu.Unlock()
	p := s.pins
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.locked != nil {
		return p.locked
	}
	if p.firsts[profile] == nil {
		p.firsts[profile] = newBook()
	}
	return p.firsts[profile]
}

func (p *Proxy) watchLock() {
	ticker := time.NewTicker(lockPoll)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			p.reloadPins()
		case <-p.life.Done():
			return
		}
	}
}

func (p *Proxy) reloadPins() {
	changed, err := p.pins.reload()
	if err != nil {
		p.reporter.notice("the lock file cannot be read, so the pins stay as they were: %v", err)
	}
	if changed {
		p.reporter.notice("the lock file has changed, and now applies")
		for _, s := range p.openSessions() {
			go s.announceLists()
		}
	}
}

// announceLists has a client from which something was withheld list again.
func (s *session) announceLists() {
	for _, list := range listings {
		s.mu.Lock()
		catalog := s.catalogs[list.kind]
		withheld, handshaken := catalog.withheld, s.capabilities != nil
		catalog.withheld = false
		s.mu.Unlock()
		if !withheld || s.locked.Load() {
			continue
		}
		topic, _, _ := strings.Cut(list.method, "/")
		method := "notifications/" + topic + "/list_changed"
		if handshaken {
			s.standing.send(newMessage(nil, method, nil).Raw)
		}
		for _, c := range s.openCalls(func(c *call) bool { return !expectsReply(c) }) {
			if string(wire.Get(c.Params, "notifications", topic+"ListChanged")) == "true" {
				c.out.send(newMessage(nil, method, objectOf("_meta", objectOf(metaSubscription, c.ID))).Raw)
			}
		}
	}
}
