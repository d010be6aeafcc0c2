//go:build external

package rules

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"mcplatch/internal/external"
	"mcplatch/internal/memtree"
	"mcplatch/scan"
)

// Every file is judged as if a pull request added it. With -v the findings are listed.
func TestExternalWiringOfRealConfigs(t *testing.T) {
	cases, err := filepath.Glob(filepath.Join(external.Data(t, "configs/real"), "*", "tree"))
	if err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	counts, servers := map[string]int{}, 0
	for _, dir := range cases {
		evidence := wiringEvidence(wiringTree(t, os.DirFS(dir)))
		servers += len(evidence.Servers)
		for _, f := range wiringFindings(evidence, scan.Info) {
			counts[f.Rule]++
			report := t.Logf
			// These files are honest. Some do turn consent off, which a pull request should not do unseen.
			if f.Severity >= scan.High && f.Rule != "trust-switch" {
				report = t.Errorf
			}
			if f.Severity > scan.Low {
				report("%s %s:%d: %s: %s [%s] %s", filepath.Base(filepath.Dir(dir)), f.At.File, f.At.Line, f.Severity, f.Message, f.Rule, f.Evidence)
			}
		}
	}
	t.Logf("%d cases, %d servers: %v", len(cases), servers, counts)
	if counts["floating-version"] == 0 {
		t.Error("the rules saw nothing")
	}
}

func wiringTree(t *testing.T, dir fs.FS) memtree.Tree {
	t.Helper()
	tree := memtree.Tree{}
	err := fs.WalkDir(dir, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(dir, path)
		tree[path] = memtree.Entry{Content: string(content)}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}
