package proxy

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// FindLock resolves a relative path to a lock file from the working directory, or
// else from the nearest one above it, as far as the repository's root. A client
// that is started in a subdirectory uses the root's config, but starts its servers
// where it is. A path that is not found is returned as it is.
func FindLock(name string) string {
	dir, err := os.Getwd()
	if name == "" || filepath.IsAbs(name) || err != nil || exists(name) {
		return name
	}
	for !exists(filepath.Join(dir, ".git")) && filepath.Dir(dir) != dir {
		if dir = filepath.Dir(dir); isPublic(dir) && !exists(filepath.Join(dir, ".git")) {
			break
		}
		if found := filepath.Join(dir, name); exists(found) {
			return found
		}
	}
	// The first release wrote the path from the folder of a config such as .kiro/settings/mcp.json.
	if bare, deep := strings.CutPrefix(filepath.ToSlash(name), "../../"); deep && filepath.Base(bare) == bare {
		if found := FindLock(bare); exists(found) {
			return found
		}
	}
	return name
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isPublic reports whether any user could have put a file in the directory, as in /tmp.
func isPublic(dir string) bool {
	info, err := os.Stat(dir)
	return err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o002 != 0
}
