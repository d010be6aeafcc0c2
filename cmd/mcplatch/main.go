// Command mcplatch checks the MCP servers that a repository wires in.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"mcplatch/cmd/internal/cli"
)

func main() {
	delayFirstCollection()
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// delayFirstCollection lets the heap reach 16 MB, not 4, before garbage is first
// collected. Most scans end below that, and so spend nothing on collecting. After
// the first collection the usual pace returns, which keeps large runs small.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(400)
	unreachable := new(*int)
	runtime.AddCleanup(unreachable, func(percent int) { debug.SetGCPercent(percent) }, usual)
}
