//go:build external

package rules

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/internal/external"
	"mcplatch/internal/rawjson"
	"mcplatch/scan"
)

// An agent reads manuals all day, and they are full of orders, key files and commands.
func TestExternalManualsAreNoInjection(t *testing.T) {
	var screen Screen
	read := 0
	err := filepath.WalkDir(external.NodeModule(t, "."), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.EqualFold(filepath.Ext(path), ".md") {
			return err
		}
		data, err := os.ReadFile(path)
		if finding, found := screen.Injection(scan.Definition{Kind: scan.CallResult, Name: "read_file", Raw: rawjson.Quote(string(data))}); found {
			t.Errorf("%s %s: %.300q", path, finding.Message, finding.Evidence)
		}
		read++
		return err
	})
	if t.Logf("%d files", read); err != nil || read < 100 {
		t.Fatalf("read %d files: %v", read, err)
	}
}
