package relay

import (
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// largeRead is a read that may be part of a message which overfills a pipe.
const largeRead = 4 << 10

// An adaptiveStdin blocks in its reads, which is fastest for small calls, until a
// large message comes. From then on it waits in Go's poller.
//
// After a write that overfills the server's pipe, the reading goroutine resumes on
// the thread that watches the poller. A blocking read would hold that thread, and
// the server's answer would lie unseen until the runtime steps in, 10 to 20 ms later.
type adaptiveStdin struct {
	tried  bool
	polled atomic.Pointer[os.File]
}

// clientInput returns the best way to read from in. Closing it leaves in open.
func clientInput(in io.Reader) io.ReadCloser {
	if in == io.Reader(os.Stdin) {
		return &adaptiveStdin{}
	}
	return io.NopCloser(in)
}

func (s *adaptiveStdin) Read(p []byte) (int, error) {
	if file := s.polled.Load(); file != nil {
		return file.Read(p)
	}
	n, err := os.Stdin.Read(p)
	if n >= largeRead && !s.tried {
		s.tried = true
		s.polled.Store(polledStdin())
	}
	return n, err
}

// Close makes the pipe block again, for whoever reads it next.
func (s *adaptiveStdin) Close() error {
	if s.polled.Load() == nil {
		return nil
	}
	return unix.SetNonblock(unix.Stdin, false)
}

// polledStdin returns nil if standard input is polled already, or must keep blocking.
func polledStdin() *os.File {
	info, err := os.Stdin.Stat()
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return nil
	}
	for _, output := range []*os.File{os.Stdout, os.Stderr} { // one socket may serve for both, and writes must block
		if other, err := output.Stat(); err == nil && os.SameFile(info, other) {
			return nil
		}
	}
	flags, err := unix.FcntlInt(uintptr(unix.Stdin), unix.F_GETFL, 0)
	if err != nil || flags&unix.O_NONBLOCK != 0 {
		return nil
	}
	copied, err := unix.FcntlInt(uintptr(unix.Stdin), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	_ = unix.SetNonblock(copied, true) // otherwise reads block, as before
	return os.NewFile(uintptr(copied), os.Stdin.Name())
}
