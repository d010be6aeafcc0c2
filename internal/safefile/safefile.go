// Package safefile rewrites the user's files without the risk of losing one.
package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace swaps in new content at once, so that a crash leaves either version whole.
func Replace(path string, data []byte, mode fs.FileMode) error {
	temporary, err := os.CreateTemp(filepath.Dir(path), ".mcplatch-*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(data)
	if err := errors.Join(err, temporary.Chmod(mode), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}
