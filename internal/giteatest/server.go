// Package giteatest runs a real Gitea on loopback for the tests under the build tag "external",
// and acts on it as its users would.
//
// All tests of one binary share the instance. Every account and organisation gets a name of its
// own, so they can run side by side.
package giteatest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/internal/external"
	"mcplatch/internal/spareport"
)

// The instance's caps are far below Gitea's own, so that a small test meets them.
const (
	MaxItems       = 10 // in one page of a list
	MaxTreeEntries = 20 // in one page of a tree
	MaxBlob        = 64 << 10
)

const (
	password = "only-for-tests-1"
	patience = 2 * time.Minute
)

// A Server is a running Gitea.
type Server struct {
	URL    string // of its pages
	APIURL string // ends in /api/v1
	Admin  *User

	names    atomic.Int64
	lifeline io.Closer // Gitea runs for as long as this is open
}

var shared = sync.OnceValues(start)

// Shared returns the test binary's instance, which starts on first use. It stops, and its files
// are removed, when the binary ends.
func Shared(t testing.TB) *Server {
	t.Helper()
	external.Program(t, "gitea")
	server, err := shared()
	must(t, "starting Gitea", err)
	return server
}

const settings = `RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[1]d
ROOT_URL = http://127.0.0.1:%[1]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = %[2]d
DEFAULT_PAGING_NUM = %[2]d
DEFAULT_GIT_TREES_PER_PAGE = %[3]d
DEFAULT_MAX_BLOB_SIZE = %[4]d
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[webhook]
ALLOWED_HOST_LIST = loopback
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`

// supervisor ends Gitea when its standard input closes, which even a test that panics brings about.
const supervisor = `gitea web >log 2>&1 </dev/null & cat >/dev/null; kill -9 $!; wait; rm -rf "$GITEA_WORK_DIR"`

// idleHooks ends, before they start Gitea's program, the git hooks in which it would do nothing:
// all of a push that it makes to itself, and the one that only keeps users out of refs/pull.
const idleHooks = `[ "$GITEA_INTERNAL_PUSH" != true ] || exit 0
case "$0 $1" in *hooks/update\ refs/heads/*) exit 0 ;; esac
`

func start() (*Server, error) {
	free, err := spareport.Reserve()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "giteatest")
	if err != nil {
		return nil, err
	}
	token, err := install(dir, free.Port)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	s := &Server{URL: "http://" + free.String()}
	s.APIURL = s.URL + "/api/v1"
	web := command(dir, "sh", "-c", supervisor)
	if s.lifeline, err = web.StdinPipe(); err != nil {
		return nil, err
	}
	if err := web.Start(); err != nil {
		return nil, err
	}
	s.Admin = &User{Login: "root", Token: token, API: s.client(sdk.SetToken(token)), server: s}
	var admin *sdk.User
	if !eventually(func() bool { admin, _, err = s.Admin.API.GetMyUserInfo(); return err == nil }) {
		log, _ := os.ReadFile(filepath.Join(dir, "log"))
		return nil, errors.Join(fmt.Errorf("%w\n%s", err, log), s.lifeline.Close())
	}
	s.Admin.ID = admin.ID
	return s, nil
}

// install makes the settings, the database and the administrator, whose token it returns.
func install(dir string, port int) (token string, err error) {
	conf := filepath.Join(dir, "custom", "conf")
	if err := os.MkdirAll(conf, 0o700); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(conf, "app.ini"), fmt.Appendf(nil, settings, port, MaxItems, MaxTreeEntries, MaxBlob), 0o600); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(dir, "idle-hooks.sh"), []byte(idleHooks), 0o600); err != nil {
		return "", err
	}
	if output, err := command(dir, "gitea", "migrate").CombinedOutput(); err != nil {
		return "", fmt.Errorf("gitea migrate: %w\n%s", err, output)
	}
	output, err := command(dir, "gitea", "admin", "user", "create", "--admin", "--username", "root", "--password", password,
		"--email", "root@example.com", "--must-change-password=false", "--access-token").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("gitea admin: %w\n%s", err, output)
	}
	words := strings.Fields(string(output))
	return words[len(words)-1], nil
}

func command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), program, args...)
	// Each push starts Gitea's program several times as a hook, and much of that start is spent collecting garbage.
	cmd.Dir, cmd.Env = dir, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GITEA_WORK_DIR=" + dir, "GOGC=off", "GOMEMLIMIT=1GiB", "BASH_ENV=" + filepath.Join(dir, "idle-hooks.sh"),
	}
	return cmd
}

func (s *Server) client(credentials sdk.ClientOption) *sdk.Client {
	// With no version to ask for, this cannot fail.
	client, _ := sdk.NewClient(s.URL, credentials, sdk.SetGiteaVersion(""), sdk.SetHTTPClient(&http.Client{Timeout: patience}))
	return client
}

// unique returns a name that nothing on the instance has.
func (s *Server) unique(name string) string { return fmt.Sprintf("%s-%d", name, s.names.Add(1)) }

// eventually waits for what Gitea does in the background.
func eventually(done func() bool) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if done() {
			return true
		}
	}
	return false
}

func must(t testing.TB, doing string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", doing, err)
	}
}

// all reads every page of a list.
func all[T any](t testing.TB, fetch func(sdk.ListOptions) ([]T, *sdk.Response, error)) (items []T) {
	t.Helper()
	for page := 1; ; page++ {
		more, _, err := fetch(sdk.ListOptions{Page: page, PageSize: MaxItems})
		must(t, "reading a list", err)
		if items = append(items, more...); len(more) < MaxItems {
			return items
		}
	}
}

// Eventually fails the test unless something that Gitea does in the background comes true.
func Eventually(t testing.TB, doing string, done func() bool) {
	t.Helper()
	if !eventually(done) {
		t.Fatalf("%s: not done after %v", doing, patience)
	}
}
