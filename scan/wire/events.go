package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"time"

	"mcplatch/internal/rawjson"
)

const maxEventID = 1024

// An eventReader reads server-sent events. Its id and retry outlast a stream,
// for resuming it.
type eventReader struct {
	reader  *bufio.Reader
	limit   int
	afterCR bool

	id    string
	retry time.Duration
}

func newEventReader(limit int) *eventReader {
	return &eventReader{reader: bufio.NewReader(nil), limit: limit, retry: time.Second}
}

func (e *eventReader) start(stream io.Reader) {
	e.reader.Reset(stream)
	e.afterCR = false
}

// next returns the next event that has data. An unnamed one is a "message".
func (e *eventReader) next() (name string, data []byte, err error) {
	for name = "message"; ; {
		line, err := e.line(e.limit + len("data: ") - len(data))
		if errors.Is(err, io.EOF) && rawjson.Valid(data) {
			return name, data, nil // some servers leave out the last blank line, and some clients allow it
		}
		if err != nil {
			return "", nil, err
		}
		if len(line) == 0 {
			if len(bytes.TrimSpace(data)) > 0 {
				return name, data, nil
			}
			name, data = "message", nil
		}
		field, value, _ := bytes.Cut(bytes.TrimPrefix(line, []byte(byteOrderMark)), []byte(":"))
		switch value = bytes.TrimPrefix(value, []byte(" ")); string(field) {
		case "data":
			if data == nil {
				data = value
			} else {
				data = appendDoubling(append(data, '\n'), value, e.limit)
			}
		case "event":
			if len(value) > 0 {
				name = string(value)
			}
		case "id":
			if len(value) <= maxEventID {
				e.id = string(value)
			}
		case "retry":
			if milliseconds, err := strconv.ParseUint(string(value), 10, 32); err == nil {
				e.retry = time.Duration(milliseconds) * time.Millisecond
			}
		}
	}
}

// line reads up to LF, CR or CRLF. Clients accept all three, so accepting fewer
// would let a server hide an event from mcplatch.
func (e *eventReader) line(limit int) ([]byte, error) {
	var line []byte
	for {
		if _, err := e.reader.Peek(1); err != nil {
			return nil, err
		}
		// Neither Peek nor Discard can fail on what is buffered.
		part, _ := e.reader.Peek(e.reader.Buffered())
		skip := e.afterCR && part[0] == '\n'
		if e.afterCR = false; skip {
			_, _ = e.reader.Discard(1)
			continue
		}
		end := bytes.IndexAny(part, "\r\n")
		if end >= 0 {
			e.afterCR, part = part[end] == '\r', part[:end]
		}
		if len(line)+len(part) > limit {
			return nil, tooLarge(e.limit)
		}
		line = appendDoubling(line, part, limit)
		if end >= 0 {
			_, _ = e.reader.Discard(end + 1)
			return line, nil
		}
		_, _ = e.reader.Discard(len(part))
	}
}

// messages hands each message of the stream to take, until either fails.
func (e *eventReader) messages(take func(delivery) error) error {
	for {
		name, data, err := e.next()
		if err != nil {
			return err
		}
		// Clients pass over a keep-alive such as "ping", which cannot hold a message.
		if name != "message" || bytes.IndexByte(data, '{') < 0 {
			continue
		}
		for _, d := range unbatch(nil, data) {
			if err := take(d); err != nil {
				return err
			}
		}
	}
}
