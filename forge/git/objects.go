package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mcplatch/scan"
)

// objects reads blobs and resolves revisions through one long-lived `git cat-file`.
type objects struct {
	dir string

	mu      sync.Mutex
	process *exec.Cmd
	asks    io.WriteCloser
	answers *bufio.Reader
	// recent holds small blobs by id, since both sides of a change read mostly the same.
	recent map[string][]byte
	held   int
}

// maxHeld bounds the bytes of recent blobs.
const maxHeld = 2 << 20

func (o *objects) read(ctx context.Context, file scan.File, limit int64) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if data, ok := o.recent[file.ID]; ok && int64(len(data)) <= limit {
		return slices.Clone(data), nil
	}
	data, err := o.fetch(file.ID, limit)
	if err != nil {
		// Starting again is cheaper than draining a blob that is too large.
		o.stop()
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	if size := len(file.ID) + len(data); o.held+size <= maxHeld {
		o.recent[file.ID], o.held = slices.Clone(data), o.held+size
	}
	return data, nil
}

// commitID returns the id of the commit that a revision names.
func (o *objects) commitID(revision string) (string, error) {
	if strings.ContainsAny(revision, "\n\x00") { // either would end the request early
		return "", ErrNoRevision
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	id, size, err := o.request(revision + "^{commit}")
	if err == nil {
		_, err = o.answers.Discard(int(size) + 1)
	}
	if err != nil {
		o.stop()
	}
	return id, err
}

// request asks for an object and reads the header of the answer. The content
// and a newline come next.
func (o *objects) request(name string) (id string, size int64, err error) {
	if err := o.start(); err != nil {
		return "", 0, err
	}
	if _, err := io.WriteString(o.asks, name+"\n"); err != nil {
		return "", 0, err
	}
	header, err := o.answers.ReadString('\n')
	if err != nil {
		return "", 0, fmt.Errorf("git cat-file: %w", err)
	}
	fields := strings.Fields(header)
	if size, err = strconv.ParseInt(fields[len(fields)-1], 10, 64); err != nil {
		return "", 0, fmt.Errorf("object %s is not in this clone; run `git fetch`", name)
	}
	return fields[0], size, nil
}

func (o *objects) fetch(id string, limit int64) ([]byte, error) {
	_, size, err := o.request(id)
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, scan.ErrTooLarge
	}
	data := make([]byte, size+1)
	_, err = io.ReadFull(o.answers, data)
	return data[:size], err
}

func (o *objects) start() error {
	if o.process != nil {
		return nil
	}
	// The process outlives any one read; stop ends it.
	process := command(context.Background(), o.dir, "cat-file", "--batch")
	asks, err := process.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	o.process, o.asks, o.answers = process, asks, bufio.NewReader(answers)
	return nil
}

func (o *objects) stop() {
	if o.process != nil {
		_ = o.process.Process.Kill()
		_ = o.process.Wait()
		o.process = nil
	}
}
