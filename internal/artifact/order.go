package artifact

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"mcplatch/scan"
)

// Same reports whether two packages differ in nothing but their versions.
func Same(a, b scan.Package) bool {
	return a.Registry == b.Registry && Name(a.Registry, a.Name) == Name(b.Registry, b.Name)
}

// Order compares two versions as their registry does. It reports false where
// they have no order, as for tags, commits and digests.
func Order(registry, a, b string) (int, bool) {
	x, y := parse(registry, a), parse(registry, b)
	if x == nil || y == nil {
		return 0, false
	}
	if registry == "oci" {
		// The tag 1.4 follows 1.4.x, so it is neither above nor below 1.4.2.
		shared := min(len(x.numbers), len(y.numbers))
		x.numbers, y.numbers = x.numbers[:shared], y.numbers[:shared]
	}
	return x.compare(y), true
}

// Calendar reports whether a version starts with a year. A package that changes
// its numbering to or from years may go down in number and still be newer.
func Calendar(registry, text string) bool {
	v := parse(registry, text)
	return v != nil && v.numbers[0] >= 2000
}

// Prerelease reports whether installers pass over a version unless it is asked for.
func Prerelease(registry, text string) bool {
	v := parse(registry, text)
	return v != nil && v.prerelease()
}

// PythonVersion gives one spelling to those that PEP 440 counts as the same, such as 1.02.0-RC.1 and 1.2rc1.
func PythonVersion(text string) string {
	v := parse("pypi", text)
	if v == nil {
		return text
	}
	var spelling strings.Builder
	if v.epoch > 0 {
		fmt.Fprintf(&spelling, "%d!", v.epoch)
	}
	fmt.Fprint(&spelling, v.numbers[0])
	rest := v.numbers[1:]
	for len(rest) > 0 && rest[len(rest)-1] == 0 {
		rest = rest[:len(rest)-1]
	}
	for _, number := range rest {
		fmt.Fprintf(&spelling, ".%d", number)
	}
	if phase := v.stage[0]; phase >= alpha && phase < final {
		fmt.Fprintf(&spelling, "%s%d", []string{"a", "b", "rc"}[phase-alpha], v.stage[1])
	}
	if post := v.stage[2]; post > 0 {
		fmt.Fprintf(&spelling, ".post%d", post-1)
	}
	if dev := v.stage[3]; dev < 0 {
		fmt.Fprintf(&spelling, ".dev%d", dev-math.MinInt)
	}
	if _, local, has := strings.Cut(text, "+"); has {
		spelling.WriteString("+" + local)
	}
	return spelling.String()
}

type version struct {
	epoch   int
	numbers []int
	label   string // a SemVer pre-release, such as "rc.1"
	// stage holds PEP 440's phase, the number in it, and the post and development releases.
	stage [4]int
}

// The phases of PEP 440, in order.
const (
	development = iota - 4
	alpha
	beta
	candidate
	final
)

func (v *version) prerelease() bool {
	return v.label != "" || v.stage[0] != final || v.stage[3] < 0
}

func (v *version) number(i int) int {
	if i < len(v.numbers) {
		return v.numbers[i]
	}
	return 0
}

func (v *version) compare(w *version) int {
	order := cmp.Compare(v.epoch, w.epoch)
	for i := range max(len(v.numbers), len(w.numbers)) {
		order = cmp.Or(order, cmp.Compare(v.number(i), w.number(i)))
	}
	return cmp.Or(order, slices.Compare(v.stage[:], w.stage[:]), semver.Compare(labelled(v.label), labelled(w.label)))
}

func labelled(label string) string { return strings.TrimSuffix("v0.0.0-"+label, "-") }

// parse returns nil for what is no version. It takes leading zeros, which dates often have.
func parse(registry, text string) *version {
	if registry == "oci" {
		text, _ = SplitImage(text)
		if len(text) >= len("2006-01-02") && text[4] == '-' && text[7] == '-' {
			text = strings.Replace(text, "-", ".", 2)
		}
	}
	text, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimLeft(text, "=@ "), "v"), "+")
	v := &version{}
	if epoch, rest, ok := cutNumber(text); ok && registry == "pypi" && strings.HasPrefix(rest, "!") {
		v.epoch, text = epoch, rest[1:]
	}
	for n, rest, ok := cutNumber(text); ok; n, rest, ok = cutNumber(text[1:]) {
		if v.numbers, text = append(v.numbers, n), rest; !strings.HasPrefix(text, ".") {
			break
		}
	}
	switch label, dashed := strings.CutPrefix(text, "-"); {
	case len(v.numbers) == 0, registry == "git" && len(v.numbers) == 1: // a commit may be all digits
		return nil
	case text == "":
	case registry == "pypi":
		return v.withStage(strings.ToLower(text))
	case !dashed || !semver.IsValid(labelled(label)):
		return nil
	case registry != "oci" || slices.Contains([]string{"alpha", "beta", "rc"}, strings.TrimRight(label, ".0123456789")):
		// Any other ending of a tag, such as -alpine, is a flavour of the same release.
		v.label = label
	}
	return v
}

func cutNumber(text string) (n int, rest string, ok bool) {
	rest = strings.TrimLeft(text, "0123456789")
	n, err := strconv.Atoi(text[:len(text)-len(rest)])
	return n, rest, err == nil
}

// withStage reads what follows the numbers of a PEP 440 version.
func (v *version) withStage(text string) *version {
	take := func(words ...string) (n int, ok bool) {
		for _, word := range words {
			if rest, found := strings.CutPrefix(strings.TrimLeft(text, ".-_"), word); found {
				text = rest
				if n, rest, ok = cutNumber(strings.TrimLeft(rest, ".-_")); ok {
					text = rest
				}
				return n, true
			}
		}
		return 0, false
	}
	for i, words := range [][]string{{"alpha", "a"}, {"beta", "b"}, {"rc", "c", "preview", "pre"}} {
		if n, ok := take(words...); ok {
			v.stage[0], v.stage[1] = alpha+i, n
			break
		}
	}
	if n, rest, ok := cutNumber(strings.TrimPrefix(text, "-")); ok {
		v.stage[2], text = n+1, rest
	} else if n, ok := take("post", "rev", "r"); ok {
		v.stage[2] = n + 1
	}
	if n, ok := take("dev"); ok {
		if v.stage == [4]int{} {
			v.stage[0] = development
		}
		v.stage[3] = math.MinInt + n // below the same version without it
	}
	if text != "" {
		return nil
	}
	return v
}
