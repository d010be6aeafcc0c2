//go:build !linux

package sandbox

import "errors"

// A watcher exists only on Linux, like the isolation that it serves.
type watcher struct{}

func watch(string) (*watcher, error) { return nil, errors.ErrUnsupported }

func (*watcher) opened() []string { return nil }

func (*watcher) close() {}
