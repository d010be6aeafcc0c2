package localprobe

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// ErrNoAnswer is returned when the input ends before a question is answered.
var ErrNoAnswer = errors.New("the question got no answer")

// A Console asks the user questions.
type Console struct {
	In  io.Reader
	Out io.Writer
}

// Confirm asks a question whose default answer is no.
func (c Console) Confirm(ctx context.Context, question string) (bool, error) {
	for {
		answer, err := c.Ask(ctx, question+" [y/N]")
		if err != nil {
			return false, err
		}
		switch strings.ToLower(answer) {
		case "y", "yes":
			return true, nil
		case "", "n", "no":
			return false, nil
		}
		question = "Answer y or n."
	}
}

// Ask puts a question, and returns the line that answers it.
func (c Console) Ask(ctx context.Context, question string) (string, error) {
	fmt.Fprint(c.Out, question, " ")
	answer, err := c.readLine(ctx)
	if err != nil {
		fmt.Fprintln(c.Out)
	}
	return strings.TrimSpace(answer), err
}

// readLine returns early if ctx ends. It reads no byte past the line, so that
// later answers stay in the input.
func (c Console) readLine(ctx context.Context) (string, error) {
	if c.In == nil {
		return "", ErrNoAnswer
	}
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		if scanner := bufio.NewScanner(byteReader{c.In}); scanner.Scan() {
			lines <- scanner.Text()
		}
	}()
	select {
	case line, ok := <-lines:
		if !ok {
			return "", ErrNoAnswer
		}
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

type byteReader struct{ io.Reader }

func (r byteReader) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(len(p), 1)]) }
