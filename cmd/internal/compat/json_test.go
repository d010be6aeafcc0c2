package compat_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

// lacking says what of the JSON value want is not in got. Further keys and
// further items, in any order, are fine, and a null in want asks only for its key.
func lacking(path string, want, got any) (problems []string) {
	switch want := want.(type) {
	case nil:
	case map[string]any:
		object, _ := got.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(want)) {
			if value, present := object[key]; present {
				problems = append(problems, lacking(path+"."+key, want[key], value)...)
			} else {
				problems = append(problems, path+"."+key+" is gone")
			}
		}
	case []any:
		items, isList := got.([]any)
		if !isList {
			return []string{path + " is no list"}
		}
		items = slices.Clone(items)
		for _, wanted := range want {
			if i := slices.IndexFunc(items, func(item any) bool { return lacking("", wanted, item) == nil }); i >= 0 {
				items = slices.Delete(items, i, i+1)
			} else {
				problems = append(problems, fmt.Sprintf("%s has no item like %v", path, wanted))
			}
		}
	default:
		if want != got {
			return []string{fmt.Sprintf("%s is %#v, and was %#v", path, got, want)}
		}
	}
	return problems
}

// holds fails unless got has all that the release wrote.
func holds(t *testing.T, what string, released, got []byte) {
	t.Helper()
	problems := lacking(what, decode[any](t, released), decode[any](t, got))
	for _, problem := range problems {
		t.Error(problem)
	}
	if problems != nil {
		t.Logf("%s is now %.4000s", what, got)
	}
}

func TestOnlyAdditionsToJSONPass(t *testing.T) {
	const released = `{"n": 1, "any": null, "items": [{"id": "a"}, {"id": "a"}], "none": []}`
	for got, passes := range map[string]bool{
		released: true,
		`{"n": 1, "any": 5, "items": [{"id": "b"}, {"id": "a", "new": 1}, {"id": "a"}], "none": [1], "new": 2}`: true,

		`{"n": 2, "any": null, "items": [{"id": "a"}, {"id": "a"}], "none": []}`:   false,
		`{"n": "1", "any": null, "items": [{"id": "a"}, {"id": "a"}], "none": []}`: false,
		`{"n": 1, "items": [{"id": "a"}, {"id": "a"}], "none": []}`:                false,
		`{"n": 1, "any": null, "items": [{"id": "a"}], "none": []}`:                false,
		`{"n": 1, "any": null, "items": [{"id": "a"}, {"ID": "a"}], "none": []}`:   false,
		`{"n": 1, "any": null, "items": [{"id": "a"}, {"id": "a"}], "none": null}`: false,
	} {
		if problems := lacking("", decode[any](t, []byte(released)), decode[any](t, []byte(got))); (problems == nil) != passes {
			t.Errorf("%s: %q", got, problems)
		}
	}
}
