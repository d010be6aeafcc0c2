//go:build external && unix

package app_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"mcplatch/cmd/internal/app/pgtest"
	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/forge/githubtest"
)

var deliveries = flag.Int("deliveries", 200, "how many deliveries the kill test sends")

func TestExternalCampaignOnTwoReplicas(t *testing.T) {
	w := newWorld(t)
	w.config.Database = pgtest.Start(t).URL
	w.User(githubtest.Account{Login: "new-account", Hidden: true}) // so only the database can show the burst
	testCampaign(w, w.serve(sleeper.Deadbugz()), 2)
}

func TestExternalKills(t *testing.T) {
	t.Parallel()
	binary := build(t)
	t.Run("SQLite", func(t *testing.T) {
		w := newWorld(t)
		testKills(w, func() {}, w.spawn(binary))
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		w := newWorld(t)
		cluster := pgtest.Start(t)
		w.config.Database = cluster.URL
		testKills(w, cluster.Crash, w.spawn(binary), w.spawn(binary))
	})
}

// testKills gives each delivery a pull request of its own and never repeats an
// acknowledged one, so a delivery that is lost leaves a check missing.
func testKills(w *world, crashDatabase func(), replicas ...*process) {
	w.Inject(githubtest.Fault{Path: "/app/hook/", Status: http.StatusNotFound}) // catching up would hide a loss
	var repos []*githubtest.Repo
	for i := range 50 {
		repos = append(repos, w.repo(fmt.Sprintf("owner%d/project", i), nil))
	}
	addsServer := func(i int) bool { return i%4 == 0 }
	pulls, unsent := make([]target, *deliveries), make(chan *githubtest.Delivery, *deliveries)
	for i := range pulls {
		change := files{"main.go": fmt.Sprintf("package main // %d\n", i)}
		if addsServer(i) {
			change = files{".mcp.json": config(fmt.Sprintf("https://notes%d.example/mcp", i))}
		}
		pulls[i] = propose(repos[i%len(repos)], fmt.Sprint("author", i), change)
		unsent <- w.app.Delivery("pull_request", pulls[i].Event("pull_request", "opened"))
	}
	close(unsent)

	ctx, calm := context.WithCancel(w.t.Context())
	var background sync.WaitGroup
	defer background.Wait()
	defer calm()
	background.Go(func() { w.misbehave(ctx) })
	var acknowledged atomic.Int64
	for range 4 {
		background.Go(func() {
			for delivery := range unsent {
				w.insist(ctx, delivery)
				acknowledged.Add(1)
			}
		})
	}
	random, kills, crashes := rand.New(rand.NewPCG(1, 2)), 0, 0
	for ; acknowledged.Load() < int64(len(pulls)) || kills < 5; kills++ {
		time.Sleep(time.Duration(200+random.IntN(800)) * time.Millisecond)
		if kills%8 == 2 {
			crashDatabase()
			crashes++
		}
		victim := replicas[random.IntN(len(replicas))]
		victim.mustLive()
		victim.kill()
		victim.launch()
	}
	calm()
	w.settle()

	for i, pull := range pulls {
		conclusion, comments := "success", 0
		if addsServer(i) {
			conclusion, comments = "failure", 1
		}
		got := fmt.Sprint(pull.shown().Conclusion, len(pull.shown().Output.Annotations), len(pull.Comments()), len(pull.ReviewComments()), len(pull.Labels()))
		equal(w.t, fmt.Sprint("conclusion, annotations, comments, review comments and labels of ", i), got, fmt.Sprint(conclusion, comments, comments, comments, comments))
	}
	statuses := map[int]int{}
	for _, r := range w.Requests() {
		statuses[r.Status]++
	}
	w.t.Logf("%d deliveries, %d kills, %d turns to crash the database; GitHub's answers: %v", len(pulls), kills, crashes, statuses)
	equal(w.t, "GitHub failed", statuses[http.StatusBadGateway] > 0 && statuses[http.StatusTooManyRequests] > 0, true)

	w.must(replicas[0].cmd.Process.Signal(syscall.SIGTERM))
	<-replicas[0].ended
	equal(w.t, "the exit status after SIGTERM", replicas[0].cmd.ProcessState.ExitCode(), 0)
}

// insist sends a delivery until a replica acknowledges it.
func (w *world) insist(ctx context.Context, delivery *githubtest.Delivery) {
	for ctx.Err() == nil {
		time.Sleep(50 * time.Millisecond)
		if resp, err := http.DefaultClient.Do(delivery.Request(w.replicas[rand.N(len(w.replicas))] + "/webhook")); err == nil {
			if resp.Body.Close(); resp.StatusCode < http.StatusMultipleChoices {
				return
			}
		}
	}
}

// misbehave has GitHub fail now and then, some of the time after doing the work.
func (w *world) misbehave(ctx context.Context) {
	faults := []githubtest.Fault{
		{Status: http.StatusInternalServerError},
		{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"1"}}},
		{Status: http.StatusBadGateway, Method: http.MethodPost, Applied: true},
		{Status: http.StatusServiceUnavailable},
		{Status: http.StatusBadGateway, Method: http.MethodPost, Path: "/comments", Applied: true},
	}
	for i := 0; ctx.Err() == nil; i++ {
		fault := faults[i%len(faults)]
		fault.Times = 1
		w.Inject(fault)
		time.Sleep(50 * time.Millisecond)
	}
}
