package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mcplatch/scan"
)

// objects reads blobs and resolves revisions through one long-lived `git cat-file`.
type objects struct {
	dir string

	mu    sync.Mutex
	batch *batch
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
	data, held := o.recent[file.ID]
	o.mu.Unlock()
	if held && int64(len(data)) <= limit {
		return slices.Clone(data), nil
	}
	err := o.ask([]string{file.ID}, func(answer answer) (err error) {
		data, err = answer.readInto(nil, limit)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if size := len(file.ID) + len(data); o.held+size <= maxHeld {
		o.recent[file.ID], o.held = slices.Clone(data), o.held+size
	}
	return data, nil
}

// readEach asks for many blobs at once, and keeps none. That spares two switches between
// the processes for each, which take longer than unpacking it.
func (o *objects) readEach(ctx context.Context, files []scan.File, limit int64, take func(scan.File, []byte)) {
	var data []byte
	for some := range slices.Chunk(files, maxAsked) {
		ids := make([]string, len(some))
		for i, file := range some {
			ids[i] = file.ID
		}
		err := o.ask(ids, func(answer answer) (err error) {
			if data, err = answer.readInto(data, limit); err == nil {
				take(some[0], data)
				some = some[1:]
			}
			return err
		})
		if err != nil || ctx.Err() != nil {
			return
		}
	}
}

// commitID returns the id of the commit that a revision names.
func (o *objects) commitID(revision string) (id string, err error) {
	if strings.ContainsAny(revision, "\n\x00") { // either would end the request early
		return "", ErrNoRevision
	}
	err = o.ask([]string{revision + "^{commit}"}, func(answer answer) error {
		id = answer.id
		_, err := answer.content.Discard(int(answer.size))
		return err
	})
	return id, err
}

// ask is [batch.ask]. It starts git again when another request has ended it.
func (o *objects) ask(names []string, take func(answer) error) error {
	for {
		running, err := o.start()
		if err == nil {
			err = running.ask(names, take)
		}
		if !errors.Is(err, errStopped) {
			return err
		}
	}
}

func (o *objects) start() (running *batch, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.batch == nil || o.batch.stopped.Load() {
		o.batch, err = startBatch(o.dir)
	}
	return o.batch, err
}

func (o *objects) stop() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.batch != nil {
		o.batch.stop()
	}
}
