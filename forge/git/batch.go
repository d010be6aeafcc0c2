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

	"mcplatch/scan"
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

// readInto reads the content into a buffer, or into a new one if that has no room.
func (a answer) readInto(buffer []byte, limit int64) ([]byte, error) {
	if a.size > limit {
		return nil, scan.ErrTooLarge
	}
	if buffer == nil || int64(cap(buffer)) < a.size {
		buffer = make([]byte, a.size)
	}
	_, err := io.ReadFull(a.content, buffer[:a.size])
	return buffer[:a.size], err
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

// maxAsked is how many ids fit in the smallest pipe. With more, git could wait for
// its answers to be read while the request is still being written.
const maxAsked = 60

// ask hands each object in turn to take, which must read all of it or fail. Any failure
// ends the process: starting again is cheaper than draining a blob that is too large.
func (b *batch) ask(names []string, take func(answer) error) error {
	answered := make(chan struct{})
	defer close(answered)
	b.mu.Lock()
	_, err := io.WriteString(b.asks, strings.Join(names, "\n")+"\n")
	turn := b.last
	b.last = answered
	b.mu.Unlock()
	if <-turn; b.stopped.Load() {
		return errStopped
	}
	for i := 0; err == nil && i < len(names); i++ {
		err = b.receive(names[i], take)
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
