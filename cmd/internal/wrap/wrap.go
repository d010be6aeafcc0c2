// Package wrap edits clients' configs so that they start their servers through
// the proxy, and edits them back.
package wrap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
	"mcplatch/scan/pin"
)

// Options steer [Wrap] and [Unwrap].
type Options struct {
	Servers []string // when empty, all
	Lock    string   // when empty, that of the config's repository
	Decoys  bool
	DryRun  bool
	// Originals is a private directory for the entries' original text, so that
	// unwrapping restores the same bytes.
	Originals string
}

// A Result says what became of one server. Its strings may hold foreign text.
type Result struct {
	Name    string
	Line    int
	Changed bool
	Note    string // how it is guarded, or why it was left alone
}

var errSignsIn = errors.New("its client signs in to it, which the proxy cannot do; reach it through a stdio bridge such as mcp-remote, and wrap that")

// Wrap puts the proxy in front of the servers of one config file.
func Wrap(ctx context.Context, path string, o Options) ([]Result, error) {
	c, err := readConfig(path)
	if err != nil {
		return nil, err
	}
	lock, err := readLock(o.Lock, c.root)
	if err != nil {
		return nil, err
	}
	return c.rewrite(ctx, o, func(text string, ref scan.Ref) (edit, error) {
		if isWrapped(text) {
			return edit{}, errors.New("it is wrapped already; to change how, unwrap it first")
		}
		flags, note, err := c.flagsFor(ref, lock, o)
		if err != nil {
			return edit{}, err
		}
		wrapped, err := wrapEntry(text, ref, flags)
		if err != nil {
			return edit{}, err
		}
		return edit{wrapped, note, func() string {
			originals(o.Originals).forget(c.path, wrapped)
			if usual, _ := unwrapEntry(wrapped, ref); usual != text && originals(o.Originals).keep(c.path, wrapped, text) != nil {
				return "; its layout could not be saved for unwrapping"
			}
			return ""
		}}, nil
	})
}

// Unwrap takes the proxy out of one config file.
func Unwrap(ctx context.Context, path string, o Options) ([]Result, error) {
	c, err := readConfig(path)
	if err != nil {
		return nil, err
	}
	return c.rewrite(ctx, o, func(text string, ref scan.Ref) (edit, error) {
		if !isWrapped(text) {
			return edit{}, errors.New("it is not wrapped")
		}
		original, kept := originals(o.Originals).find(c.path, text)
		var err error
		if !kept {
			original, err = unwrapEntry(text, ref)
		}
		return edit{text: original, written: func() string { originals(o.Originals).forget(c.path, text); return "" }}, err
	})
}

// An edit is an entry's new text.
type edit struct {
	text, note string
	written    func() (remark string)
}

func (c *config) rewrite(ctx context.Context, o Options, change func(string, scan.Ref) (edit, error)) ([]Result, error) {
	inventory, err := c.inventory(ctx, c.text)
	if err != nil {
		return nil, err
	}
	tree, broken := jsontree.ParseString(c.text)
	switch {
	case !slices.Contains([]string{".toml", ".yaml", ".yml", ".md"}, strings.ToLower(filepath.Ext(c.path))) && broken != nil:
		return nil, fmt.Errorf("it is not valid JSON: %w", broken)
	case broken != nil:
		tree = nil
	}
	entries, edits := entriesIn(tree, ""), edits{}
	before := c.identities(ctx, c.text)
	var results []Result
	var written []func()
	for _, ref := range inventory.Refs {
		if len(o.Servers) > 0 && !slices.Contains(o.Servers, ref.Name) {
			continue
		}
		node := c.claim(&entries, ref)
		e, err := edit{}, errUnusual
		if node != nil {
			e, err = change(c.text[node.Start:node.End], ref)
		} else if broken != nil {
			err = errors.New("only JSON configs are edited; see docs/proxy.md to do it by hand")
		}
		if err == nil && c.identities(ctx, c.text[:node.Start]+e.text+c.text[node.End:]) != before && !hasOwnFlags(ref) {
			err = errors.New("the edit would change its identity, and so void its approval")
		}
		if err != nil {
			results = append(results, Result{Name: ref.Name, Line: ref.At.Line, Note: err.Error()})
			continue
		}
		i := len(results)
		results, edits[node] = append(results, Result{ref.Name, ref.At.Line, true, e.note}), e.text
		written = append(written, func() { results[i].Note += e.written() })
	}
	if len(edits) == 0 || o.DryRun {
		return results, nil
	}
	if err := c.write(edits.apply(c.text)); err != nil {
		return nil, err
	}
	for _, done := range written {
		done()
	}
	return results, nil
}

// hasOwnFlags reports whether the user added proxy flags that count towards the
// server's identity. Unwrapping removes them.
func hasOwnFlags(ref scan.Ref) bool {
	return slices.ContainsFunc(ref.FieldsOf(scan.RoleOther), func(f scan.Field) bool { return strings.HasPrefix(f.Name, "proxy.") })
}

// claim takes the entry of a reference off the list, and returns its object or nil.
func (c *config) claim(entries *[]entry, ref scan.Ref) *jsontree.Node {
	lineOf := func(offset int) int { return 1 + strings.Count(c.text[:offset], "\n") }
	for i, e := range *entries {
		if e.name == ref.Name && lineOf(e.node.Start) <= ref.At.Line && ref.At.Line <= lineOf(e.node.End) {
			*entries = slices.Delete(*entries, i, i+1)
			return e.node
		}
	}
	return nil
}

type edits map[*jsontree.Node]string

func (e edits) apply(text string) string {
	var nodes []*jsontree.Node
	for node := range e {
		nodes = append(nodes, node)
	}
	slices.SortFunc(nodes, func(a, b *jsontree.Node) int { return b.Start - a.Start })
	for _, node := range nodes {
		text = text[:node.Start] + e[node] + text[node.End:]
	}
	return text
}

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
func (c *config) flagsFor(ref scan.Ref, lock lockFile, o Options) (flags []string, note string, err error) {
	// Its launcher files were not read here, so it may be found by name alone.
	pinned := pin.NewIndex(lock.Pins, nil).Match(scan.Server{Ref: ref}).Pin()
	bare := ref.Command == "" && len(ref.FieldsOf(scan.RoleHeader)) == 0
	switch {
	case pinned == nil:
		flags, note = []string{"--server", ref.Name}, "it has no pin, so it is held to its first listing"
	case bare && pinned.SignedIn:
		return nil, "", errSignsIn
	default:
		flags, note = []string{"--lock", c.lockArgument(ref, lock), "--server", pinned.Name}, "it is held to its pin"
	}
	if pinned != nil && pinned.IdentityOnly {
		note = "its pin has no definitions, so it is held to its first listing"
	}
	if bare && (pinned == nil || pinned.IdentityOnly) {
		note += "; unwrap it if it needs a browser sign-in"
	}
	if o.Decoys {
		flags = append(flags, "--decoys")
	}
	return flags, note, nil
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
