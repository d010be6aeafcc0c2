package extract_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mcplatch/forge/git"
	"mcplatch/internal/memtree"
	"mcplatch/scan"
	"mcplatch/scan/extract"
)

func readTree(t testing.TB, tree scan.Tree) scan.Inventory {
	t.Helper()
	all, err := tree.Files(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	inventory, err := extract.Read(t.Context(), tree, all)
	if err != nil {
		t.Fatal(err)
	}
	return inventory
}

func readDir(t testing.TB, dir string) scan.Inventory {
	t.Helper()
	tree, err := git.Dir(dir)
	if err != nil {
		t.Fatal(err)
	}
	return readTree(t, tree)
}

// files maps paths to contents. "-> target" is a symlink and "@ commit" a
// submodule.
type files map[string]string

func (f files) tree() memtree.Tree {
	tree := memtree.Tree{}
	for path, content := range f {
		entry := memtree.Entry{Content: content}
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			entry = memtree.Entry{Mode: scan.Symlink, Content: target}
		} else if commit, ok := strings.CutPrefix(content, "@ "); ok {
			entry = memtree.Entry{Mode: scan.Submodule, Content: commit}
		}
		tree[path] = entry
	}
	return tree
}

func (f files) read(t testing.TB) scan.Inventory {
	t.Helper()
	return readTree(t, f.tree())
}

func (f files) one(t testing.TB) scan.Ref {
	t.Helper()
	inventory := f.read(t)
	if len(inventory.Refs) != 1 {
		t.Fatalf("want one reference, got %q", summary(inventory))
	}
	return inventory.Refs[0]
}

// server is a .mcp.json with one entry.
func server(entry string) string { return `{"mcpServers": {"s": ` + entry + `}}` }

// summary has "LINE KIND name=target [marks]" for each reference, then the gaps.
func summary(inventory scan.Inventory) string {
	var lines []string
	for _, ref := range inventory.Refs {
		words := slices.DeleteFunc(append([]string{ref.URL, ref.Command}, ref.Args...), func(word string) bool { return word == "" })
		line := fmt.Sprintf("%d %s %s=%s", ref.At.Line, ref.Kind, ref.Name, strings.Join(words, " "))
		if ref.Disabled {
			line += " [off]"
		}
		if ref.Fixture {
			line += " [fixture]"
		}
		lines = append(lines, line)
	}
	for _, gap := range inventory.Gaps {
		line := fmt.Sprintf("gap %s:%d", gap.At.File, gap.At.Line)
		if gap.Expected {
			line = "expected " + line
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func describe(fields []scan.Field) string {
	var lines []string
	for _, field := range fields {
		lines = append(lines, fmt.Sprintf("%s %s=%s", field.Role, field.Name, field.Value))
	}
	return strings.Join(lines, "; ")
}
