package wrap

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/pin"
)

// A lockFile is empty where there is none.
type lockFile struct {
	pin.Lock
	path   string // absolute
	chosen bool
}

func readLock(chosen, root string) (lock lockFile, err error) {
	if chosen == "" && root == "" {
		return lock, nil
	}
	lock.chosen = chosen != ""
	if lock.path, err = filepath.Abs(cmp.Or(chosen, filepath.Join(root, scan.LockPath))); err != nil {
		return lock, err
	}
	data, err := os.ReadFile(lock.path)
	if errors.Is(err, fs.ErrNotExist) && !lock.chosen {
		return lock, nil
	}
	if err != nil {
		return lock, err
	}
	parsed, err := pin.Parse(data)
	if err == nil {
		lock.Lock = *parsed
	}
	return lock, err
}

// flagsFor returns the proxy's flags for a server, and a note on what the proxy
// will enforce.
func (c *config) flagsFor(ref scan.Ref, lock lockFile, o Options) (flags []string, note string) {
	// Its launcher files were not read here, so it may be found by name alone.
	pinned := pin.NewIndex(lock.Pins, nil).Match(scan.Server{Ref: ref}).Pin()
	bare := ref.Command == "" && len(ref.FieldsOf(scan.RoleHeader))+len(ref.FieldsOf(scan.RoleForward)) == 0
	if pinned == nil {
		flags, note = []string{"--server", ref.Name}, "it has no pin, so it is held to its first listing"
	} else {
		flags, note = []string{"--lock", c.lockArgument(ref, lock), "--server", pinned.Name}, "it is held to its pin"
	}
	if pinned != nil && pinned.IdentityOnly {
		note = "its pin has no definitions, so it is held to its first listing"
	}
	if bare && pinned != nil && pinned.SignedIn {
		note += "; the proxy will ask you to sign in"
	}
	if o.Decoys {
		flags = append(flags, "--decoys")
	}
	return flags, note
}

// lockArgument names the lock file so that it holds on teammates' machines too, where it can.
func (c *config) lockArgument(ref scan.Ref, lock lockFile) string {
	project := filepath.Dir(c.path)
	if strings.HasPrefix(filepath.Base(project), ".") && project != c.root {
		project = filepath.Dir(project)
	}
	relative, err := filepath.Rel(project, lock.path)
	home, _ := os.UserHomeDir() // none matches no directory
	switch {
	case err != nil || filepath.Dir(lock.path) != c.root || c.root == home:
		return lock.path
	case ref.Client == "VS Code" || ref.Client == "Cursor":
		return "${workspaceFolder}/" + filepath.ToSlash(relative)
	case len(ref.FieldsOf(scan.RoleDir)) > 0:
		return lock.path
	}
	return filepath.ToSlash(relative)
}
