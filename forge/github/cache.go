package github

import (
	"golang.org/x/sync/singleflight"

	"mcplatch/forge/internal/cache"
	"mcplatch/forge/internal/gittree"
	"mcplatch/forge/internal/patch"
	"mcplatch/scan"
)

const (
	maxCachedEntries = 300_000
	maxCachedDeltas  = 100
	maxCachedBytes   = 256 << 20
)

// objects holds git objects, which never change, by their ids.
type objects struct {
	listings cache.Of[gittree.Entry]
	blobs    cache.Of[byte]
	hunks    cache.Of[byte]  // by the id of the content that they lead to
	deltas   cache.Of[delta] // one for each commit that was compared
	flights  singleflight.Group
}

// has reports whether reading a file takes no request.
func (o *objects) has(file scan.File) bool {
	_, cached := o.blobs.Get(file.ID)
	return cached || file.Mode == scan.Submodule
}

// keepContent files content under the id that git gives it, and returns that.
func (o *objects) keepContent(content []byte) string {
	id := gittree.ObjectID("blob", content)
	o.blobs.Keep(id, content, maxCachedBytes)
	return id
}

// keepOriginal spares the request for an edited file's old text, by undoing its
// hunks. A wrong result gets another id, and so is never read. It returns that id, if there is a result.
func (o *objects) keepOriginal(id string, content []byte) string {
	if hunks, edited := o.hunks.Get(id); edited {
		if original, fits := patch.Parse(string(hunks)).Undo(string(content)); fits {
			return o.keepContent([]byte(original))
		}
	}
	return ""
}
