//go:build unix

package wire

import (
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestCloseEndsTheChildrenToo(t *testing.T) {
	watched, held, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer watched.Close()
	cmd := exec.Command("sh", "-c", `trap '' TERM; sleep 60 & echo '`+reply("1")+`'; wait`)
	cmd.Stderr = held
	conn, err := Start(cmd, 1024)
	if err != nil {
		t.Fatal(err)
	}
	held.Close()
	if m, err := conn.Receive(); err != nil || string(m.Result) != "1" {
		t.Fatal(m, err)
	}
	conn.Close()
	// The pipe ends only when no process holds it.
	_ = watched.SetReadDeadline(time.Now().Add(20 * time.Second))
	if _, err := io.ReadAll(watched); err != nil {
		t.Error(err)
	}
}
