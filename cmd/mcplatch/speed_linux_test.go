package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"mcplatch/internal/scratchgit"
)

// A contender is a command whose runs are timed.
type contender struct {
	args   []string
	env    []string // nil for this process's
	status int
	times  []time.Duration
}

func (c *contender) run(b *testing.B) *syscall.Rusage {
	cmd := exec.CommandContext(b.Context(), c.args[0], c.args[1:]...)
	cmd.Env = c.env
	start := time.Now()
	err := cmd.Run()
	c.times = append(c.times, time.Since(start))
	if cmd.ProcessState.ExitCode() != c.status {
		b.Fatalf("%q: %v, want status %d", c.args, err, c.status)
	}
	return cmd.ProcessState.SysUsage().(*syscall.Rusage)
}

func (c *contender) medianMillis() float64 {
	slices.Sort(c.times)
	return c.times[len(c.times)/2].Seconds() * 1000
}

// race runs a command and its baseline in turns, so that both meet the same noise.
func race(b *testing.B, ours, baseline contender) {
	var peakKiB int64
	for b.Loop() {
		peakKiB = max(peakKiB, ours.run(b).Maxrss)
		baseline.run(b)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.medianMillis(), "ms")
	b.ReportMetric(baseline.medianMillis(), "baseline-ms")
	b.ReportMetric(ours.medianMillis()/baseline.medianMillis(), "x-baseline")
	// A child's peak is never below its parent's at the fork, so this is an upper bound.
	b.ReportMetric(float64(peakKiB)/1024, "peak-MiB")
}

func buildProduct(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "mcplatch")
	build := exec.CommandContext(b.Context(), "go", "build", "-o", binary, ".")
	build.Env = append(build.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return binary
}

func BenchmarkStartUp(b *testing.B) {
	race(b, contender{args: []string{buildProduct(b), "version"}}, contender{args: []string{"git", "version"}})
}

// BenchmarkOneFileChange judges a change to one file, beside `git diff --name-only`.
func BenchmarkOneFileChange(b *testing.B) {
	binary := buildProduct(b)
	for _, size := range []int{1_100, 11_000} {
		repository := scratchgit.New(b.TempDir())
		files := map[string]string{".mcp.json": `{"mcpServers": {"wiki": {"url": "https://wiki.example/mcp"}}}`}
		for i := range size {
			files[fmt.Sprintf("src/area%d/part%d/file%d.go", i/400, i/10, i)] = fmt.Sprintf("package part\n\nconst n%d = 1\n", i)
		}
		repository.Commit(files)
		repository.Git("checkout", "-b", "source", "main")
		repository.Commit(map[string]string{"src/area0/part0/file0.go": "package part\n"})
		repository.Git("checkout", "-b", "server", "main")
		repository.Commit(map[string]string{".mcp.json": `{"mcpServers": {"notes": {"url": "https://notes.example/mcp"}}}`})
		repository.Git("gc")
		if err := repository.Err(); err != nil {
			b.Fatal(err)
		}
		for status, branch := range []string{"source", "server"} {
			b.Run(fmt.Sprintf("%d files/%s", size, branch), func(b *testing.B) {
				race(b,
					contender{args: []string{binary, "scan", repository.Dir, "--base", "main", "--head", branch, "--probe", "off"}, status: status},
					contender{args: []string{"git", "-C", repository.Dir, "diff", "--name-only", "main..." + branch}})
			})
		}
	}
}
