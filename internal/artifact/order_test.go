package artifact

import (
	"cmp"
	"strings"
	"testing"
)

func TestVersionsAreOrderedAsTheirRegistryDoes(t *testing.T) {
	for registry, rising := range map[string]string{
		"npm":  "0.6.2 1.0.0-alpha 1.0.0-alpha.2 1.0.0-alpha.10 1.0.0-rc.1 1.0.0 1.9.0 v1.10.0 2025.1.14 2025.09.25 2025.12.18",
		"pypi": "0.9 1.0.dev2 1.0.dev10 1.0a1.dev1 1.0a1 1.0-beta.2 1.0RC1 1.0 1.0.post1.dev1 1.0.post1 1.0-2 1.0.0.1 1.10 2025.4.7 1!0.1",
		"oci":  "0.9.0@sha256:ab 1.0.0-rc1 v1.0.0 1.2.0-alpine 1.10.0 2 2024-12-31 2025.01.05",
	} {
		versions := strings.Fields(rising)
		for i, a := range versions {
			for j, b := range versions {
				if got, ok := Order(registry, a, b); !ok || got != cmp.Compare(i, j) {
					t.Errorf("%s: %s against %s gives %d, %v", registry, a, b, got, ok)
				}
			}
		}
	}
	for _, same := range [][3]string{{"pypi", "1.0", "1.0.0"}, {"npm", "1.0.0+a", "=1.0.0"}, {"oci", "1.4.2-slim", "1.4.2"}, {"oci", "1.4", "1.4.2"}} {
		if got, ok := Order(same[0], same[1], same[2]); !ok || got != 0 {
			t.Errorf("%v gives %d, %v", same, got, ok)
		}
	}
	for _, unordered := range [][2]string{{"npm", "latest"}, {"npm", "^1.0.0"}, {"npm", "1.x"}, {"pypi", "1.*"}, {"oci", "sha256:12"}, {"oci", "3f2a9c1"}, {"git", "1234567"}} {
		if _, ok := Order(unordered[0], unordered[1], "1.0.0"); ok {
			t.Errorf("%v has an order", unordered)
		}
	}
}

func TestRanges(t *testing.T) {
	for _, c := range []struct{ registry, text, in, out string }{
		{"npm", "", "0.0.1 9.0.0", "1.0.0-rc.1"},
		{"npm", "^1.2.3", "1.2.3 1.9.0", "1.2.2 2.0.0 1.3.0-rc.1"},
		{"npm", "^0.2.3", "0.2.9", "0.3.0"},
		{"npm", "^0.0.3", "0.0.3", "0.0.4"},
		{"npm", "^0", "0.9.0", "1.0.0"},
		{"npm", "~1.2.3", "1.2.9", "1.3.0"},
		{"npm", "1.x || >= 3.1 <4", "1.5.0 3.1.0", "2.0.0 3.0.9 4.0.0"},
		{"npm", "1.2 - 2", "1.2.0 2.9.0", "1.1.9 3.0.0"},
		{"npm", ">1.2", "1.3.0", "1.2.9"},
		{"npm", "^1.0.0-rc.1", "1.0.0-rc.2 1.1.0", "1.0.0-beta 1.1.0-rc.1"},
		{"pypi", "~=1.4.2", "1.4.9", "1.5 1.4.1"},
		{"pypi", "~=1.4", "1.9", "2.0"},
		{"pypi", ">1.2,!=1.5.*,<2", "1.2.1 1.6", "1.2 1.5.3 2.0 1.7rc1"},
		{"pypi", "1.*", "1.0.post1", "2"},
	} {
		r, ok := ParseRange(c.registry, c.text)
		for want, versions := range map[bool]string{true: c.in, false: c.out} {
			for version := range strings.FieldsSeq(versions) {
				if !ok || r.Holds(version) != want {
					t.Errorf("%q (read: %v) holds %s: want %v", c.text, ok, version, want)
				}
			}
		}
	}
	if _, ok := ParseRange("npm", "next"); ok {
		t.Error("a tag is read as a range")
	}
}

func TestBelow(t *testing.T) {
	for want, pairs := range map[bool][][3]string{
		true: {{"npm", "0.6.2", "2.4.0"}, {"npm", "^1.0.0", "2.4.0"}, {"npm", "1", "^2.1.0"}, {"npm", "2.0.0-rc.1", "2.0.0"}, {"pypi", "<2", "2.0"}, {"oci", "1", "2.1.0"}},
		false: {
			{"npm", "2", "2.4.0"}, {"npm", "^2.0.0", "2.4.0"}, {"npm", "1.0.0", "latest"}, {"npm", "latest", "1.0.0"}, {"npm", "", "1.0.0"}, {"npm", "1.0.0", ""},
			{"npm", "2.1.0", "^2.0.0"}, {"npm", "1 || 3", "2.0.0"}, {"pypi", "1.0", "1.0.0"}, {"pypi", "1.0", "<3"}, {"pypi", ">=1", "2.0"},
		},
	} {
		for _, pair := range pairs {
			if Below(pair[0], pair[1], pair[2]) != want {
				t.Errorf("%q: want %v", pair, want)
			}
		}
	}
}

func FuzzVersions(f *testing.F) {
	f.Add("1!2.0rc1.post2.dev3", "^1.2 || ~=3.*")
	f.Add("2025-01-05@sha256:ab", "1.0.0-rc.1")
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, registry := range []string{"npm", "pypi", "oci"} {
			there, _ := Order(registry, a, b)
			if back, _ := Order(registry, b, a); there != -back {
				t.Errorf("%s: %d one way and %d the other", registry, there, back)
			}
			r, _ := ParseRange(registry, b)
			if r.Holds(a) && Below(registry, b, a) && registry == "pypi" {
				t.Error("a range is below a version that it holds")
			}
		}
	})
}

func TestOneReleaseOnPyPIHasOneSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"1.02.0-rc.1": "1.2rc1", "1.0.0": "1", "0.0.3": "0.0.3", "2!1.0-3": "2!1.post3", "1.1alpha.dev2+x": "1.1a0.dev2+x", "1.dev0": "1.dev0", "latest": "latest",
	} {
		if got := PythonVersion(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
