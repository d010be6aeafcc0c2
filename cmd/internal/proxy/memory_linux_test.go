package proxy

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// BenchmarkLargeResult reports the most memory that a proxy's process holds while
// it relays three results of 7 MB.
func BenchmarkLargeResult(b *testing.B) {
	for _, form := range []string{"prose", "injected", "rows", "blob"} {
		b.Run(form, func(b *testing.B) {
			for b.Loop() {
				cmd := exec.Command(os.Args[0], "as-proxy", "as-large")
				in, _ := cmd.StdinPipe()
				out, _ := cmd.StdoutPipe()
				if err := cmd.Start(); err != nil {
					b.Fatal(err)
				}
				c := &client{peer: newPeer(b, in, out)}
				for range 3 {
					want(b, "a large result", len(c.must("tools/call", callOf("echo", form))) > 6_900_000, true)
				}
				status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
				want(b, "its status", err, nil)
				_, peak, _ := strings.Cut(string(status), "VmHWM:")
				var kib float64
				_, err = fmt.Sscan(peak, &kib)
				want(b, "its peak", err, nil)
				b.ReportMetric(kib*1024/1e6, "peak-MB")
				in.Close()
				want(b, "exit", cmd.Wait(), nil)
			}
		})
	}
}
