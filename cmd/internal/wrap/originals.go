package wrap

import (
	"os"
	"path/filepath"

	"mcplatch/cmd/internal/proxy/incident"
)

// originals is a private directory that keeps the text of an entry when
// unwrapping could not restore its layout. If it is lost, unwrapping gives the
// same server in the usual layout.
type originals string

func (dir originals) path(file, wrapped string) string {
	return filepath.Join(string(dir), incident.Digest([]byte(file+"\x00"+wrapped))+".v1")
}

func (dir originals) keep(file, wrapped, original string) error {
	if dir == "" {
		return os.ErrNotExist
	}
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return err
	}
	return os.WriteFile(dir.path(file, wrapped), []byte(original), 0o600)
}

func (dir originals) find(file, wrapped string) (string, bool) {
	original, err := os.ReadFile(dir.path(file, wrapped))
	return string(original), err == nil
}

func (dir originals) forget(file, wrapped string) {
	_ = os.Remove(dir.path(file, wrapped)) // most entries have none
}
