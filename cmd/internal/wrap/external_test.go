//go:build external

package wrap

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"mcplatch/internal/external"
)

func TestExternalRealConfigsWrapAndComeBack(t *testing.T) {
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(external.Data(t, "configs/real"))))
	changed, alone := 0, map[string]int{}
	must(0, filepath.WalkDir(dir, func(path string, file fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".json", ".jsonc", ".toml", ".yaml", ".yml"}, filepath.Ext(path)) || file.Name() == "expected.json" {
			return err
		}
		if _, err := Wrap(t.Context(), path, Options{DryRun: true}); err != nil {
			t.Log(err)
			return nil
		}
		_, results := roundTrip(t, path)
		for _, result := range results {
			if result.Changed {
				changed++
			} else {
				alone[result.Note]++
			}
		}
		return nil
	}))
	if t.Log(changed, "wrapped; left alone:", alone); changed < 80 {
		t.Error("too few servers were wrapped")
	}
}
