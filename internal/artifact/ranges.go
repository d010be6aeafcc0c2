package artifact

import (
	"slices"
	"strings"
)

// A Range is an npm range or a list of PEP 440 specifiers.
type Range struct {
	registry string
	anyOf    [][]bound
}

type bound struct {
	operator string
	to       *version
	// leading is how many numbers a version must share with it, as 1.2.x asks for two.
	leading int
}

// ParseRange reads a range, and reports false for anything else, such as a tag.
// An empty one holds every release.
func ParseRange(registry, text string) (Range, bool) {
	r := Range{registry: registry}
	for alternative := range strings.SplitSeq(text, "||") {
		if from, to, hyphen := strings.Cut(alternative, " - "); hyphen {
			alternative = ">=" + from + " <=" + to
		}
		var all []bound
		operator := ""
		for word := range strings.FieldsSeq(strings.ReplaceAll(alternative, ",", " ")) {
			number := strings.TrimLeft(word, "<>=!~^")
			if operator += strings.TrimSuffix(word, number); number == "" || slices.Contains([]string{"*", "x", "X"}, number) {
				continue
			}
			bounds := boundsOf(registry, operator, number)
			if bounds == nil {
				return Range{}, false
			}
			all, operator = append(all, bounds...), ""
		}
		r.anyOf = append(r.anyOf, all)
	}
	return r, true
}

func boundsOf(registry, operator, text string) []bound {
	open := false
	for len(text) > 2 && slices.Contains([]string{".*", ".x", ".X"}, text[len(text)-2:]) {
		text, open = text[:len(text)-2], true
	}
	to := parse(registry, text)
	if to == nil {
		return nil
	}
	given := len(to.numbers)
	from := func(leading int) []bound { return []bound{{">=", to, 0}, {"=", to, leading}} }
	switch operator {
	case "^":
		if i := slices.IndexFunc(to.numbers, func(n int) bool { return n != 0 }); i >= 0 {
			return from(i + 1)
		}
		return from(given)
	case "~", "~>":
		return from(min(given, 2))
	case "~=":
		return from(max(given-1, 1))
	case "", "==", "===":
		operator = "="
	case "!=":
		operator = "<>"
	case "=", "<", "<=", ">", ">=":
	default:
		return nil
	}
	if open || registry != "pypi" && given < 3 {
		return []bound{{operator, to, given}}
	}
	return []bound{{operator, to, 0}}
}

// Holds reports whether a version is in the range. A pre-release is only in one that names a pre-release.
func (r Range) Holds(text string) bool {
	v := parse(r.registry, text)
	return v != nil && slices.ContainsFunc(r.anyOf, func(all []bound) bool {
		invited := !v.prerelease()
		for _, b := range all {
			if !b.holds(v) {
				return false
			}
			invited = invited || b.to.prerelease() && (r.registry == "pypi" || slices.Equal(b.to.numbers, v.numbers))
		}
		return invited
	})
}

func (b bound) holds(v *version) bool {
	to := b.to
	if b.leading > 0 {
		v = &version{epoch: v.epoch, numbers: v.numbers[:min(len(v.numbers), b.leading)]}
		to = &version{epoch: to.epoch, numbers: to.numbers[:b.leading]}
	}
	return strings.IndexByte(b.operator, "<=>"[v.compare(to)+1]) >= 0
}

// Below reports whether all that the version or range a can stand for is older than all that b can.
func Below(registry, a, b string) bool {
	if registry != "npm" && registry != "pypi" {
		order, _ := Order(registry, a, b)
		return order < 0
	}
	lower, ok := ParseRange(registry, a)
	upper, _ := ParseRange(registry, b)
	if !ok || len(upper.anyOf) != 1 {
		return false
	}
	i := slices.IndexFunc(upper.anyOf[0], func(b bound) bool { return !strings.HasPrefix(b.operator, "<") })
	if i < 0 {
		return false
	}
	least := upper.anyOf[0][i].to
	return !slices.ContainsFunc(lower.anyOf, func(all []bound) bool {
		return !slices.ContainsFunc(all, func(b bound) bool { return b.shutsOutFrom(least) })
	})
}

// shutsOutFrom reports whether the bound holds neither v nor anything above it.
func (b bound) shutsOutFrom(v *version) bool {
	return !strings.Contains(b.operator, ">") && !b.holds(v) && v.compare(b.to) >= 0
}
