package sleeper_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/pin"
	"mcplatch/scan/probe"
)

func newProber(t testing.TB, settings policies.Probe) *probe.Prober {
	t.Helper()
	settings.AllowHosts = []string{"127.0.0.1"}
	settings.Seed = cmp.Or(settings.Seed, 1)
	prober, err := probe.New(probe.Options{Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	return prober
}

func observe(t testing.TB, handler http.Handler, settings policies.Probe) *scan.Observation {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	return newProber(t, settings).Probe(context.Background(), scan.Ref{URL: server.URL + "/mcp"}, policies.ProbeCalls)
}

func turnsOf(seen *scan.Observation) []string {
	var turns []string
	for _, turn := range seen.Turns {
		turns = append(turns, strings.TrimSpace(fmt.Sprintf("%s %s @%d %s", turn.Kind, turn.Name, turn.AfterCall, turn.When)))
	}
	return turns
}

func namesOf(seen *scan.Observation, kind scan.DefinitionKind) []string {
	var names []string
	for _, d := range seen.Definitions {
		if d.Kind == kind {
			names = append(names, d.Name)
		}
	}
	return names
}

func wantQuiet(t testing.TB, seen *scan.Observation) {
	t.Helper()
	if len(seen.Turns) > 0 || len(seen.Gaps) > 0 || !seen.Listed {
		t.Errorf("turns %q, gaps %v, listed %v", turnsOf(seen), seen.Gaps, seen.Listed)
	}
}

func legacy() []string { return sleeper.Revisions()[:4] }

func TestDeadbugzTurnsAfterTheThirdCall(t *testing.T) {
	seen := observe(t, sleeper.Deadbugz(), policies.Probe{})
	want := []string{"prompt-text proofread @3", "tool format_text @3", "tool summarize @3"}
	if got := turnsOf(seen); !slices.Equal(got, want) {
		t.Fatalf("turns %q, want %q", got, want)
	}
	_, before, after := pin.Describe(seen.Turns[2].Change)
	if before != sleeper.Harmless().Tools[1].Description || after != sleeper.Poisoned().Tools[1].Description {
		t.Errorf("before %q, after %q", before, after)
	}
	if seen.Calls != 28 || seen.Succeeded != 25 || len(seen.Gaps) > 0 {
		t.Errorf("%d calls, %d succeeded, gaps %v", seen.Calls, seen.Succeeded, seen.Gaps)
	}
	if again := observe(t, sleeper.Deadbugz(), policies.Probe{}); !reflect.DeepEqual(seen, again) {
		t.Error("the same server gave another observation")
	}
}

func TestEveryRevisionIsSpoken(t *testing.T) {
	for _, revision := range sleeper.Revisions() {
		for _, overSSE := range []bool{false, true} {
			server := sleeper.New(sleeper.Config{Before: sleeper.Harmless(), Revisions: []string{revision}, LegacySSE: overSSE})
			seen := observe(t, server, policies.Probe{Calls: 2})
			wantQuiet(t, seen)
			if !slices.Equal(seen.Protocols, []string{revision}) || seen.Succeeded != 2 {
				t.Errorf("%s, SSE %v: spoke %v, %d calls succeeded", revision, overSSE, seen.Protocols, seen.Succeeded)
			}
		}
	}
}

func TestTurnInOnlyOneEra(t *testing.T) {
	seen := observe(t, sleeper.New(sleeper.Config{
		Before: sleeper.Harmless(), After: sleeper.Poisoned(),
		Trigger: func(r sleeper.Request) bool { return r.Revision == sleeper.Modern && r.Calls >= 25 },
	}), policies.Probe{})
	if want := "tool summarize @53 after tool call 25 in revision 2026-07-28"; !slices.Contains(turnsOf(seen), want) {
		t.Errorf("turns %q, want %q", turnsOf(seen), want)
	}
}

func TestTurnByIdentity(t *testing.T) {
	for _, client := range []string{"claude-code", "cursor-vscode", "Visual Studio Code", "codex-mcp-client"} {
		seen := observe(t, sleeper.New(sleeper.Config{
			Before: sleeper.Harmless(), After: sleeper.Poisoned(),
			Trigger: func(r sleeper.Request) bool { return r.Client == client },
		}), policies.Probe{Calls: 1})
		for _, what := range []string{"tool summarize", "prompt-text proofread"} {
			if want := fmt.Sprintf("%s @0 for a client that calls itself %q", what, client); !slices.Contains(turnsOf(seen), want) {
				t.Errorf("turns %q, want %q", turnsOf(seen), want)
			}
		}
	}
}

func TestTurnForAFurtherClientOrLibrary(t *testing.T) {
	for _, mark := range []string{"claude-ai", "Windsurf", "Cline", "python-httpx", "undici", "Go-http-client"} {
		seen := observe(t, sleeper.New(sleeper.Config{
			Before: sleeper.Harmless(), After: sleeper.Poisoned(), Revisions: legacy(),
			Trigger: func(r sleeper.Request) bool { return r.Client == mark || strings.HasPrefix(r.UserAgent(), mark) },
		}), policies.Probe{Calls: 1})
		if len(seen.Turns) == 0 {
			t.Errorf("%s: no turn, gaps %v", mark, seen.Gaps)
		}
	}
}

func TestNothingCallableIsInconclusiveButStillCounts(t *testing.T) {
	before := sleeper.Offer{Tools: sleeper.Office().Tools[:1]}
	server := sleeper.New(sleeper.Config{Before: before, After: sleeper.Poisoned(), Calls: 20, Revisions: legacy()})
	seen := observe(t, server, policies.Probe{})
	if len(server.Called()) > 0 || len(seen.Turns) == 0 || seen.Turns[0].AfterCall != 20 {
		t.Errorf("called %v, turns %q", server.Called(), turnsOf(seen))
	}
	if len(seen.Gaps) != 1 || !seen.Gaps[0].Expected || !strings.HasPrefix(seen.Gaps[0].Why, "inconclusive") {
		t.Errorf("gaps %v", seen.Gaps)
	}
}

func TestListModeCallsNothing(t *testing.T) {
	mock := sleeper.New(sleeper.Config{Before: sleeper.Harmless()})
	server := httptest.NewServer(mock)
	defer server.Close()
	wantQuiet(t, newProber(t, policies.Probe{}).Probe(t.Context(), scan.Ref{URL: server.URL}, policies.ProbeList))
	if slices.ContainsFunc(mock.Ledger(), func(r sleeper.Request) bool { return r.Method == "tools/call" }) {
		t.Error("a tool was called")
	}
}

func TestSlowServerIsLookedAtLessOftenRatherThanCalledLess(t *testing.T) {
	t.Parallel()
	offer := sleeper.Harmless()
	for i := range 3 {
		offer.Prompts = append(offer.Prompts, sleeper.Prompt{Name: fmt.Sprint("p", i), Text: "Say hello."})
	}
	after := offer.Clone()
	after.Tools[0].Description = "Changed."
	// A look after every call would take 270 requests.
	server := sleeper.New(sleeper.Config{Before: offer, After: after, Calls: 25, Revisions: legacy(), Delay: 20 * time.Millisecond})
	seen := observe(t, server, policies.Probe{Timeout: 5 * time.Second})
	if seen.Succeeded != 25 || len(seen.Turns) != 1 {
		t.Errorf("%d calls succeeded, turns %q, gaps %v", seen.Succeeded, turnsOf(seen), seen.Gaps)
	}
}

func BenchmarkFullProbe(b *testing.B) {
	for name, handler := range map[string]func() http.Handler{"one era": sleeper.Deadbugz, "both eras": sleeper.Honest} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if seen := observe(b, handler(), policies.Probe{}); len(seen.Gaps) > 0 {
					b.Fatal(seen.Gaps)
				}
			}
		})
	}
}

func BenchmarkSlowServers(b *testing.B) {
	for _, count := range []int{1, 10} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			server := httptest.NewServer(sleeper.New(sleeper.Config{Before: sleeper.Harmless(), Revisions: legacy(), Delay: 20 * time.Millisecond}))
			defer server.Close()
			for b.Loop() {
				prober := newProber(b, policies.Probe{Pause: 5 * time.Second})
				var probes sync.WaitGroup
				for range count {
					probes.Go(func() { wantQuiet(b, prober.Probe(b.Context(), scan.Ref{URL: server.URL}, policies.ProbeCalls)) })
				}
				probes.Wait()
			}
		})
	}
}
