package report

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
)

// origin tells an alert's receiver whose agent it is about.
func origin() []string {
	const unknown = "unknown"
	host, _ := os.Hostname()
	login := cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"))
	if current, err := user.Current(); err == nil {
		login = current.Username
	}
	return []string{"host: " + cmp.Or(host, unknown), "user: " + cmp.Or(login, unknown), "repository: " + cmp.Or(repository(), "none")}
}

// repository returns the top of the checkout that the proxy was started in, or "".
func repository() string {
	for dir, err := os.Getwd(); err == nil; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if filepath.Dir(dir) == dir {
			break
		}
	}
	return ""
}
