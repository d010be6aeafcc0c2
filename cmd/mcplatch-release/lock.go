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
	recorded := strings.Split(string(data), "\n")
	for _, line := range l {
		if !slices.Contains(recorded, line) {
			return fmt.Errorf("this build has %q, and %s does not; check out the release's tag, and set GOTOOLCHAIN to the Go that it names", line, lockName)
		}
	}
	return nil
}
