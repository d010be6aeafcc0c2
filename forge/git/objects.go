package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"mcplatch/scan"
)

// objects reads blobs through one long-lived `git cat-file`.
type objects struct {
	dir string

	mu      sync.Mutex
	process *exec.Cmd
	asks    io.WriteCloser
	answers *bufio.Reader
}

func (o *objects) read(ctx context.Context, file scan.File, limit int64) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	data, err := o.fetch(file.ID, limit)
	if err != nil {
		// Starting again is cheaper than draining a blob that is too large.
		o.stop()
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	return data, nil
}

func (o *objects) fetch(id string, limit int64) ([]byte, error) {
	if err := o.start(); err != nil {
		return nil, err
	}
	if _, err := io.WriteString(o.asks, id+"\n"); err != nil {
		return nil, err
	}
	header, err := o.answers.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	fields := strings.Fields(header)
	size, err := strconv.ParseInt(fields[len(fields)-1], 10, 64)
	if err != nil {
		return nil, fmt.Errorf("object %s is not in this clone; run `git fetch`", id)
	}
	if size > limit {
		return nil, scan.ErrTooLarge
	}
	data := make([]byte, size+1) // a newline follows the content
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

// A commitTree is the tree of one commit.
type commitTree struct {
	objects *objects
	files   func() ([]scan.File, error)
}

func (r *Repository) commitTree(ctx context.Context, commit string) *commitTree {
	return &commitTree{objects: r.objects, files: sync.OnceValues(func() ([]scan.File, error) {
		output, err := run(ctx, r.root, "ls-tree", "-r", "-z", "--full-tree", commit)
		if err != nil {
			return nil, err
		}
		files := make([]scan.File, 0, strings.Count(output, "\x00"))
		for record := range records(output) {
			meta, path, _ := strings.Cut(record, "\t")
			mode, _, _ := strings.Cut(meta, " ")
			files = append(files, entry(mode, meta[strings.LastIndexByte(meta, ' ')+1:], path))
		}
		return sorted(files), nil
	})}
}

// listAhead starts the listing, the slowest step, while git answers other
// questions. Files returns its result.
func (t *commitTree) listAhead() {
	go func() { _, _ = t.files() }()
}

func (t *commitTree) Files(context.Context) ([]scan.File, error) { return t.files() }

func (t *commitTree) Read(ctx context.Context, file scan.File, limit int64) ([]byte, error) {
	return t.objects.read(ctx, file, limit)
}
