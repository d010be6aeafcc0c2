package localprobe

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcplatch/policies"
	"mcplatch/scan"
)

const (
	token = "walnut-harbour"
	// With this variable set, the test binary is a stdio server. It first
	// creates the file that the variable names.
	startedVariable = "LOCALPROBE_TEST_STARTED"
)

func TestMain(m *testing.M) {
	if started := os.Getenv(startedVariable); started != "" {
		if os.WriteFile(started, nil, 0o600) != nil || serverWith("local").Run(context.Background(), &mcp.StdioTransport{}) != nil {
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

func serverWith(tool string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: tool}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{}, nil, nil
	})
	return server
}

func options(typed string, out *strings.Builder) Options {
	settings := policies.Probe{Mode: policies.ProbeList, AllowHosts: []string{"127.0.0.1"}}
	return Options{Settings: settings, Own: settings, Ask: true, Console: Console{In: strings.NewReader(typed), Out: out}}
}

func probeOne(t *testing.T, target Target, o Options) Result {
	t.Helper()
	results, err := All(t.Context(), []Target{target}, o)
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

func toolsOf(result Result) (names []string) {
	for _, d := range result.Definitions {
		if d.Kind == scan.Tool {
			names = append(names, d.Name)
		}
	}
	slices.Sort(names)
	return names
}

func hasGap(result Result, part string) bool {
	return slices.ContainsFunc(result.Gaps, func(gap scan.Gap) bool { return strings.Contains(gap.Why, part) })
}

// localTarget returns a stdio server, and a function that says whether it was ever started.
func localTarget(t *testing.T) (Target, func() bool) {
	t.Helper()
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	started := filepath.Join(root, "started")
	ref := scan.Ref{Name: "notes", Command: program, Fields: []scan.Field{{Role: scan.RoleEnv, Name: startedVariable, Value: started}}}
	return Target{Ref: ref, Root: root}, func() bool {
		_, err := os.Stat(started)
		return err == nil
	}
}

func TestACommandStartsOnlyWithConsent(t *testing.T) {
	for name, c := range map[string]struct {
		typed                string
		ask, trusted, starts bool
	}{
		"agreed":        {typed: "y\n", ask: true, starts: true},
		"trusted":       {trusted: true, starts: true},
		"declined":      {typed: "n\n", ask: true},
		"input ended":   {ask: true},
		"nobody to ask": {typed: "y\n"},
	} {
		t.Run(name, func(t *testing.T) {
			target, started := localTarget(t)
			target.Trusted, target.Warnings = c.trusted, []string{"it is new"}
			var out strings.Builder
			o := options(c.typed, &out)
			o.Ask = c.ask
			result := probeOne(t, target, o)
			if started() != c.starts || slices.Equal(toolsOf(result), []string{"local"}) != c.starts {
				t.Errorf("started: %v, with tools %q and gaps %v", started(), toolsOf(result), result.Gaps)
			}
			if result.Withheld == c.starts || hasGap(result, "its command was not started") == c.starts {
				t.Errorf("withheld: %v, with gaps %v", result.Withheld, result.Gaps)
			}
			if strings.Contains(out.String(), "it is new") != (c.ask || c.trusted) || strings.Contains(out.String(), "[y/N]") != c.ask {
				t.Errorf("it printed:\n%s", &out)
			}
		})
	}
}

func TestTrustStartsNothingThatCannotBeProbed(t *testing.T) {
	for why, change := range map[string]func(*Target, *Options){
		"it needs a value for UNSET_HERE": func(target *Target, _ *Options) { target.Ref.Args = []string{"${UNSET_HERE}"} },
		"probing is turned off":           func(_ *Target, o *Options) { o.Settings.Mode = policies.ProbeOff },
	} {
		target, started := localTarget(t)
		target.Trusted = true
		o := options("", new(strings.Builder))
		change(&target, &o)
		if result := probeOne(t, target, o); started() || !hasGap(result, why) {
			t.Errorf("%s: started: %v, with gaps %v", why, started(), result.Gaps)
		}
	}
}

func TestCredentialsAreSentOnlyWithConsent(t *testing.T) {
	t.Setenv("LOGIN", token)
	for typed, agreed := range map[string]bool{"y\n": true, "n\n": false} {
		var received atomic.Bool
		server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
			if r.Header.Get("Authorization") != "Bearer "+token {
				return serverWith("public")
			}
			received.Store(true)
			return serverWith("private")
		}, nil))
		t.Cleanup(server.Close)
		ref := scan.Ref{URL: server.URL, Fields: []scan.Field{{Role: scan.RoleHeader, Name: "Authorization", Value: "Bearer ${LOGIN}"}}}
		var out strings.Builder
		result := probeOne(t, Target{Ref: ref}, options(typed, &out))
		want := []string{"public"} // a scan sees this one, so a pin needs it either way
		if agreed {
			want = []string{"private", "public"}
		}
		if received.Load() != agreed || result.SignedIn != agreed || result.Withheld == agreed || !slices.Equal(toolsOf(result), want) {
			t.Errorf("%q: received: %v, with tools %q in %+v", typed, received.Load(), toolsOf(result), result)
		}
		if strings.Contains(out.String(), token) {
			t.Errorf("%q: it printed the token:\n%s", typed, &out)
		}
	}
}

func TestConcealMasksTheSecretsOfEveryServer(t *testing.T) {
	said := "it echoes " + token
	findings := []scan.Finding{{Tool: said, Message: said, Evidence: said, Before: said, After: said, Fix: said}}
	Conceal(findings, []Result{{}, {Secrets: []string{token}}})
	if shown := fmt.Sprint(findings); strings.Count(shown, "it echoes REDACTED") != 6 {
		t.Errorf("got %s", shown)
	}
}

func TestARepositoryCannotRouteOrSpendTheUsersCredentials(t *testing.T) {
	repository := policies.Probe{Mode: policies.ProbeCalls, Proxy: "http://proxy.example", CAFile: "theirs.pem", AllowHosts: []string{"intranet.example"}}
	if own := OwnSettings(repository, policies.Overrides{}); own.Mode != policies.ProbeList || own.Proxy+own.CAFile != "" || own.AllowHosts != nil {
		t.Errorf("without flags: %+v", own)
	}
	if own := OwnSettings(repository, policies.Overrides{Probe: "calls", CAFile: "mine.pem"}); own.Mode != policies.ProbeCalls || own.CAFile != "mine.pem" {
		t.Errorf("with flags: %+v", own)
	}
}
