package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const measureEvery = 50 * time.Millisecond

// supervise holds one start to the caps until it ends, and returns why it had to
// stop it. bubblewrap names the sandbox's first process on info, and starts the
// package only once release is written to.
//
// A control group would be exact, but few machines let a user make one. The
// kernel's own limits count each process alone, and spare root. So the whole tree
// is measured from outside, and those limits only bound a leap between two looks.
func supervise(closed <-chan struct{}, info io.Reader, release io.Writer, caps usage) error {
	var started struct {
		PID int `json:"child-pid"`
	}
	if json.NewDecoder(info).Decode(&started) != nil {
		return nil // bubblewrap was never started, or has reported its own failure
	}
	first, err := os.FindProcess(started.PID)
	if err != nil {
		return err
	}
	defer first.Release() //nolint:errcheck // it cannot fail
	defer first.Kill()    //nolint:errcheck // it has usually ended; its end ends all the others
	if err := setLimits(started.PID, caps); errors.Is(err, unix.ESRCH) {
		return nil
	} else if err != nil {
		return fmt.Errorf("its limits could not be set: %w", err)
	}
	if _, err := release.Write([]byte{0}); err != nil {
		return err
	}
	tick := time.NewTicker(measureEvery)
	defer tick.Stop()
	for first.Signal(syscall.Signal(0)) == nil {
		if err := measure(started.PID, caps).exceeds(caps); err != nil {
			return err
		}
		select {
		case <-tick.C:
		case <-closed:
			return nil
		}
	}
	return nil
}

// setLimits sets the kernel's limits above the caps, so that the cap is met
// first and the report can name it.
func setLimits(pid int, caps usage) error {
	for resource, most := range map[int]uint64{
		unix.RLIMIT_DATA:  uint64(4 * caps.memory), // counts memory that is reserved and never used
		unix.RLIMIT_NPROC: uint64(2 * caps.threads),
		unix.RLIMIT_CPU:   uint64(2*caps.cpu/time.Second) + 1,
		unix.RLIMIT_CORE:  0,
	} {
		var limit unix.Rlimit
		if err := unix.Prlimit(pid, resource, nil, &limit); err != nil {
			return err
		}
		limit = unix.Rlimit{Cur: min(limit.Cur, most), Max: min(limit.Max, most)}
		if err := unix.Prlimit(pid, resource, &limit, nil); err != nil {
			return err
		}
	}
	return nil
}

// measure adds up a process and its descendants, and stops once it is past a cap.
// Nothing can leave the tree: an orphan goes to the sandbox's first process.
func measure(root int, caps usage) (total usage) {
	for pids := []string{strconv.Itoa(root)}; len(pids) > 0 && total.exceeds(caps) == nil; pids = pids[1:] {
		dir := "/proc/" + pids[0]
		stat, _ := os.ReadFile(dir + "/stat") // empty if the process has just ended
		total.add(stat)
		threads, _ := os.ReadDir(dir + "/task")
		for _, thread := range threads[:min(len(threads), caps.threads)] {
			children, _ := os.ReadFile(dir + "/task/" + thread.Name() + "/children")
			pids = append(pids, strings.Fields(string(children))...)
		}
	}
	return total
}

// add counts one process by its line in /proc/PID/stat, whose fields have the numbers of proc(5).
func (u *usage) add(stat []byte) {
	const state, userTime, systemTime, childUserTime, childSystemTime, threads, residentPages = 3, 14, 15, 16, 17, 20, 24
	const clockTick = 10 * time.Millisecond
	// The name before the state is the program's choice, and may hold anything.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= residentPages-state {
		return
	}
	field := func(number int) int64 {
		n, _ := strconv.ParseInt(fields[number-state], 10, 64) // the kernel writes numbers
		return n
	}
	u.processes++
	u.threads += int(field(threads))
	u.memory += field(residentPages) * int64(os.Getpagesize())
	u.cpu += time.Duration(field(userTime)+field(systemTime)+field(childUserTime)+field(childSystemTime)) * clockTick
}
