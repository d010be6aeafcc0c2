//go:build !linux

package relay

import "io"

func clientInput(in io.Reader) io.ReadCloser { return io.NopCloser(in) }
