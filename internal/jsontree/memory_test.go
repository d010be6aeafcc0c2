package jsontree

import (
	"reflect"
	"strings"
	"testing"
)

func TestReusedMemoryGivesTheSameTree(t *testing.T) {
	const wide = `{"a":{"b":1},"c":[{}],"d":"\n","e":4,"f":{"g":5},"h":6}`
	var memory Memory
	for _, text := range []string{wide, "[" + strings.Repeat(wide+",", 2000) + "]", `{"x":{"y":[]}}`, `{"a":{"b"`, wide} {
		got, _ := memory.Parse(text)
		if want, _ := ParseString(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%.60s gives another tree", text)
		}
	}
}
