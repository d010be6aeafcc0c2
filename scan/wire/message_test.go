package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func reply(result string) string { return `{"jsonrpc":"2.0","id":1,"result":` + result + `}` }

func parseCases() map[string]error {
	var manyKeys strings.Builder
	for i := range 40 {
		fmt.Fprintf(&manyKeys, `"k%d":0,`, i)
	}
	return map[string]error{
		reply(`{"a":1,"A":[{"a":-0.5e+3}],"s":"\u00e9\"\\ long enough for a word"}`): nil,
		` {"jsonrpc":"2.0","method":"x"} `:                                           nil,
		`{"jsonrpc":"2.0","id":null,"error":{"code":1}}`:                             nil,
		reply(`{"a":1,"\u0061":2}`):                                                  ErrAmbiguous,
		reply(`{` + manyKeys.String() + `"k39":1}`):                                  ErrAmbiguous,
		reply("\"\xff\""): ErrAmbiguous,
		`{"jsonrpc":"2.0","method":"ping","Method":"other"}`:       ErrAmbiguous,
		`{"jsonrpc":"2.0","id":1,"method":"x","result":{}}`:        ErrMalformed,
		`{"jsonrpc":"2.0","id":1,"result":{},"error":{}}`:          ErrMalformed,
		`{"jsonrpc":"2.0","id":{},"result":{}}`:                    ErrMalformed,
		`{"id":1,"result":{}}`:                                     ErrMalformed,
		reply(`{}`) + reply(`{}`):                                  ErrMalformed,
		reply(`01`):                                                ErrMalformed,
		reply("\"a raw line break \n in a string\""):               ErrMalformed,
		reply(strings.Repeat("[", 300) + strings.Repeat("]", 300)): ErrMalformed,
		``: ErrMalformed,
	}
}

func TestParse(t *testing.T) {
	for data, want := range parseCases() {
		if _, err := Parse([]byte(data)); !errors.Is(err, want) {
			t.Errorf("%.80s: got %v, want %v", data, err, want)
		}
	}
}

func TestPartsKeepTheirBytes(t *testing.T) {
	m, err := Parse([]byte(`{"jsonrpc":"2.0","id":9007199254740993,"method":"a\/b","params":{"Name":"x","name":"y","n":1.50}}`))
	if err != nil || string(m.ID) != "9007199254740993" || m.Method != "a/b" || Text(m.Params, "name") != "y" || string(Get(m.Params, "n")) != "1.50" {
		t.Errorf("%+v, %v", m, err)
	}
}

func FuzzOnlyValidJSONIsAccepted(f *testing.F) {
	for data := range parseCases() {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, d := range unbatch(nil, data) {
			if d.err == nil && !json.Valid(d.message.Raw) {
				t.Errorf("accepted %q", d.message.Raw)
			}
		}
	})
}

func readEvents(stream io.Reader) (all []string) {
	events := newEventReader(64)
	events.start(stream)
	for {
		name, data, err := events.next()
		if err != nil {
			return all
		}
		all = append(all, name+"="+string(data))
	}
}

func TestEventsWithEveryLineEnding(t *testing.T) {
	const stream = byteOrderMark + "event: endpoint\ndata: /a\n\n: comment\nid: 1\ndata:\n\ndata: b\ndata:c\n\n"
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		if got := readEvents(strings.NewReader(strings.ReplaceAll(stream, "\n", ending))); strings.Join(got, "|") != "endpoint=/a|message=b\nc" {
			t.Errorf("%q: %q", ending, got)
		}
	}
}

func FuzzEventsDoNotDependOnChunks(f *testing.F) {
	f.Add("data: a\r\n\r\nevent: x\rdata: b\r\rretry: 5\n\n")
	f.Fuzz(func(t *testing.T, stream string) {
		whole, dripped := readEvents(strings.NewReader(stream)), readEvents(iotest.OneByteReader(strings.NewReader(stream)))
		if fmt.Sprint(whole) != fmt.Sprint(dripped) {
			t.Errorf("%q, then %q", whole, dripped)
		}
	})
}

type sink struct{ bytes.Buffer }

func (*sink) Close() error { return nil }

func TestLines(t *testing.T) {
	input := "banner\r\n\n[" + reply("1") + "," + reply("2") + "]\r\n" + strings.Repeat("x", 2000)
	var out sink
	conn := Lines(io.NopCloser(strings.NewReader(input)), &out, 1024)
	for _, want := range []struct {
		result string
		err    error
	}{{"", ErrMalformed}, {"1", nil}, {"2", nil}, {"", ErrTooLarge}} {
		if m, err := conn.Receive(); string(m.Result) != want.result || !errors.Is(err, want.err) {
			t.Errorf("got %s, %v; want %v", m.Result, err, want)
		}
	}
	if err := conn.Send(t.Context(), Message{Raw: []byte(reply("\n{}\r\n"))}); err != nil || out.String() != reply(" {}  ")+"\n" {
		t.Errorf("sent %q, %v", out.String(), err)
	}
}

func TestParamHeaders(t *testing.T) {
	schema := []byte(`{"properties":{"a":{"x-mcp-header":"A"},"n":{"x-mcp-header":"N"},"z":{"x-mcp-header":"Z"},"o":{"properties":{"b":{"x-mcp-header":"B"}}}}}`)
	got := ParamHeaders(schema, []byte(`{"a":" é","n":42,"z":null,"o":{"b":true}}`))
	if want := "map[Mcp-Param-A:[=?base64?IMOp?=] Mcp-Param-B:[true] Mcp-Param-N:[42]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}

func BenchmarkParse(b *testing.B) {
	for _, size := range []int{100, 64 << 10} {
		data := []byte(reply(`{"content":[{"type":"text","text":"` + strings.Repeat("x", size) + `"}]}`))
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := Parse(data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
