package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A lockFile is lines of "KEY VALUE", which scripts/obtain-binary.sh reads with awk.
type lockFile []string

func (l lockFile) write(dir string) error {
	text := "# Written by cmd/mcplatch-release; see docs/releasing.md.\n" + strings.Join(l, "\n") + "\n"
	return os.WriteFile(filepath.Join(dir, lockName), []byte(text), 0o644)
}

// verify checks that the lock file in dir has each line.
func (l lockFile) verify(dir string) error {
	data, err := os.ReadFile(filepath.Join(dir, lockName))
	if err != nil {
		return fmt.Errorf("this commit has no %s; run without -verify, and commit it", lockName)
	}
	lines := strings.Split(string(data), "\n")
	for _, line := range l {
		if !slices.Contains(lines, line) {
			return fmt.Errorf("this build has %q, and %s does not; check out the release's tag, and set GOTOOLCHAIN to the Go that it names", line, lockName)
		}
	}
	return nil
}

// recorded returns the value of a key of the lock file in dir, or "".
func recorded(dir, key string) string {
	data, _ := os.ReadFile(filepath.Join(dir, lockName)) // verify has reported a missing file
	for line := range strings.Lines(string(data)) {
		if value, ok := strings.CutPrefix(line, key+" "); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
