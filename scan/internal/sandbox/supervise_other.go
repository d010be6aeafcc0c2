//go:build !linux

package sandbox

import "io"

func supervise(<-chan struct{}, io.Reader, io.Writer, usage) error { return ErrUnavailable }
