package relay

import (
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// polled returns an input that waits in Go's poller, and a function that undoes this.
//
// After a write that overfills the server's pipe, the reading goroutine resumes on
// the thread that watches the poller. A blocking read would hold that thread, and
// the server's answer would lie unseen until the runtime steps in, 10 to 20 ms later.
func polled(in io.Reader) (_ io.Reader, undo func()) {
	unchanged := func() {}
	if in != io.Reader(os.Stdin) {
		return in, unchanged
	}
	info, err := os.Stdin.Stat()
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return in, unchanged
	}
	for _, output := range []*os.File{os.Stdout, os.Stderr} { // one socket may serve for both, and writes must block
		if other, err := output.Stat(); err == nil && os.SameFile(info, other) {
			return in, unchanged
		}
	}
	flags, err := unix.FcntlInt(0, unix.F_GETFL, 0)
	if err != nil || flags&unix.O_NONBLOCK != 0 {
		return in, unchanged
	}
	copied, err := unix.FcntlInt(0, unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return in, unchanged
	}
	_ = unix.SetNonblock(copied, true) // otherwise reads block, as before
	file := os.NewFile(uintptr(copied), os.Stdin.Name())
	return file, func() {
		file.Close()
		_ = unix.SetNonblock(0, false) // for whoever reads the pipe next
	}
}
