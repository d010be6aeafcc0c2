package sandbox

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// A watcher learns from the kernel, outside the sandbox, which decoys are opened.
type watcher struct {
	mu    sync.Mutex
	fd    int            // -1 once closed
	names map[int]string // by watch descriptor
	read  []string
}

func watch(dir string) (*watcher, error) {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil, err
	}
	w := &watcher{fd: fd, names: make(map[int]string)}
	for _, d := range allDecoys() {
		// With one event a file, a server cannot flood the queue to hide another.
		descriptor, err := unix.InotifyAddWatch(fd, filepath.Join(dir, d.path), unix.IN_OPEN|unix.IN_ONESHOT)
		if err != nil {
			w.close()
			return nil, err
		}
		w.names[descriptor] = "~/" + d.path
	}
	return w, nil
}

func (w *watcher) opened() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drain()
	return slices.Sorted(slices.Values(w.read))
}

func (w *watcher) drain() {
	var events [4096]byte // room for all that there can be
	n, _ := unix.Read(w.fd, events[:])
	for at := 0; at+unix.SizeofInotifyEvent <= n; at += unix.SizeofInotifyEvent {
		descriptor, mask := binary.NativeEndian.Uint32(events[at:]), binary.NativeEndian.Uint32(events[at+4:])
		if mask&unix.IN_OPEN != 0 {
			w.read = append(w.read, w.names[int(descriptor)])
		}
	}
}

func (w *watcher) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drain()
	_ = unix.Close(w.fd) // nothing was written
	w.fd = -1
}
