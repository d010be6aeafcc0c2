package wrap

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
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
		flags, note = []string{"--server", ref.Name}, "it has no pin, so it is held to its first listing; wrap it again once it is pinned"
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

// addLock names the lock file in an entry that was wrapped before it was pinned. Without
// that, the proxy would never enforce the pin. The flags are those of [config.flagsFor].
func (c *config) addLock(d document, i int, flags []string, note string, saved originals) (edit, error) {
	o, key, done := launcher(newObject(d.json(i)))
	argv := words(o, key)
	hasLock := slices.ContainsFunc(argv[:ownWords(argv)], func(word *jsontree.Node) bool { return strings.HasPrefix(word.Str(), "--lock") })
	if flags[0] != "--lock" || hasLock || len(argv) < 4 || argv[2].Str() != "--server" || argv[3].Str() != flags[3] {
		return edit{}, errors.New("it is wrapped already; to change how, unwrap it first")
	}
	separator := o.separator(argv[2].Start)
	o.replace(argv[2].Start, argv[2].Start, quote("--lock")+separator+quote(flags[1])+separator)
	locked, err := d.withJSON(i, done())
	return edit{locked, note, func() string {
		original, kept := saved.find(c.path, d.written(i))
		saved.forget(c.path, d.written(i))
		if kept && saved.keep(c.path, locked.written(i), original) != nil {
			return remarkUnsaved
		}
		return ""
	}}, err
}

// ownWords counts the words of a wrapped entry that come before the server's command.
func ownWords(argv []*jsontree.Node) int {
	if dash := slices.IndexFunc(argv, func(word *jsontree.Node) bool { return word.Str() == "--" }); dash >= 0 {
		return dash
	}
	return len(argv)
}

// lockArgument names the lock file so that it holds on teammates' machines too, where it can.
func (c *config) lockArgument(ref scan.Ref, lock lockFile) string {
	relative, err := filepath.Rel(c.project(), lock.path)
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

// project returns where a client is started to use the config: above the client's own
// folder, however deep in that the config lies, as in .kiro/settings/mcp.json.
func (c *config) project() string {
	for dir := filepath.Dir(c.path); c.root != "" && len(dir) > len(c.root); dir = filepath.Dir(dir) {
		if strings.HasPrefix(filepath.Base(dir), ".") {
			return filepath.Dir(dir)
		}
	}
	return filepath.Dir(c.path)
}
