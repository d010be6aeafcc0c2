package incident

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	_ "mcplatch/internal/seeded"
)

// firstFormat was written by the first release. It is never regenerated.
const firstFormat = "testdata/v1.jsonl"

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func logOf(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func add(t *testing.T, path string, records ...Record) {
	log, err := Open(path)
	if err != nil {
		t.Error(err)
		return
	}
	defer log.Close()
	for _, r := range records {
		if _, err := log.Append(r); err != nil {
			t.Error(err)
		}
	}
}

func count(t *testing.T, path string) (records int) {
	t.Helper()
	if err := ReadFile(path, func(Record) { records++ }); err != nil {
		t.Error(err)
	}
	return records
}

func TestTheFirstFormatIsReadAndContinued(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n"} {
		path := logOf(t, bytes.ReplaceAll(read(t, firstFormat), []byte("\n"), []byte(lineEnd)))
		add(t, path, Record{Kind: Denied})
		var kinds []Kind
		err := ReadFile(path, func(r Record) { kinds = append(kinds, r.Kind) })
		if err != nil || !slices.Equal(kinds, []Kind{Shown, Secret, Tripwire, Denied}) {
			t.Errorf("%v, %v", kinds, err)
		}
	}
}

func TestAnyEditOrMoveBreaksTheChain(t *testing.T) {
	original := read(t, firstFormat)
	rapid.Check(t, func(t *rapid.T) {
		lines := slices.Collect(bytes.Lines(bytes.Clone(original)))
		i := rapid.IntRange(0, len(lines)-2).Draw(t, "line")
		switch rapid.SampledFrom([]string{"edit", "swap", "remove", "repeat", "insert", "reseal"}).Draw(t, "how") {
		case "edit":
			line := lines[rapid.IntRange(0, len(lines)-1).Draw(t, "any line")]
			line[rapid.IntRange(0, len(line)-2).Draw(t, "byte")] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		case "swap":
			lines[i], lines[i+1] = lines[i+1], lines[i]
		case "remove":
			lines = slices.Delete(lines, i, i+1)
		case "repeat":
			lines = slices.Insert(lines, i, lines[i])
		case "insert":
			lines = slices.Insert(lines, i, []byte("all is well\n"))
		case "reseal":
			r, _ := unseal(bytes.TrimSpace(lines[i]))
			r.Outcome = Consented
			lines[i], _ = r.seal()
		}
		if _, broken := errors.AsType[*BrokenError](Read(bytes.NewReader(bytes.Join(lines, nil)), func(Record) {})); !broken {
			t.Fatal("it does not fail verification")
		}
	})
}

func TestSeveralWritersMakeOneChain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state", "log")
	var writers sync.WaitGroup
	for range 6 {
		writers.Go(func() {
			add(t, path, slices.Repeat([]Record{{Kind: Drift}, {Kind: Shown, Shown: make([]Entry, 400)}}, 15)...)
		})
	}
	writers.Wait()
	if got := count(t, path); got != 180 {
		t.Errorf("%d records", got)
	}
}

func TestACrashInMidRecordIsOwnedUpTo(t *testing.T) {
	whole := read(t, firstFormat)
	for cut, records := range map[int]int{1: 5, 40: 4, len(whole) - 5: 2} {
		path := logOf(t, whole[:len(whole)-cut])
		add(t, path, Record{Kind: Drift}, Record{Kind: Drift})
		if got := count(t, path); got != records {
			t.Errorf("cut by %d: %d records", cut, got)
		}
	}
}

func TestOpeningIsCareful(t *testing.T) {
	path := logOf(t, nil)
	add(t, path)
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
	if _, err := Open(logOf(t, []byte("export PATH=bin\n"))); err == nil {
		t.Error("another file was taken for a log")
	}
	if err := Read(strings.NewReader(`{"version":2}`), func(Record) {}); !errors.Is(err, errNewer) {
		t.Errorf("a newer format gives %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(read(f, firstFormat))
	f.Fuzz(func(t *testing.T, log []byte) {
		var last Record
		_ = Read(bytes.NewReader(log), func(r Record) {
			if r.Previous != last.Hash {
				t.Fatal("a record off the chain was handed on")
			}
			last = r
		})
	})
}
