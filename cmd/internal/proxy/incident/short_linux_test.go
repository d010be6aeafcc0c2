package incident

import (
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
)

func TestShortWritesHideNothingThatComesLater(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	log, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	add := func() {
		t.Helper()
		if _, err := log.Append(Record{Kind: Drift}); err != nil {
			t.Fatalf("error: %v", err)
		}
	}
	add()

	// A limit on the size of files cuts a write short, as a full disk does.
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	signal.Ignore(syscall.SIGXFSZ)
	for _, room := range []uint64{20, 50} {
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(log.size) + room, Max: usual.Max})
		size := log.size
		_, err := log.Append(Record{Kind: Drift})
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)
		if info, _ := os.Stat(path); err == nil || info.Size() != size {
			t.Fatalf("error %v; the file has %d bytes, not %d", err, info.Size(), size)
		}
		add()
	}

	// The first release left such lines behind.
	if _, err := log.file.WriteString("{\"version\":1,\"seq\n{\"vers"); err != nil {
		t.Fatal(err)
	}
	add()
	records := 0
	if err := ReadFile(path, func(Record) { records++ }); err != nil || records != 4 {
		t.Errorf("%d records, %v", records, err)
	}
}
