// Package version knows which build of mcplatch this is.
package version

import (
	"runtime/debug"
	"sync"
)

// release is set by the linker in a release build.
var release string

// String returns the release's version. For a build from a git checkout it is
// the tag, or the commit's time and hash, and for any other build "dev".
func String() string { return current() }

var current = sync.OnceValue(func() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
})
