package filelock

import (
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// Windows locks keep readers out too, so the locked byte lies far past the end.
func lockedByte() *windows.Overlapped { return &windows.Overlapped{OffsetHigh: math.MaxInt32} }

// Lock waits until no other process holds the file.
func Lock(file *os.File) error {
	return windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, lockedByte())
}

// Unlock fails only on a closed file, which holds no lock.
func Unlock(file *os.File) {
	_ = windows.UnlockFileEx(windows.Handle(file.Fd()), 0, 1, 0, lockedByte())
}
