package incident

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"mcplatch/cmd/internal/filelock"
)

// DefaultPath returns the log's place in the user's state directory.
func DefaultPath() (string, error) {
	dir, err := stateDir()
	return filepath.Join(dir, "mcplatch", "incidents.jsonl"), err
}

func stateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%
	case "darwin":
		return os.UserConfigDir() // Application Support
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

// A Log appends to a file that other processes may be appending to as well.
type Log struct {
	mu   sync.Mutex
	file *os.File
	size int64 // of the file when it ended with last
	last Record
}

// Open opens the log at path, or creates it, for its owner alone.
func Open(path string) (*Log, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file", path)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := checkOwn(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Log{file: file}, nil
}

const opening = `{"version":`

// startsRecord compares a shorter text as far as it goes.
func startsRecord(text []byte) bool {
	n := min(len(text), len(opening))
	return string(text[:n]) == opening[:n]
}

// checkOwn keeps a mistyped path from spoiling some other file, and makes the log private.
func checkOwn(file *os.File) error {
	start := make([]byte, len(opening))
	if n, _ := file.ReadAt(start, 0); n > 0 && start[0] != '{' || !startsRecord(bytes.SplitN(start[:n], []byte("\n"), 2)[0]) {
		return fmt.Errorf("%s holds something other than an incident log", file.Name())
	}
	if runtime.GOOS == "windows" {
		return nil // the profile directory's access list applies
	}
	return file.Chmod(0o600)
}

// Append adds a record, and returns it with its place in the chain.
func (l *Log) Append(r Record) (Record, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := filelock.Lock(l.file); err != nil {
		return r, err
	}
	defer filelock.Unlock(l.file)
	torn, err := l.catchUp()
	if err != nil {
		return r, err
	}
	r.Version, r.Time = formatVersion, time.Now().UTC().Truncate(time.Millisecond)
	r.Sequence, r.Previous = l.last.Sequence+1, l.last.Hash
	var lead []byte
	if len(torn) > 0 {
		lead = []byte("\n")
		if _, err := unseal(torn); err != nil {
			r.Torn = Digest(torn)
		}
	}
	line, err := r.seal()
	if err != nil {
		return r, err
	}
	if _, err := l.file.Write(append(lead, line...)); err != nil {
		// A full disk takes part of a line. If that cannot be undone, the next record names it.
		_ = l.file.Truncate(l.size)
		l.size = -1
		return r, err
	}
	l.last, l.size = r, l.size+int64(len(lead)+len(line))
	return r, nil
}

// catchUp finds the last record, if another process has written since. It
// returns what follows the file's last line break.
func (l *Log) catchUp() (torn []byte, err error) {
	info, err := l.file.Stat()
	if err != nil || info.Size() == l.size {
		return nil, err
	}
	size := info.Size()
	for window := int64(8 << 10); ; window *= 8 {
		tail := make([]byte, min(window, size))
		if _, err := l.file.ReadAt(tail, size-int64(len(tail))); err != nil {
			return nil, err
		}
		last, err := lastRecord(tail)
		if err != nil {
			return nil, err
		}
		// If the end of the log is damaged further back than this, appending goes on.
		// Verification reports the damage.
		if last.Hash != "" || window >= min(size, 2*maxLine) {
			l.last, l.size = last, size
			return tail[bytes.LastIndexByte(tail, '\n')+1:], nil
		}
	}
}

func lastRecord(tail []byte) (Record, error) {
	for end := len(tail); end > 0; {
		start := bytes.LastIndexByte(tail[:end], '\n') + 1
		if r, err := unseal(tail[start:end]); err == nil || errors.Is(err, errNewer) {
			return r, err
		}
		end = start - 1
	}
	return Record{}, nil
}

// Close writes the log through to the disk and closes it.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return errors.Join(l.file.Sync(), l.file.Close())
}
