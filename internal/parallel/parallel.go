// Package parallel spreads work that needs only the processor over its cores.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Map returns the result of work for each item, in the items' order. Each worker
// has a Memory of its own, which starts as the zero value and is kept between items.
// A panic is raised again in the caller's goroutine, where a server can recover from it.
func Map[Memory, Item, Result any](items []Item, work func(*Memory, Item) Result) []Result {
	results := make([]Result, len(items))
	var taken atomic.Int64
	var fault atomic.Pointer[string]
	var workers sync.WaitGroup
	for range min(len(items), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					fault.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
				}
			}()
			var memory Memory
			for i := taken.Add(1) - 1; i < int64(len(items)); i = taken.Add(1) - 1 {
				results[i] = work(&memory, items[i])
			}
		})
	}
	workers.Wait()
	if cause := fault.Load(); cause != nil {
		panic(*cause)
	}
	return results
}

// Run is [Map] for jobs that have no result.
func Run(jobs ...func()) {
	Map(jobs, func(_ *struct{}, job func()) struct{} { job(); return struct{}{} })
}
