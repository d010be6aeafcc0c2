//go:build unix

// Package pgtest runs a real PostgreSQL for one test.
package pgtest

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"

	"mcplatch/internal/external"
	"mcplatch/internal/spareport"
)

// A Cluster lives in a temporary directory and listens on loopback. It stops when the test ends.
type Cluster struct {
	URL string

	t         testing.TB
	bin, dir  string
	port      int
	databases int
	owner     *syscall.Credential // nil unless the test runs as root, which PostgreSQL refuses
}

// Start makes a cluster and starts it.
func Start(t testing.TB) *Cluster {
	t.Helper()
	c := &Cluster{t: t}
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin"); len(debian) > 0 {
		c.bin = debian[len(debian)-1]
	} else {
		c.bin = filepath.Dir(external.Program(t, "pg_ctl"))
	}
	var err error
	c.dir, err = os.MkdirTemp("", "mcplatch-pg") // the test's own directory is closed to another user
	c.must(err)
	t.Cleanup(func() { os.RemoveAll(c.dir) })
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		c.must(err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		c.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		c.must(os.Chown(c.dir, uid, gid))
	}
	free, err := spareport.Reserve()
	c.must(err)
	c.port = free.Port
	c.URL = fmt.Sprintf("postgres://mcplatch@127.0.0.1:%d/postgres?sslmode=disable", c.port)
	c.run("initdb", "-D", "data", "-U", "mcplatch", "--auth=trust", "--no-sync", "--encoding=UTF8", "--locale=C")
	c.start()
	t.Cleanup(c.stop)
	return c
}

// NewDatabase makes a database, runs the statements in it, and returns its URL.
func (c *Cluster) NewDatabase(statements string) string {
	c.databases++
	name := fmt.Sprint("test", c.databases)
	url := strings.Replace(c.URL, "/postgres?", "/"+name+"?", 1)
	c.exec(c.URL, "CREATE DATABASE "+name)
	c.exec(url, statements)
	return url
}

func (c *Cluster) exec(url, statements string) {
	db, err := sql.Open("pgx", url)
	c.must(err)
	defer db.Close()
	_, err = db.ExecContext(c.t.Context(), statements)
	c.must(err)
}

// Crash stops the cluster without a shutdown and starts it again, so that it recovers from its log.
func (c *Cluster) Crash() {
	c.stop()
	c.start()
}

func (c *Cluster) start() {
	c.run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", fmt.Sprintf("-p %d -h 127.0.0.1 -k %s", c.port, c.dir))
}

func (c *Cluster) stop() { c.run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate") }

func (c *Cluster) run(program string, args ...string) {
	c.t.Helper()
	cmd := exec.Command(filepath.Join(c.bin, program), args...)
	cmd.Dir, cmd.SysProcAttr = c.dir, &syscall.SysProcAttr{Credential: c.owner}
	if output, err := cmd.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(c.dir, "log"))
		c.t.Fatalf("%s: %v\n%s%s", program, err, output, log)
	}
}

func (c *Cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}
