package rawjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func nested(depth int) string { return strings.Repeat("[", depth) + "0" + strings.Repeat("]", depth) }

func addSeeds(f *testing.F) {
	for _, seed := range []string{
		` {"a":1,"A":[{"a":-0.5e+3},true,null],"\u0061":"\u00e9\"\\ long enough for a word\/"} `,
		`["\ud83d\ude00","\ud83d","\ude00\ud83d\u0041","\b\f\n\r\t",[],{}]`,
		"[\"\xff\\n\",\"1234567\x1f\"]", `{"a":"unfinished\`, `{"a" 1}`, `[1,]`, `[01]`, `1.`, `-`, `1e+`, `"\x41"`, `"\u12g4"`, `{}{}`, `nul`, ``,
	} {
		f.Add([]byte(seed))
	}
}

func FuzzValidAgreesWithEncodingJSON(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		want := json.Valid(data)
		if got := Valid(data); got != want && len(data) < 20_000 { // shorter than the deepest nesting
			t.Errorf("Valid = %v", got)
		}
		_, err := ScanObject(data, func(_, _ []byte) {})
		if (err == nil) != (want && IsObject(bytes.TrimSpace(data))) && !errors.Is(err, ErrTooDeep) {
			t.Errorf("ScanObject: %v", err)
		}
	})
}

func FuzzPartsAgreeWithEncodingJSON(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		members, elements := maps.Collect(Members(data)), slices.Collect(Elements(data))
		if !utf8.Valid(data) || bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > MaxDepth {
			return
		}
		var object map[string]json.RawMessage
		if json.Unmarshal(data, &object) == nil && object != nil {
			if !reflect.DeepEqual(members, object) {
				t.Errorf("members %q, want %q", members, object)
			}
			for key, want := range object {
				if got := Get(data, key); !bytes.Equal(got, want) {
					t.Errorf("Get(%q) = %s, want %s", key, got, want)
				}
			}
		}
		var array []json.RawMessage
		if json.Unmarshal(data, &array) == nil && len(array) > 0 {
			if !reflect.DeepEqual(elements, array) || !reflect.DeepEqual(Split(data, len(array)), array) {
				t.Errorf("elements %q, want %q", elements, array)
			}
		}
	})
}

func FuzzStringsAgreeWithEncodingJSON(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		var got, want []string
		for s := range Strings(data, 0) {
			got = append(got, string([]rune(s)))
		}
		if !json.Valid(data) {
			return
		}
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			if s, ok := token.(string); ok {
				want = append(want, s)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestScanObject(t *testing.T) {
	var manyKeys strings.Builder
	for i := range 3 * fewKeys {
		fmt.Fprintf(&manyKeys, `"k%d":0,`, i)
	}
	for _, c := range []struct {
		data, repeated string
		err            error
	}{
		{data: `{"a":{"a":1},"A":[{"a":1},{"a":1}]}`},
		{data: `{"x":[{"a":1,"\u0061":2}],"x":0}`, repeated: "a"},
		{data: `{` + manyKeys.String() + `"k40":1}`, repeated: "k40"},
		{data: `{"a":` + nested(MaxDepth-1) + `}`},
		{data: `{"a":` + nested(MaxDepth) + `}`, err: ErrTooDeep},
		{data: `[]`, err: ErrSyntax},
	} {
		repeated, err := ScanObject([]byte(c.data), func(_, _ []byte) {})
		if string(repeated) != c.repeated || !errors.Is(err, c.err) {
			t.Errorf("%.60s: got %q, %v", c.data, repeated, err)
		}
	}
}

func TestEveryByteIsJudgedAtEveryPlaceInAString(t *testing.T) {
	for _, filler := range []string{"n", " ", "\x80", "\xff"} {
		for c := range 256 {
			for at := range 17 {
				data := []byte(`"` + strings.Repeat(filler, 17) + `"`)
				data[1+at] = byte(c)
				if Valid(data) != json.Valid(data) {
					t.Errorf("%q: Valid = %v", data, Valid(data))
				}
			}
		}
	}
}

func TestSplitTakesOnlyAWholeArrayWithinTheLimit(t *testing.T) {
	for _, data := range []string{`[1,2,3]`, `[1,2] 3`, `[1,2`, `{"a":1}`} {
		if got := Split([]byte(data), 2); got != nil {
			t.Errorf("%s: got %q", data, got)
		}
	}
}

func TestText(t *testing.T) {
	data := []byte(`{"a":{"b":"first","B":"other","b":"l\u0061st","n":1}}`)
	for path, want := range map[string]string{"a b": "last", "a B": "other", "a n": "", "a": "", "a b c": "", "z": ""} {
		if got := Text(data, strings.Fields(path)...); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestStringsSkipsShortOnesAndSurvivesMalformedText(t *testing.T) {
	got := slices.Collect(Strings([]byte(`{"ab":"abc" "C:\dir"]]"never closed\`), 3))
	if want := []string{"abc", `C:\dir`, `never closed\`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnescapeWTF8KeepsHalfAPair(t *testing.T) {
	if got, want := UnescapeWTF8(`\ud83d\ud83d\ude00`+"\xed\xa0\xbd"), "\xed\xa0\xbd😀\ufffd\ufffd\ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBuilding(t *testing.T) {
	object := []byte(`{"a": 1.50, "b": [ 2 ], "a": 3}`)
	for want, got := range map[string]json.RawMessage{
		`{"a":"x","b":[ 2 ]}`:               With(object, "a", Quote("x")),
		`{"b":[ 2 ]}`:                       With(object, "a", nil),
		`{"a":1.50,"b":[ 2 ],"a":3,"c":[]}`: With(object, "c", Array[[]byte](nil)),
		`{"c":["x","\""]}`:                  With(nil, "c", Array([]json.RawMessage{Quote("x"), Quote(`"`)})),
	} {
		if string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

var call = []byte(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"search","arguments":{"query":"two\nlines","limit":10}}}`)

func TestScanningAllocatesNothing(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		_, err := ScanObject(call, func(_, _ []byte) {})
		if err != nil || !Valid(call) || Get(call, "params", "arguments", "limit") == nil || Next(call, 0).Kind != '{' {
			t.Error("the call was not read")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkGet(b *testing.B) {
	for b.Loop() {
		Get(call, "params", "arguments", "limit")
	}
}
