package wrap

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"mcplatch/internal/decode"
	"mcplatch/internal/memtree"
	"mcplatch/internal/safefile"
	"mcplatch/scan"
	"mcplatch/scan/extract"
)

// maxSize is the size of the largest config, in bytes.
const maxSize = 16 << 20

// A config is a client's file, read for editing.
type config struct {
	path     string // absolute
	root     string // of its repository, if it is in one
	mode     os.FileMode
	data     []byte
	text     string
	encoding encoding.Encoding
}

func readConfig(path string) (*config, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil, fmt.Errorf("it is not a plain file of at most %d MiB", maxSize>>20)
	}
	c := &config{mode: info.Mode().Perm()}
	if c.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if c.data, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	text, err := decode.Text(c.data)
	if err != nil {
		return nil, err
	}
	c.text, c.root = string(text), rootOf(filepath.Dir(c.path))
	for _, c.encoding = range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, charmap.Windows1252,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		if again, err := c.encoding.NewEncoder().Bytes(text); err == nil && bytes.Equal(again, c.data) {
			return c, nil
		}
	}
	return nil, errors.New("its encoding cannot be kept; save it as UTF-8")
}

// rootOf returns the nearest directory with a lock file or a repository, or "".
func rootOf(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		for _, marker := range []string{scan.LockPath, ".git"} {
			if _, err := os.Lstat(filepath.Join(dir, marker)); err == nil {
				return dir
			}
		}
		if filepath.Dir(dir) == dir {
			return ""
		}
	}
}

// inventory reads a version of the file as `scan` would.
func (c *config) inventory(ctx context.Context, text string) (scan.Inventory, error) {
	name := strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(c.path, c.root)), "/")
	tree := memtree.Of(map[string]string{name: text})
	files, err := tree.Files(ctx)
	if err != nil {
		return scan.Inventory{}, err
	}
	return extract.Read(ctx, tree, files)
}

// identities says what a version of the file wires in, or "" if it cannot be read.
func (c *config) identities(ctx context.Context, text string) string {
	inventory, err := c.inventory(ctx, text)
	if _, broken := c.format().parse(text); err != nil || broken != nil {
		return ""
	}
	var all []string
	for _, ref := range inventory.Refs {
		all = append(all, ref.Name+" "+ref.Identity)
	}
	slices.Sort(all)
	return strings.Join(all, "\n")
}

// write swaps in new content at once, behind any symlink.
func (c *config) write(text string) error {
	data, err := c.encoding.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(c.path)
	if err != nil {
		return err
	}
	if now, err := os.ReadFile(target); err != nil || !bytes.Equal(now, c.data) {
		return errors.New("something else changed it meanwhile; try again")
	}
	return safefile.Replace(target, data, c.mode)
}
