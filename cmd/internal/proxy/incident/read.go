package incident

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"mcplatch/cmd/internal/filelock"
)

// A BrokenError says where a log's chain stops holding.
type BrokenError struct {
	Line int
	Why  string
}

func (e *BrokenError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Why) }

// ReadFile is [Read] for a log that proxies may be writing to.
func ReadFile(path string, visit func(Record)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	// Under the lock the file ends with a whole record.
	if err := filelock.Lock(file); err != nil {
		return err
	}
	info, err := file.Stat()
	filelock.Unlock(file)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return Read(file, visit)
	}
	return Read(io.LimitReader(file, info.Size()), visit)
}

// Read verifies a log, and hands each record to visit for as long as the chain
// holds. Where it does not, the error is a [*BrokenError].
func Read(log io.Reader, visit func(Record)) error {
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, maxLine)
	var last Record
	// Unreadable lines are allowed if the next record names the last of them as torn, and
	// any before that are the starts of records too.
	var unread *BrokenError
	var torn string
	unfinished := false
	number := 0
	for lines.Scan() {
		number++
		r, err := unseal(lines.Bytes())
		switch {
		case errors.Is(err, errNewer):
			return fmt.Errorf("line %d: %w", number, err)
		case unread != nil && (err != nil && !unfinished || err == nil && r.Torn != torn):
			return unread
		case err != nil:
			unread, torn = cmp.Or(unread, &BrokenError{number, err.Error()}), Digest(lines.Bytes())
			unfinished = startsRecord(lines.Bytes()) && !json.Valid(lines.Bytes())
			continue
		case r.Sequence != last.Sequence+1:
			return &BrokenError{number, fmt.Sprintf("it is record %d where %d is due: records were removed, added or moved", r.Sequence, last.Sequence+1)}
		case r.Previous != last.Hash || unread == nil && r.Torn != "":
			return &BrokenError{number, "it was not written after the line before it: that one was replaced or removed"}
		}
		last, unread, torn = r, nil, ""
		visit(r)
	}
	switch err := lines.Err(); {
	case unread != nil:
		return unread
	case errors.Is(err, bufio.ErrTooLong):
		return &BrokenError{number + 1, fmt.Sprintf("it is longer than any record (%d MiB)", maxLine>>20)}
	default:
		return err
	}
}
