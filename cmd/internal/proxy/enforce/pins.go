package enforce

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/pin"
)

// Pins is what the server is held to: its pin in the lock file or, failing that,
// its first listing to each profile of client.
type Pins struct {
	path, name string
	values     []string         // the user's, which the lock file leaves out
	identities []string         // of the server's pins when the proxy started
	overruling *policies.Policy // judges what the lock file accepts; nil if acceptances hold
	version    atomic.Int64     // grows whenever the pin changes

	mu            sync.Mutex
	seen          fs.FileInfo
	digest        string
	locked        *approved
	firstListings map[string]*approved // by profile
}

// OpenPins reads the pin of the named server. The path may be empty, and so may
// the name if the lock file has only one. values are what the user gives the server.
// If overruling is set, the pin's acceptances do not hold, and it judges their texts.
func OpenPins(path, name string, values []string, overruling *policies.Policy) (*Pins, error) {
	store := &Pins{path: path, name: name, values: values, overruling: overruling, firstListings: map[string]*approved{}}
	if path == "" {
		return store, nil
	}
	lock, err := store.read()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no lock file %s; run `mcplatch pin`, or give --lock a full path", path)
	}
	if err != nil {
		return nil, fmt.Errorf("the lock file %s cannot be read: %w", path, err)
	}
	var names []string
	for _, p := range lock.Pins {
		if p.Kind == scan.ServerSubject {
			names = append(names, p.Name)
		}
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
	for _, p := range lock.Pins {
		if p.Kind == scan.ServerSubject && p.Name == store.name {
			store.identities = append(store.identities, p.Identity)
		}
	}
	store.adopt(lock)
	return store, nil
}

// Name returns the server's name as given or as found in the lock file, or "".
func (p *Pins) Name() string { return p.name }

func (p *Pins) read() (*pin.Lock, error) {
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

// adopt takes over the server's pins, and reports whether they have changed. Pins
// that share its name all count. With no pin left, nothing is approved.
func (p *Pins) adopt(lock *pin.Lock) bool {
	var definitions []scan.Definition
	var accepted []scan.Acceptance
	pins := pin.NewIndex(lock.Pins, nil).Match(scan.Subject{Ref: scan.Ref{Name: p.name}}).Pins
	for _, one := range pins {
		definitions = append(definitions, one.Definitions...)
		accepted = append(accepted, one.Accepted...)
	}
	identityOnly := len(pins) > 0 && !slices.ContainsFunc(pins, func(one *scan.Pin) bool { return !one.IdentityOnly })
	if p.overruling == nil {
		definitions = append(definitions, acceptedChanges(accepted)...)
	}
	digest := fmt.Sprint(len(pins) > 0, identityOnly, pin.Digest(definitions), len(accepted))
	if digest == p.digest {
		return false
	}
	p.digest, p.locked = digest, nil
	if !identityOnly {
		p.locked = approvedByLock(definitions, p.values)
		p.overrule(definitions, accepted)
	}
	p.version.Add(1)
	return true
}

// reload reads the lock file again if it has been written. On an error the
// pins stay as they were.
func (p *Pins) reload() (changed bool, err error) {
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

// approvedFor returns what a client with this profile may be shown.
func (p *Pins) approvedFor(profile string) *approved {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.locked != nil {
		return p.locked
	}
	if p.firstListings[profile] == nil {
		p.firstListings[profile] = newApproved()
	}
	return p.firstListings[profile]
}
