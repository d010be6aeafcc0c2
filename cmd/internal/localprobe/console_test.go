package localprobe

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestConfirm(t *testing.T) {
	for _, c := range []struct {
		typed  string
		agreed bool
		err    error
	}{
		{"y\n", true, nil}, {" YES \r\n", true, nil}, {"y", true, nil}, {"maybe\ny\n", true, nil},
		{"\n", false, nil}, {"no\n", false, nil},
		{"", false, ErrNoAnswer}, {"maybe\n", false, ErrNoAnswer},
	} {
		var out strings.Builder
		agreed, err := Console{In: strings.NewReader(c.typed), Out: &out}.Confirm(t.Context(), "Go?")
		if agreed != c.agreed || !errors.Is(err, c.err) {
			t.Errorf("%q: got %v, %v", c.typed, agreed, err)
		}
		if !strings.HasPrefix(out.String(), "Go? [y/N] ") || strings.Contains(out.String(), "Answer y or n.") != strings.HasPrefix(c.typed, "maybe") {
			t.Errorf("%q: it printed %q", c.typed, out.String())
		}
	}
}

func TestEachQuestionTakesOneLine(t *testing.T) {
	console := Console{In: strings.NewReader("y\nn\ny\n"), Out: io.Discard}
	for i, want := range []bool{true, false, true} {
		if agreed, err := console.Confirm(t.Context(), "Go?"); agreed != want || err != nil {
			t.Errorf("question %d: got %v, %v", i+1, agreed, err)
		}
	}
}

func TestAnInterruptEndsTheWait(t *testing.T) {
	silent, keyboard := io.Pipe()
	defer keyboard.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if agreed, err := (Console{In: silent, Out: io.Discard}).Confirm(ctx, "Go?"); agreed || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", agreed, err)
	}
}
