package account

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"mcplatch/cmd/internal/filelock"
	"mcplatch/cmd/internal/signin"
	"mcplatch/internal/safefile"
)

const largestGrant = 1 << 20

// A store is the file that holds one grant. Only the user can read it.
type store struct {
	path string // empty if nothing is stored

	mu   sync.Mutex
	seen []byte // as last read or written here
}

// newStore names the file after the whole URL, so that no other server is sent its token.
func newStore(dir, url, clientID string) *store {
	if dir == "" {
		return &store{}
	}
	return &store{path: filepath.Join(dir, fmt.Sprintf("%x.json", sha256.Sum256([]byte(url+"\n"+clientID))))}
}

// load returns the grant, if there is one, and whether another process has changed
// the file. A file that cannot be read counts as none: a sign-in replaces it.
func (s *store) load() (grant *signin.Grant, changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, _ := safefile.Read(s.path, largestGrant)
	changed, s.seen = !bytes.Equal(data, s.seen), data
	if json.Unmarshal(data, &grant) != nil {
		return nil, changed
	}
	return grant, changed
}

func (s *store) save(grant signin.Grant) error {
	if s.path == "" {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	data, err := json.Marshal(grant)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(s.path), 0o700)
	}
	if err == nil {
		err = safefile.Replace(s.path, data, 0o600)
	}
	if err == nil {
		s.seen = data
	}
	return err
}

func (s *store) remove() (bool, error) {
	err := os.Remove(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// lock makes other proxies wait until unlock is called. Where that cannot be done,
// they go ahead: at worst the user signs in again.
func (s *store) lock() (unlock func()) {
	if _, err := os.Stat(s.path); err != nil {
		return func() {}
	}
	file, err := os.OpenFile(s.path+".lock", os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return func() {}
	}
	_ = filelock.Lock(file) // see above
	return func() {
		filelock.Unlock(file)
		file.Close()
	}
}
