// Package version knows which build of mcplatch this is.
package version

// release is set by the linker in a release build.
var release = "dev"

// String returns the release's version, or "dev" for any other build.
func String() string { return release }
