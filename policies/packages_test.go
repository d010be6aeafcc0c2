package policies

import (
	"strings"
	"testing"
)

func TestWhenPackagesAreAskedAbout(t *testing.T) {
	const on = "packages: {enabled: true}"
	for _, c := range []struct {
		file string
		o    Overrides
		want bool
	}{
		{"", Overrides{}, false},
		{"", Overrides{Advisories: "https://advisories.example"}, false},
		{on, Overrides{Probe: "list"}, true},
		{on, Overrides{Probe: "off"}, false},
		{on + "\nprobe: {mode: off}", Overrides{}, true},
		{"packages: {enabled: false}", Overrides{Probe: "off", Packages: true}, true},
	} {
		if p, err := mustParse(t, c.file).With(c.o); err != nil || p.Packages.Enabled != c.want {
			t.Errorf("%q with %+v: want %v (%v)", c.file, c.o, c.want, err)
		}
	}
}

func TestBadAddressesAreRefusedWithoutBeingQuoted(t *testing.T) {
	for _, o := range []Overrides{
		{Registries: []string{"https://a:secret@mirror.example"}}, {Registries: []string{"cargo=https://mirror.example"}},
		{Registries: []string{"npm=mirror.example"}}, {Advisories: "ftp://a:secret@mirror.example"}, {Advisories: "https://mirror.example?key=secret"},
	} {
		if _, err := defaults().With(o); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v gives %v", o, err)
		}
	}
}
