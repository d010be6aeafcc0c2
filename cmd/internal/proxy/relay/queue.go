package relay

import (
	"sync"
	"sync/atomic"
)

// A queue runs steps in order, on its own goroutine. Requests that must wait for
// the server go here so that the client's other messages keep flowing: the server
// may need one of those before it answers.
type queue struct {
	busy atomic.Bool // a step is running or waiting

	mu    sync.Mutex
	steps []func()
}

func (q *queue) add(step func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.steps = append(q.steps, step)
	if !q.busy.Swap(true) {
		go q.run()
	}
}

func (q *queue) run() {
	for {
		q.mu.Lock()
		steps := q.steps
		q.steps = nil
		q.busy.Store(len(steps) > 0)
		q.mu.Unlock()
		if len(steps) == 0 {
			return
		}
		for _, step := range steps {
			step()
		}
	}
}
