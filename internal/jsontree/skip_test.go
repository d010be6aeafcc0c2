package jsontree

import "testing"

func TestASkippedValueKeepsItsPlace(t *testing.T) {
	const text = `{"a": {"b": [1, 2]}, "c": {"d": 3}}`
	root, err := ParseSome(text, func(key string, start, _ int) (int, bool) { return start + len(`{"b": [1, 2]}`), key == "a" })
	if a := root.Get("a"); err != nil || !a.Is(Unread) || text[a.Start:a.End] != `{"b": [1, 2]}` || root.Get("c", "d").Text != "3" {
		t.Errorf("got %+v, %v", a, err)
	}
}
