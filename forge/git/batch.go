package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// errStopped is for a request that was waiting behind the one that ended the process.
var errStopped = errors.New("git cat-file was stopped")

// A batch is one `git cat-file --batch`. Requests are written without waiting for
// earlier answers, so that git unpacks one object while another is being read.
type batch struct {
	process *exec.Cmd
	answers *bufio.Reader
	stopped atomic.Bool

	mu   sync.Mutex
	asks io.Writer
	last chan struct{} // closed once the last request has had its answer
}

// An answer is an object whose content has yet to be read.
type answer struct {
	id      string
	size    int64
	content *bufio.Reader
}

func startBatch(dir string) (*batch, error) {
	// The process outlives any one read; stop ends it.
	process := command(context.Background(), dir, "cat-file", "--batch")
	asks, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	const pipeSize = 64 << 10
	b := &batch{process: process, asks: asks, answers: bufio.NewReaderSize(answers, pipeSize), last: make(chan struct{})}
	close(b.last)
	return b, nil
}

// ask hands an object to take, which must read all of it or fail. Any failure ends
// the process: starting again is cheaper than draining a blob that is too large.
func (b *batch) ask(name string, take func(answer) error) error {
	answered := make(chan struct{})
	defer close(answered)
	b.mu.Lock()
	_, err := io.WriteString(b.asks, name+"\n")
	turn := b.last
	b.last = answered
	b.mu.Unlock()
	if <-turn; b.stopped.Load() {
		return errStopped
	}
	if err == nil {
		err = b.receive(name, take)
	}
	if err != nil {
		b.stop()
	}
	return err
}

func (b *batch) receive(name string, take func(answer) error) error {
	header, err := b.answers.ReadString('\n')
	if err != nil {
		return fmt.Errorf("git cat-file: %w", err)
	}
	fields := strings.Fields(header)
	size, err := strconv.ParseInt(fields[len(fields)-1], 10, 64)
	if err != nil {
		return fmt.Errorf("object %s is not in this clone; run `git fetch`", name)
	}
	if err := take(answer{fields[0], size, b.answers}); err != nil {
		return err
	}
	_, err = b.answers.Discard(len("\n"))
	return err
}

func (b *batch) stop() {
	if !b.stopped.Swap(true) {
		_ = b.process.Process.Kill()
		_ = b.process.Wait()
	}
}
