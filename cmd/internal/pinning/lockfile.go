package pinning

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"mcplatch/scan/pin"
)

// A lockFile is the lock as it was on disk when the run began.
type lockFile struct {
	pin.Lock
	path string
	data []byte // nil when there is none
	mode fs.FileMode
}

func openLock(path string) (*lockFile, error) {
	file := &lockFile{path: path}
	var err error
	if file.data, file.mode, err = readPlain(path); err != nil || file.data == nil {
		return file, err
	}
	lock, err := pin.Parse(file.data)
	if err != nil {
		return nil, err
	}
	file.Lock = *lock
	return file, nil
}

func readPlain(path string) ([]byte, fs.FileMode, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0o644, nil
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, errors.New("it is a link or a directory; put the file itself there")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, pin.MaxSize+1))
	return data, info.Mode().Perm(), err
}

// replace swaps in new content at once, so that a crash leaves either version whole.
func (f *lockFile) replace(data []byte) error {
	now, _, err := readPlain(f.path)
	if err != nil {
		return err
	}
	if !bytes.Equal(now, f.data) {
		return errors.New("something else changed it meanwhile; run `mcplatch pin` again")
	}
	temporary, err := os.CreateTemp(filepath.Dir(f.path), ".mcplatch-lock-*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(data)
	if err := errors.Join(err, temporary.Chmod(f.mode), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), f.path)
}
