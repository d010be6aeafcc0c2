package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
)

const byteOrderMark = "\xef\xbb\xbf"

// Lines returns a connection that speaks the stdio transport over two streams,
// taking messages of up to limit bytes. Closing it closes both.
func Lines(in io.ReadCloser, out io.WriteCloser, limit int) Conn {
	return &lines{in: in, out: out, reader: bufio.NewReaderSize(in, 64<<10), limit: limit}
}

type lines struct {
	in     io.Closer
	reader *bufio.Reader
	limit  int
	queue  []delivery
	next   int

	mu     sync.Mutex
	out    io.WriteCloser
	buffer []byte
}

// Send blocks for as long as the peer does not read; only Close interrupts it.
func (l *lines) Send(_ context.Context, m Message) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.buffer = append(l.buffer[:0], m.Raw...)
	// In valid JSON a line break is only ever white space. Left in, it would
	// let the peer read a part of the message as a message of its own.
	for _, lineBreak := range []byte("\n\r") {
		for rest := l.buffer; ; {
			i := bytes.IndexByte(rest, lineBreak)
			if i < 0 {
				break
			}
			rest[i], rest = ' ', rest[i+1:]
		}
	}
	l.buffer = append(l.buffer, '\n')
	_, err := l.out.Write(l.buffer)
	return err
}

func (l *lines) Receive() (Message, error) {
	for l.next == len(l.queue) {
		line, err := readLine(l.reader, l.limit)
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark))); len(line) > 0 {
			l.queue, l.next = unbatch(l.queue[:0], line), 0
		} else if err != nil {
			return Message{}, err
		}
	}
	l.next++
	return l.queue[l.next-1].message, l.queue[l.next-1].err
}

func (l *lines) Close() error { return errors.Join(l.out.Close(), l.in.Close()) }

// readLine returns a copy of the next line, or what is left before an error.
func readLine(r *bufio.Reader, limit int) ([]byte, error) {
	var line []byte
	for {
		part, err := r.ReadSlice('\n')
		if len(line)+len(bytes.TrimRight(part, "\r\n")) > limit {
			return nil, tooLarge(limit)
		}
		if line = appendDoubling(line, part, limit); !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// appendDoubling leaves less garbage than append does on the way to limit.
func appendDoubling(to, part []byte, limit int) []byte {
	if len(to)+len(part) > cap(to) {
		to = slices.Grow(slices.Clip(to), max(len(part), min(len(to), limit-len(to))))
	}
	return append(to, part...)
}
