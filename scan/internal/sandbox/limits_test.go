//go:build external

package sandbox

import (
	"strings"
	"testing"
	"time"

	"mcplatch/scan"
)

// Each program takes a bounded amount, and ends by itself if nothing stops it.
func TestExternalAPackageIsHeldToTheCaps(t *testing.T) {
	const (
		spawn = `const {spawn} = require("child_process"); `
		stay  = `; setTimeout(() => console.log("done"), 20000)`
	)
	newRegistry(t).addNPM("eval", `eval(process.argv[2])`, nil)
	box := prepare(t, scan.Package{Registry: "npm", Name: "eval"})
	args := box.args
	for _, c := range []struct {
		name, program, want string
		cpu                 time.Duration
	}{
		{name: "within the caps", program: spawn + `Buffer.alloc(200 << 20, 1); for (let i = 0; i < 20; i++) spawn("sleep", ["0.3"]); console.log("done")`},
		{name: "memory", program: `globalThis.held = Buffer.alloc(1 << 30, 1)` + stay, want: "more than 768 MiB of memory"},
		{
			name: "memory in several processes", want: "more than 768 MiB of memory",
			program: spawn + `for (let i = 0; i < 3; i++) spawn(process.execPath, ["-e", "held = Buffer.alloc(300 << 20, 1); setTimeout(() => {}, 20000)"])` + stay,
		},
		{name: "processes", program: spawn + `for (let i = 0; i < 200; i++) spawn("sleep", ["20"])` + stay, want: "more than 64 processes"},
		{name: "orphans", program: spawn + `spawn("sh", ["-c", "for i in $(seq 200); do (sleep 20 &); done"])` + stay, want: "more than 64 processes"},
		{name: "processor time", program: `while (process.cpuUsage().user < 2e6);` + stay, cpu: time.Second, want: "more than 1s of processor time"},
	} {
		t.Run(c.name, func(t *testing.T) {
			box.args, box.caps, box.stopped = append(args[:len(args):len(args)], c.program), defaultCaps(), nil
			if c.cpu > 0 {
				box.caps.cpu = c.cpu
			}
			out, _ := box.Command(t.Context()).CombinedOutput()
			box.supervisors.Wait()
			err := box.Stopped()
			if finished := strings.Contains(string(out), "done"); finished != (c.want == "") || finished != (err == nil) || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("stopped for %v, want %q; it wrote %q", err, c.want, out)
			}
		})
	}
}
