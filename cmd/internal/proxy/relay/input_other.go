//go:build !linux

package relay

import "io"

func polled(in io.Reader) (_ io.Reader, undo func()) { return in, func() {} }
