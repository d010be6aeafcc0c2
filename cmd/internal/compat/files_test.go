package compat_test

import (
	"bytes"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/pin"
)

// A releasedLock is version 1 of the lock file, read without the product's help.
type releasedLock struct {
	Servers []struct {
		Name, Identity, Lineage string
		IdentityOnly, SignedIn  bool
		Definitions             []struct{ Kind, Name string }
	}
}

func TestTheLockFileOpensWhole(t *testing.T) {
	data := []byte(storedFiles(t, "pinned.txtar", "")[scan.LockPath])
	lock, err := pin.Parse(data)
	must(t, err)
	rewritten, err := lock.Marshal()
	must(t, err)
	reread, err := pin.Parse(rewritten)
	must(t, err)

	for _, want := range decode[releasedLock](t, data).Servers {
		got, again := lock.Find(want.Identity), reread.Find(want.Identity)
		if got == nil || again == nil {
			t.Fatalf("the pin of %s is lost", want.Name)
		}
		for _, p := range []*scan.Pin{got, again} {
			if p.Name != want.Name || p.Lineage != want.Lineage || p.IdentityOnly != want.IdentityOnly || p.SignedIn != want.SignedIn || len(p.Definitions) != len(want.Definitions) {
				t.Errorf("the pin is %+v, and was %+v", p, want)
			}
		}
		for _, d := range want.Definitions {
			if !slices.ContainsFunc(got.Definitions, func(held scan.Definition) bool { return string(held.Kind) == d.Kind && held.Name == d.Name }) {
				t.Errorf("%s lost its %s %q", want.Name, d.Kind, d.Name)
			}
		}
		if changes := pin.Diff(got.Definitions, again.Definitions); len(changes) > 0 {
			t.Errorf("writing the lock file again changes %s: %+v", want.Name, changes)
		}
	}
}

func TestThePinsStillApproveTheirTree(t *testing.T) {
	files := storedFiles(t, "pinned.txtar", "")
	unpinned := func() (names []string) {
		type report struct {
			Findings []struct{ Rule, Server string }
		}
		for _, f := range decode[report](t, run(t, unpack(t, files), "scan", ".", "--probe", "off", "--format", "json")).Findings {
			if f.Rule == "unpinned-server" || f.Rule == "changed-server" || f.Rule == "version-bump" {
				names = append(names, f.Server)
			}
		}
		slices.Sort(names)
		return slices.Compact(names)
	}
	if names := unpinned(); len(names) > 0 {
		t.Errorf("%q lost their pins", names)
	}
	files["tools/server.sh"] += "# edited\n"
	if names := unpinned(); !slices.Equal(names, []string{"launcher"}) {
		t.Errorf("after an edit to the launcher, %q have no pin", names)
	}
}

func TestThePolicyKeepsItsMeaning(t *testing.T) {
	files := storedFiles(t, "policy.txtar", "")
	p, err := policies.Parse("policy", []byte(files[scan.PolicyPath]), nil)
	must(t, err)
	_, suppressed := p.Suppresses("5f0c2b7e91a3d648", time.Date(2030, 3, 31, 23, 0, 0, 0, time.UTC))
	_, expired := p.Suppresses("5f0c2b7e91a3d648", time.Date(2030, 4, 1, 1, 0, 0, 0, time.UTC))
	below, err := policies.Parse("repository", []byte("ignore: [vendor]\n"), nil)
	must(t, err)
	probe, burst, proxy := p.Probe, p.Burst, p.Proxy
	for want, got := range map[string][]any{
		"low true [lead] [42]": {p.FailOn, p.TrustHeadPins, p.Approvers, p.TrustedBots},
		"list off 7 30s 9 [127.0.0.1:9] true http://127.0.0.1:9 authority.pem": {
			probe.Mode, probe.Docs, probe.Calls, probe.Timeout, probe.MaxServers, probe.AllowHosts, probe.Sandbox, probe.Proxy, probe.CAFile,
		},
		"false 4 72h0m0s 5 6 true": {burst.Enabled, burst.PullRequests, burst.Window, burst.Owners, burst.Repositories, burst.Close},
		"[notes:*] [merge_*] [send_*] [delete_draft] [sign_in] 512 1 wipe_disk Wipes the disk.": {
			proxy.AllowTools, proxy.DenyTools, proxy.RiskyTools, proxy.SafeTools, proxy.SecretTools, proxy.MaxResultKB,
			len(proxy.Decoys), proxy.Decoys[0].Name, proxy.Decoys[0].Description,
		},
		"report off report off report off": {proxy.OnDrift, proxy.OnDenied, proxy.OnRisky, proxy.OnOversize, proxy.OnInjection, proxy.OnSecret},
		"high info medium": {
			p.Severity("version-bump", "", scan.Low), p.Severity("unpinned-server", "examples/a.json", scan.Low), p.Severity("unpinned-server", "", scan.Low),
		},
		"true false true false true": {p.Ignores("third_party/a"), p.Ignores("src/a"), suppressed, expired, below.AtLeast(p).Ignores("vendor/a")},
	} {
		if got := strings.TrimSpace(fmt.Sprintln(got...)); got != want {
			t.Errorf("the settings are %q, and were %q", got, want)
		}
	}

	var allowed []string
	for _, ref := range references(t, files) {
		if ref.Live() && p.Allows(ref) {
			allowed = append(allowed, ref.Name)
		}
	}
	if diff := cmp.Diff([]string{"allowed-url", "allowed-host", "allowed-package", "allowed-identity"}, allowed); diff != "" {
		t.Errorf("the allowed servers differ:\n%s", diff)
	}
}

// The deny list and the indicators show in the findings of a scan.
func TestThePolicyFindsWhatItFound(t *testing.T) {
	holds(t, "the report", stored(t, "policy.json"), scanUnderPolicy(t))
}

func scanUnderPolicy(t *testing.T) []byte {
	files := storedFiles(t, "policy.txtar", "")
	// These need a machine that is set up for them.
	files[scan.PolicyPath] = strings.NewReplacer("  ca-file: authority.pem\n", "", "  sandbox: true\n", "").Replace(files[scan.PolicyPath])
	return run(t, unpack(t, files), "scan", ".", "--probe", "off", "--format", "json")
}

func TestTheIncidentLogOpensWhole(t *testing.T) {
	log := stored(t, "incidents.jsonl")
	dir := unpack(t, map[string]string{"log": string(log)})
	records := slices.Collect(bytes.Lines(log))
	shown := slices.Collect(bytes.Lines(run(t, dir, "incidents", "log", "--all", "--format", "json")))
	if len(shown) != len(records) {
		t.Fatalf("%d of %d records are shown", len(shown), len(records))
	}
	for i := range records {
		holds(t, fmt.Sprint("record ", i+1), records[i], shown[i])
	}

	// The proxy goes on with the chain.
	server := httptest.NewServer(sleeper.Honest())
	defer server.Close()
	proxy := command(t, dir, "proxy", "--log", "log", server.URL+"/mcp")
	proxy.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"editor","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`)
	output(t, proxy)
	last := decode[struct{ Hash string }](t, records[len(records)-1]).Hash
	verdict := string(run(t, dir, "incidents", "verify", "log", "--contains", last))
	if !strings.Contains(verdict, "intact") || strings.Contains(verdict, last) {
		t.Errorf("the chain was not continued: %s", verdict)
	}
}
