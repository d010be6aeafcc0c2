package policies

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"mcplatch/scan"
)

var testRules = []string{"floating-version", "unapproved-server", "version-bump"}

func mustParse(t testing.TB, text string) *Policy {
	t.Helper()
	p, err := Parse("policy.yml", []byte(text), testRules)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// exported is what callers can read of a policy without calling a method.
func exported(p *Policy) string {
	return fmt.Sprintf("%v %v %v %v %+v %+v %+v", p.FailOn, p.TrustHeadPins, p.Approvers, p.TrustedBots, p.Probe, p.Burst, p.Proxy)
}

func TestEveryKeyReachesItsSetting(t *testing.T) {
	got := mustParse(t, `
fail-on: low
trust-head-pins: no
servers-only: true
approvers: ["@ana", ben]
trusted-bots: 7
probe: {mode: list, docs: off, calls: 5, timeout: 90s, pause: 0s, long-pause: 2m, max-servers: 6, allow-hosts: ["[::1]:80"], sandbox: true, proxy: "http://proxy:3128", ca-file: ca.pem}
burst: {enabled: false, pull-requests: 4, window: 2d, owners: 5, repositories: 6, close: true}
proxy: {allow-tools: A, deny-tools: b, risky-tools: c, safe-tools: d, secret-tools: e, max-result-kb: 9, decoys: {name: f, description: g},
  on-drift: off, on-denied: report, on-risky: block, on-oversize: off, on-injection: report, on-secret: block}
`)
	want := &Policy{
		FailOn: scan.Low, Approvers: []string{"ana", "ben"}, TrustedBots: []int64{7},
		Probe: Probe{ProbeList, ProbeOff, 5, 90 * time.Second, 6, []string{"[::1]:80"}, true, "http://proxy:3128", "ca.pem", 0, 2 * time.Minute, 0},
		Burst: Burst{false, 4, 48 * time.Hour, 5, 6, true},
		Proxy: Proxy{
			ToolPatterns{"a"}, ToolPatterns{"b"}, ToolPatterns{"c"}, ToolPatterns{"d"}, ToolPatterns{"e"}, 9, []Decoy{{"f", "g"}},
			ActionOff, ActionReport, ActionBlock, ActionOff, ActionReport, ActionBlock,
		},
	}
	if exported(got) != exported(want) {
		t.Errorf("got  %s\nwant %s", exported(got), exported(want))
	}
}

func TestAFileThatSaysNothingIsTheDefault(t *testing.T) {
	for _, text := range []string{"", "\n# later\n", "---\n", "{}", "version: 1\n", "allow:\nprobe:\n  # mode: off\n"} {
		if got := mustParse(t, text); exported(got) != exported(defaults()) {
			t.Errorf("%q gives %s", text, exported(got))
		}
	}
}

func TestOrdinaryVariationsReadTheSame(t *testing.T) {
	const clean = "fail-on: low\npreset: strict\nignore:\n  - vendor\n"
	utf16 := []byte{0xff, 0xfe}
	for _, c := range []byte(clean) {
		utf16 = append(utf16, c, 0)
	}
	want := mustParse(t, clean)
	if want.FailOn != scan.Low || want.TrustHeadPins {
		t.Fatalf("a key before the preset is lost: %s", exported(want))
	}
	for _, text := range []string{
		"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, " ", "\u00a0"),
		strings.ToUpper(clean), string(utf16), "---\n" + clean + "---\n",
		`{"fail-on": "low", "preset": "strict", "ignore": "./vendor/"}`,
	} {
		if got := mustParse(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}

func TestErrorsNameTheLineAndTheWayOut(t *testing.T) {
	for text, want := range map[string]string{
		"version: 1\nfail_on: low":                       `:2: unknown key "fail_on" in the policy; did you mean "fail-on"?`,
		"probe:\n  mode: off\n  timeot: 5s":              `:3: unknown key "timeot" in "probe"; did you mean "timeout"?`,
		"preset: strikt":                                 `:1: preset: unknown value "strikt"; did you mean "strict"?`,
		"probe:\n  mode: everything":                     `:2: probe.mode: unknown value "everything"; use one of off, list, calls`,
		"probe: off":                                     `:1: "probe" holds`,
		"rules:\n  floatng-version: off":                 `:2: unknown rule "floatng-version"; did you mean "floating-version"?`,
		"rules:\n  version-bump: hihg":                   `:2: rules.version-bump: unknown value "hihg"; did you mean "high"?`,
		"new-key: 1\nversion: 2":                         `:2: version: the policy is in format 2, and this mcplatch reads up to format 1; upgrade`,
		"fail-on: low\nFail-On: never":                   `:2: "fail-on" is already set on line 1`,
		"fail-on: low\n---\nfail-on: never":              `:2: a second YAML document`,
		"allow:\n  - host: *.example.com":                `:2: not valid YAML: did not find expected alphabetic or numeric character; put a value that starts with * in quotes`,
		"allow:\n  - name: github":                       `:2: allow: a name approves nothing`,
		"allow:\n  - host: '*.onrender.com'":             `:2: allow: anyone can get a host under onrender.com`,
		"allow:\n  - host: '*.ngrok-free.app'":           `:2: allow: anyone can get a host`,
		"allow:\n  - host: '*.com'":                      `:2: allow: anyone can get a host`,
		"allow:\n  - package: npm:mcp-*":                 `:2: allow: anyone can publish`,
		"allow:\n  - package: oci:images.example/*":      `:2: allow: anyone can publish`,
		"allow:\n  - package: notes-mcp":                 `names no registry`,
		"allow:\n  - package: git:a.example/b/c":         `by its identity`,
		"allow:\n  - package: npm:notes@^1.2":            `is not a version`,
		"deny:\n  - host: a.example\n    name: b":        `:2: deny: an entry takes exactly one of`,
		"deny:\n  - host: https://a.example":             `is not a host`,
		"trusted-bots: ['dependabot[bot]']":              `is not an account id`,
		"approvers: [example/security]":                  `no teams`,
		"burst:\n  window: 2":                            `:2: burst.window: "2" is not a time from 1m to 30d`,
		"suppressions:\n  - id: abc":                     `:2: suppressions: an entry needs`,
		"suppressions: {id: version-bump, reason: x}":    `is a rule, not a finding`,
		"suppressions: {id: a, reason: x, expires: 1/2}": `YYYY-MM-DD`,
		"ignore: ['!src']":                               `cannot be negated`,
		"\"\\e[31m\": 1":                                 `unknown key "\x1b[31m"`,
	} {
		_, err := Parse("policy.yml", []byte(text), testRules)
		var placed *Error
		if !errors.As(err, &placed) || placed.File != "policy.yml" || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for _, c := range [][2]string{
		{strings.Repeat("#", MaxSize+1), "larger than 1 MiB"},
		{"ignore: " + strings.Repeat("[", 100) + strings.Repeat("]", 100), "nested more than"},
		{"ignore: " + strings.Repeat("[", 100_000), "exceeded max depth"},
		{"ignore: &a [*a]", "nested more than"},
		{bomb, "fewer aliases"},
		{"approvers: [&a " + strings.Repeat("x", 100_000) + strings.Repeat(", *a", 1000) + "]", "fewer aliases"},
	} {
		if _, err := Parse("policy.yml", []byte(c[0]), nil); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q: got %v, want %q", c[0], err, c[1])
		}
	}
	if p := mustParse(t, "ignore: &old [legacy]\npaths: {match: *old, rules: {version-bump: off}}"); p.Severity("version-bump", "legacy/a", scan.Low) != 0 {
		t.Error("an ordinary alias is not followed")
	}
}

// documented returns the policies that the manual shows.
func documented(t testing.TB) []string {
	t.Helper()
	page, err := os.ReadFile("../docs/policy.md")
	if err != nil {
		t.Fatal(err)
	}
	var policies []string
	for _, block := range strings.Split(string(page), "```yaml")[1:] {
		text, _, _ := strings.Cut(block, "```")
		policies = append(policies, text)
	}
	return policies
}

func FuzzParse(f *testing.F) {
	for _, text := range documented(f) {
		f.Add([]byte(text))
	}
	ref := packageRef("npx", "-y", "notes-mcp@1.4.0")
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Parse("policy.yml", data, testRules)
		if err != nil {
			return
		}
		_, denied := p.Denies(ref)
		if p.Severity("version-bump", "a/b", scan.Critical) != scan.Critical || denied && p.Allows(ref) {
			t.Error("the policy lowers a critical, or allows what it denies")
		}
		p.Ignores("a/b")
		p.Sightings(ref)
	})
}

func BenchmarkParse(b *testing.B) {
	for _, entries := range []int{100, 1000, 10_000} {
		data := []byte("deny:\n" + strings.Repeat("  - host: mcp.example.com\n", entries))
		b.Run(fmt.Sprint(entries), func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse("policy.yml", data, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
