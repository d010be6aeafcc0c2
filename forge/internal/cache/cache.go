// Package cache keeps git objects, which never change, by their ids.
package cache

import "sync"

// Of is a cache of slices of T. It starts afresh when it is full.
type Of[T any] struct {
	mu     sync.Mutex
	byID   map[string][]T
	length int
}

// Get returns an object, if it is there.
func (c *Of[T]) Get(id string) ([]T, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	object, ok := c.byID[id]
	return object, ok
}

// Keep adds an object. The capacity counts the elements of all objects.
func (c *Of[T]) Keep(id string, object []T, capacity int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.length += len(object); c.byID == nil || c.length > capacity {
		c.byID, c.length = map[string][]T{}, len(object)
	}
	c.byID[id] = object
}
