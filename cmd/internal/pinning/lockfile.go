package pinning

import (
	"bytes"
	"errors"
	"io/fs"
	"os"

	"mcplatch/internal/safefile"
	"mcplatch/scan/pin"
)

// A diskFile is a file as it was when the run read it.
type diskFile struct {
	path string
	data []byte // nil when there is none
	mode fs.FileMode
}

func openFile(path string) (diskFile, error) {
	data, mode, err := readPlain(path)
	return diskFile{path, data, mode}, err
}

type lockFile struct {
	pin.Lock
	diskFile
}

func openLock(path string) (*lockFile, error) {
	file, err := openFile(path)
	if err != nil || file.data == nil {
		return &lockFile{diskFile: file}, err
	}
	lock, err := pin.Parse(file.data)
	if err != nil {
		return nil, err
	}
	return &lockFile{*lock, file}, nil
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
	data, err := safefile.Read(path, pin.MaxSize)
	return data, info.Mode().Perm(), err
}

// replace writes the file, unless it has changed since it was read.
func (f diskFile) replace(data []byte) error {
	now, _, err := readPlain(f.path)
	if err != nil {
		return err
	}
	if !bytes.Equal(now, f.data) {
		return errors.New("something else changed it meanwhile; run `mcplatch pin` again")
	}
	return safefile.Replace(f.path, data, f.mode)
}
