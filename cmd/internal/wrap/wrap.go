// Package wrap edits clients' configs so that they start their servers through
// the proxy, and edits them back.
package wrap

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mcplatch/scan"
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

const remarkUnsaved = "; its layout could not be saved for unwrapping"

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
	return c.rewrite(ctx, o, func(d document, i int, ref scan.Ref) (edit, error) {
		flags, note := c.flagsFor(ref, lock, o)
		if isWrapped(d.json(i)) {
			return c.addLock(d, i, flags, note, originals(o.Originals))
		}
		wrapped, err := d.editing(i, func(text string) (string, error) { return wrapEntry(text, ref, flags) })
		if err != nil {
			return edit{}, err
		}
		return edit{wrapped, note, func() string {
			saved := originals(o.Originals)
			saved.forget(c.path, wrapped.written(i))
			usual, _ := wrapped.editing(i, func(text string) (string, error) { return unwrapEntry(text, ref) })
			if usual.text != d.text && saved.keep(c.path, wrapped.written(i), d.written(i)) != nil {
				return remarkUnsaved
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
	return c.rewrite(ctx, o, func(d document, i int, ref scan.Ref) (e edit, err error) {
		if !isWrapped(d.json(i)) {
			return edit{}, errors.New("it is not wrapped")
		}
		saved := originals(o.Originals)
		if original, kept := saved.find(c.path, d.written(i)); kept {
			e.document, err = d.withWritten(i, original)
		} else {
			e.document, err = d.editing(i, func(text string) (string, error) { return unwrapEntry(text, ref) })
		}
		e.afterWriting = func() string { saved.forget(c.path, d.written(i)); return "" }
		return e, err
	})
}

// editing applies an edit of JSON to entry i.
func (d document) editing(i int, change func(string) (string, error)) (document, error) {
	text, err := change(d.json(i))
	if err != nil {
		return d, err
	}
	return d.withJSON(i, text)
}

// An edit is the document with one entry changed.
type edit struct {
	document
	note         string
	afterWriting func() (remark string)
}

func (c *config) rewrite(ctx context.Context, o Options, change func(document, int, scan.Ref) (edit, error)) ([]Result, error) {
	inventory, err := c.inventory(ctx, c.text)
	if err != nil {
		return nil, err
	}
	// A page's front matter has no entries that can be edited, and is no error.
	first, err := c.format().read(c.text)
	if err != nil && !strings.EqualFold(filepath.Ext(c.path), ".md") {
		return nil, fmt.Errorf("it is not valid %s: %w", c.format(), err)
	}
	before, current, taken := c.identities(ctx, c.text), first, map[int]bool{}
	var results []Result
	var afterWriting []func()
	for _, ref := range inventory.Refs {
		if len(o.Servers) > 0 && !slices.Contains(o.Servers, ref.Name) {
			continue
		}
		e, err := edit{}, errUnusual
		if i := first.find(ref, taken); i >= 0 {
			taken[i] = true
			e, err = change(current, i, ref)
		}
		if err == nil && c.identities(ctx, e.text) != before && !hasOwnFlags(ref) {
			err = errors.New("the edit would change its identity, and so void its approval")
		}
		if err != nil {
			results = append(results, Result{Name: ref.Name, Line: ref.At.Line, Note: err.Error()})
			continue
		}
		if hasOwnFlags(ref) {
			before = c.identities(ctx, e.text)
		}
		n := len(results)
		results, current = append(results, Result{ref.Name, ref.At.Line, true, e.note}), e.document
		afterWriting = append(afterWriting, func() { results[n].Note += e.afterWriting() })
	}
	if len(afterWriting) == 0 || o.DryRun {
		return results, nil
	}
	if err := c.write(current.text); err != nil {
		return nil, err
	}
	for _, done := range afterWriting {
		done()
	}
	return results, nil
}

// hasOwnFlags reports whether the user added proxy flags that count towards the
// server's identity. Unwrapping removes them.
func hasOwnFlags(ref scan.Ref) bool {
	return slices.ContainsFunc(ref.FieldsOf(scan.RoleOther), func(f scan.Field) bool { return strings.HasPrefix(f.Name, "proxy.") })
}
