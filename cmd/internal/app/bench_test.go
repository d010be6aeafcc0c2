//go:build linux

package app_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"mcplatch/cmd/internal/app/pgtest"
	"mcplatch/forge/githubtest"
)

func onEachDatabase(b *testing.B, run func(*testing.B, *process)) {
	binary := build(b)
	for _, database := range []string{"SQLite", "PostgreSQL"} {
		b.Run(database, func(b *testing.B) {
			w := newWorld(b)
			if database == "PostgreSQL" {
				w.config.Database = pgtest.Start(b).URL
			}
			w.Inject(githubtest.Fault{Path: "/app/hook/", Status: http.StatusNotFound}) // or it would fetch them before they are sent
			p := w.spawn(binary)
			w.until("the App has looked around", func() bool { return len(w.Requests()) >= 2 })
			run(b, p)
		})
	}
}

// openedEvents makes pull requests in 100 installations, of which one in fifty adds a server.
func (w *world) openedEvents(n int) []*githubtest.Delivery {
	var repos []*githubtest.Repo
	for i := range 500 {
		repos = append(repos, w.repo(fmt.Sprintf("owner%d/project%d", i%100, i), nil))
	}
	events := make([]*githubtest.Delivery, n)
	for i := range events {
		change := files{"main.go": fmt.Sprintf("package main // %d\n", i)}
		if i%50 == 0 {
			change = files{".mcp.json": config(fmt.Sprintf("https://notes%d.example/mcp", i))}
		}
		pull := propose(repos[i%len(repos)], fmt.Sprint("author", i%997), change)
		events[i] = w.app.Delivery("pull_request", pull.Event("pull_request", "opened"))
	}
	return events
}

// BenchmarkDeliveries sends 500 deliveries a second while the App reviews them.
// The pace does not wait for answers, and a time counts from when its delivery
// was due. Run it with -benchtime 10000x.
func BenchmarkDeliveries(b *testing.B) {
	const apart = time.Second / 500
	onEachDatabase(b, func(b *testing.B, p *process) {
		var requests []*http.Request
		for _, event := range p.openedEvents(b.N) {
			requests = append(requests, event.Request(p.address+"/webhook"))
		}
		client := http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 500}}
		defer client.CloseIdleConnections()
		times := make([]time.Duration, b.N)
		var sending sync.WaitGroup
		var acknowledged atomic.Int64
		flushes := p.timeFlushes()
		b.ResetTimer()
		began := time.Now()
		for i, request := range requests {
			due := began.Add(time.Duration(i) * apart)
			time.Sleep(time.Until(due))
			sending.Go(func() {
				resp, err := client.Do(request)
				if times[i] = time.Since(due); err != nil {
					return
				}
				if resp.StatusCode == http.StatusAccepted {
					acknowledged.Add(1)
				}
				_, _ = io.Copy(io.Discard, resp.Body)
				resp.Body.Close()
			})
		}
		sending.Wait()
		b.StopTimer()
		b.ReportMetric(flushes().Seconds()*1000, "slowest-flush-ms")
		if n := acknowledged.Load(); n != int64(b.N) {
			b.Fatalf("%d of %d deliveries were acknowledged", n, b.N)
		}
		b.ReportMetric(float64(b.N)/time.Since(began).Seconds(), "deliveries/s")
		p.settle()
		b.ReportMetric(float64(b.N)/time.Since(began).Seconds(), "reviews/s")
		slices.Sort(times)
		b.ReportMetric(times[b.N/2].Seconds()*1000, "p50-ms")
		b.ReportMetric(times[b.N*99/100].Seconds()*1000, "p99-ms")
		b.ReportMetric(p.peakMegabytes(), "peak-MB")
		b.ReportMetric(float64(len(p.Requests()))/float64(b.N), "API-requests/op")
		b.ReportMetric(float64(requests[0].ContentLength), "body-bytes")
		p.kill()
		b.ReportMetric((p.cmd.ProcessState.UserTime()+p.cmd.ProcessState.SystemTime()).Seconds()*1000/float64(b.N), "CPU-ms/op")
	})
}

// timeFlushes writes a page to disk 50 times a second, until it is asked for the longest that took.
// Every delivery waits for a flush, so in a run of ten seconds one stall can set the 99th percentile.
func (w *world) timeFlushes() func() time.Duration {
	file, err := os.Create(filepath.Join(w.t.TempDir(), "page"))
	w.must(err)
	var longest time.Duration
	var stopped atomic.Bool
	var flushing errgroup.Group
	flushing.Go(func() (err error) {
		for page := make([]byte, 4096); err == nil && !stopped.Load(); time.Sleep(time.Second / 50) {
			began := time.Now()
			_, err = file.WriteAt(page, 0)
			err = errors.Join(err, file.Sync())
			longest = max(longest, time.Since(began))
		}
		return errors.Join(err, file.Close())
	})
	return func() time.Duration {
		stopped.Store(true)
		w.must(flushing.Wait())
		return longest
	}
}

func (p *process) peakMegabytes() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	p.must(err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(rest, &kibibytes)
	p.must(err)
	return kibibytes * 1024 / 1e6
}
