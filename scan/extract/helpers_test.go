package extract_test

import (
	"io/fs"
	"os"
	"testing"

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
	tree, disk := memtree.Tree{}, os.DirFS(dir)
	err := fs.WalkDir(disk, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := fs.ReadFile(disk, name)
		tree[name] = memtree.Entry{Content: string(data)}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return readTree(t, tree)
}
