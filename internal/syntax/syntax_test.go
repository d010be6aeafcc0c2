package syntax

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"mcplatch/internal/jsontree"
	_ "mcplatch/internal/seeded"
)

// show writes trees on one line. Only strings are quoted, so a wrong kind shows.
func show(nodes ...*jsontree.Node) string {
	var shown []string
	for _, node := range nodes {
		switch {
		case node == nil:
			shown = append(shown, "nothing")
		case node.Is(jsontree.Null):
			shown = append(shown, "null")
		case node.Is(jsontree.String):
			shown = append(shown, strconv.Quote(node.Text))
		case node.Is(jsontree.Array):
			shown = append(shown, "["+show(node.Items...)+"]")
		case node.Is(jsontree.Object):
			var parts []string
			for _, item := range node.Items {
				parts = append(parts, show(item))
			}
			for _, member := range node.Members {
				parts = append(parts, member.Key+":"+show(member.Value))
			}
			shown = append(shown, "{"+strings.Join(parts, " ")+"}")
		default:
			shown = append(shown, node.Text)
		}
	}
	return strings.Join(shown, " ")
}

// A reading is a text, what is read from it, and whether that comes with a fault.
type reading struct {
	text, want string
	faultLine  int
}

func (r reading) check(t *testing.T, err error, got ...*jsontree.Node) {
	t.Helper()
	if show(got...) != r.want {
		t.Errorf("read %s, want %s", show(got...), r.want)
	}
	failure, _ := errors.AsType[*jsontree.Error](err)
	if (err != nil) != (r.faultLine > 0) || failure != nil && (failure.Line != r.faultLine || failure.Limit) {
		t.Errorf("the fault is %#v, want one on line %d", err, r.faultLine)
	}
}

func wantLimit(t *testing.T, err error, reason string) {
	t.Helper()
	if failure, ok := errors.AsType[*jsontree.Error](err); !ok || !failure.Limit || !strings.Contains(failure.Reason, reason) {
		t.Errorf("got %v, want a limit that says %q", err, reason)
	}
}

// checkPlaces fails for an offset outside the text, since callers slice by them.
func checkPlaces(t *testing.T, text string, err error, nodes ...*jsontree.Node) {
	t.Helper()
	inside := func(start, end int) {
		if start < 0 || start > end || end > len(text) {
			t.Fatalf("the place %d to %d is not in %q", start, end, text)
		}
	}
	if failure, ok := errors.AsType[*jsontree.Error](err); ok {
		inside(failure.Offset, failure.Offset)
	} else if err != nil {
		t.Fatalf("the fault has no place: %v", err)
	}
	for _, node := range nodes {
		if node == nil {
			continue
		}
		inside(node.Start, node.End)
		checkPlaces(t, text, nil, node.Items...)
		for _, member := range node.Members {
			inside(member.KeyStart, member.KeyEnd)
			checkPlaces(t, text, nil, member.Value)
		}
	}
}

func objects(depth int) *rapid.Generator[map[string]any] {
	texts := rapid.OneOf(
		rapid.StringMatching(`[a-z0-9é世 "'\\:#,\[\]{}$=-]{0,12}`),
		rapid.SampledFrom([]string{"true", "null", "1.5", "two\nlines", "https://notes.example/mcp#a"}))
	values := []*rapid.Generator[any]{texts.AsAny(), rapid.Bool().AsAny(), rapid.IntRange(0, 1<<30).AsAny()}
	if depth > 0 {
		values = append(values, objects(depth-1).AsAny(), rapid.SliceOfN(rapid.OneOf(texts.AsAny(), objects(depth-1).AsAny()), 0, 3).AsAny())
	}
	return rapid.MapOfN(rapid.StringMatching(`[a-zé][a-z. -]{0,5}`), rapid.OneOf(values...), 1, 4)
}

// asJSON writes a value as JSON, with its keys in order.
func asJSON(value any) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, asJSON(key)+": "+asJSON(value[key]))
		}
		return "{" + strings.Join(parts, ",\n") + "}"
	case []any:
		for _, item := range value {
			parts = append(parts, asJSON(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return fmt.Sprintf("%#v", value)
}

// sorted puts keys in order, since each writer has an order of its own.
func sorted(node *jsontree.Node) *jsontree.Node {
	slices.SortFunc(node.Members, func(a, b jsontree.Member) int { return strings.Compare(a.Key, b.Key) })
	for _, member := range node.Members {
		sorted(member.Value)
	}
	for _, item := range node.Items {
		sorted(item)
	}
	return node
}

func TestYAMLAndTOMLGiveTheTreeThatJSONGives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := objects(2).Draw(t, "value")
		lineEnd := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		write := func(marshal func(any) ([]byte, error)) string {
			data, err := marshal(value)
			if err != nil {
				t.Fatal(err)
			}
			return strings.ReplaceAll(string(data), "\n", lineEnd)
		}
		want, err := jsontree.ParseString(asJSON(value))
		if err != nil {
			t.Fatal(err)
		}
		if documents, err := YAML(write(yaml.Marshal)); err != nil || show(sorted(documents[0])) != show(want) {
			t.Errorf("YAML gives %s, %v; want %s", show(documents...), err, show(want))
		}
		if root, err := TOML(write(toml.Marshal)); err != nil || show(sorted(root)) != show(want) {
			t.Errorf("TOML gives %s, %v; want %s", show(root), err, show(want))
		}
	})
}
