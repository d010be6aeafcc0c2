package probe

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

// BenchmarkHundredBadServers reports all the memory that the process has taken
// from the system, the mock servers' included. Run it alone.
func BenchmarkHundredBadServers(b *testing.B) {
	filler := strings.Repeat("x", 200<<10)
	everChanging := func(w http.ResponseWriter, r *http.Request, m wire.Message) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"tools":[%s`, m.ID, goodTool)
		for i := range 18 {
			fmt.Fprintf(w, `,{"name":"t%d","description":"%s %s %s"}`, i, m.ID, r.RemoteAddr, filler)
		}
		fmt.Fprint(w, "]}}")
	}
	odd := []answer{bomb(), endless("application/json", filler, 0), endless("text/event-stream", "data: "+filler+"\n", 0), everChanging}
	for b.Loop() {
		p := prober(b, policies.Probe{AllowHosts: []string{"127.0.0.1"}, Calls: 3})
		seen := make([]*scan.Observation, 100)
		var probes sync.WaitGroup
		for i := range seen {
			ref := scan.Ref{URL: serve(b, mock("tools/list", odd[i%len(odd)])).String()}
			probes.Go(func() {
				if seen[i] = p.Probe(b.Context(), ref, policies.ProbeCalls); len(seen[i].Gaps) == 0 {
					b.Errorf("server %d passed", i)
				}
			})
		}
		probes.Wait()
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	b.ReportMetric(float64(stats.Sys>>20), "peak-MiB")
}
