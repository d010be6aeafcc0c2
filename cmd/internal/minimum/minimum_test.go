package minimum

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
)

// file returns the path of a policy, which does not exist if the text is empty.
func file(t *testing.T, dir, text string) string {
	t.Helper()
	name := filepath.Join(dir, "policy.yml")
	if text != "" {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return name
}

func TestTheMachinesPoliciesAreMinimums(t *testing.T) {
	const off, report, plain = "proxy: {on-secret: off}", "proxy: {on-secret: report}", "version: 1"
	for _, c := range []struct {
		system, user, chosen string
		want                 policies.Action
	}{
		{"", "", "", policies.ActionBlock},
		{"", "", off, policies.ActionOff},
		{"", off, "", policies.ActionOff},
		{"", report, off, policies.ActionReport},
		{"", plain, "preset: audit", policies.ActionBlock},
		{"", off, "preset: strict", policies.ActionBlock},
		{report, "", "", policies.ActionReport},
		{report, off, "", policies.ActionReport},
		{plain, off, off, policies.ActionBlock},
		{"\uFEFF# ours\r\n" + report + "\r\n", "", off, policies.ActionReport},
	} {
		machine, err := readMachine(file(t, t.TempDir(), c.system), file(t, t.TempDir(), c.user))
		if err != nil {
			t.Fatal(err)
		}
		var chosen *policies.Policy
		if c.chosen != "" {
			chosen, _ = gate.ParsePolicy("chosen", []byte(c.chosen))
		}
		if got := machine.Hold(chosen).Proxy.OnSecret; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestABrokenMinimumIsAnError(t *testing.T) {
	broken, absent, dangling := file(t, t.TempDir(), "deny: ["), file(t, t.TempDir(), ""), file(t, t.TempDir(), "")
	if err := os.Symlink(absent, dangling); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{broken, dangling, t.TempDir()} {
		for _, paths := range [][2]string{{name, absent}, {absent, name}} {
			if _, err := readMachine(paths[0], paths[1]); err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("%q: %v", paths, err)
			}
		}
	}
}

func TestEverySourceHolds(t *testing.T) {
	floor, err := Load(t.TempDir(), "strict", "", file(t, t.TempDir(), "deny: [{name: a}]"), "fail-on: never\ndeny: [{name: b}]")
	if err != nil {
		t.Fatal(err)
	}
	_, a := floor.Denies(scan.Ref{Name: "a"})
	_, b := floor.Denies(scan.Ref{Name: "b"})
	if !a || !b || floor.FailOn != scan.Medium {
		t.Errorf("denies a: %v, b: %v; fails on %v", a, b, floor.FailOn)
	}
}

func TestAMinimumIsNotReadFromTheTreeUnderReview(t *testing.T) {
	tree := t.TempDir()
	inside, outside := file(t, tree, "version: 1"), file(t, t.TempDir(), "version: 1")
	leadsIn, leadsOut := filepath.Join(t.TempDir(), "link"), filepath.Join(tree, "link")
	for link, target := range map[string]string{leadsIn: inside, leadsOut: outside} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{inside, leadsIn, leadsOut} {
		if _, err := Load(tree, name); err == nil || !strings.Contains(err.Error(), "under review") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOnlyTheSystemOverrulesAcceptances(t *testing.T) {
	for system, want := range map[string]bool{"": false, "version: 1": true, "delegate: [suppressions]": false} {
		machine, err := readMachine(file(t, t.TempDir(), system), file(t, t.TempDir(), "version: 1"))
		if err != nil || machine.OverrulesAcceptances() != want {
			t.Errorf("%q: want %v; %v", system, want, err)
		}
	}
}
