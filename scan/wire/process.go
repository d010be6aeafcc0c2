package wire

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// exitGrace is how long a server gets to exit by itself, and again when asked.
const exitGrace = 500 * time.Millisecond

// Start runs a stdio server, taking messages of up to limit bytes. The caller
// sets cmd.Stderr, if it wants it. Closing the connection ends the process
// and, except on Windows, everything else in its process group.
func Start(cmd *exec.Cmd, limit int) (Conn, error) {
	// Not cmd.StdoutPipe: Wait would close that before its last lines are read.
	stdout, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childEnd.Close()
	cmd.Stdout, cmd.WaitDelay = childEnd, exitGrace
	ownGroup(cmd)
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	p := &process{Conn: Lines(stdout, stdin, limit), process: cmd.Process, stdin: stdin, exited: make(chan struct{})}
	go func() {
		p.exit = cmd.Wait()
		kill(cmd.Process) // a child left behind would hold the output open
		close(p.exited)
	}()
	return p, nil
}

type process struct {
	Conn
	process *os.Process
	stdin   io.Closer
	exited  chan struct{}
	exit    error
	once    sync.Once
}

// Receive ends with an [*exec.ExitError] if the server failed, else with [io.EOF].
func (p *process) Receive() (Message, error) {
	m, err := p.Conn.Receive()
	if errors.Is(err, io.EOF) && p.exitsSoon() && p.exit != nil {
		return m, p.exit
	}
	return m, err
}

func (p *process) Close() error {
	p.once.Do(func() {
		_ = p.stdin.Close() // already closed if the process has exited
		for _, stop := range []func(*os.Process){terminate, kill} {
			if !p.exitsSoon() {
				stop(p.process)
			}
		}
		p.exitsSoon()
		_ = p.Conn.Close() // reports the input as closed twice
	})
	return nil
}

func (p *process) exitsSoon() bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(exitGrace):
		return false
	}
}
