package github

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"sync"

	"golang.org/x/sync/singleflight"
)

const (
	maxCachedEntries = 300_000
	maxCachedBytes   = 256 << 20
)

// objects holds git objects, which never change, by their ids.
type objects struct {
	listings cache[entry]
	blobs    cache[byte]
	flights  singleflight.Group
}

// keepContent files content under the id that git gives it.
func (o *objects) keepContent(content []byte) {
	id := sha1.New()
	_, _ = fmt.Fprintf(id, "blob %d\x00%s", len(content), content)
	o.blobs.keep(hex.EncodeToString(id.Sum(nil)), content, maxCachedBytes)
}

// A cache starts afresh when it is full.
type cache[T any] struct {
	mu     sync.Mutex
	byID   map[string][]T
	length int
}

func (c *cache[T]) get(id string) ([]T, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	object, ok := c.byID[id]
	return object, ok
}

func (c *cache[T]) keep(id string, object []T, capacity int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.length += len(object); c.byID == nil || c.length > capacity {
		c.byID, c.length = map[string][]T{}, len(object)
	}
	c.byID[id] = object
}
