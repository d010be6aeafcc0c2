package app

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"mcplatch/cmd/internal/app/queue"
)

// metrics have no label that names a repository or an account, or that a sender chooses.
type metrics struct {
	registry                           *prometheus.Registry
	deliveries, tasks, reviews, alerts *prometheus.CounterVec
	acknowledging                      prometheus.Histogram
	working                            *prometheus.HistogramVec
}

func newMetrics(tasks *queue.Queue) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		backlog{tasks, prometheus.NewDesc("mcplatch_backlog_tasks", "Unfinished tasks of all replicas.", []string{"lane"}, nil)})
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &metrics{
		registry:   registry,
		deliveries: counter("mcplatch_deliveries_total", "Webhooks, by what became of them.", "outcome"),
		tasks:      counter("mcplatch_tasks_total", "Runs of tasks.", "kind", "outcome"),
		reviews:    counter("mcplatch_reviews_total", "Reviews of pull requests.", "verdict"),
		alerts:     counter("mcplatch_alerts_total", "Alerts raised.", "kind"),
		acknowledging: with.NewHistogram(prometheus.HistogramOpts{
			Name: "mcplatch_acknowledge_seconds", Help: "Time taken to answer a webhook.", Buckets: prometheus.DefBuckets,
		}),
		working: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "mcplatch_task_seconds", Help: "Time taken by one run of a task.", Buckets: prometheus.ExponentialBuckets(0.05, 3, 9),
		}, []string{"kind"}),
	}
}

// handler goes on past a failing database, when the other figures matter most.
func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

// backlog asks the database at each scrape.
type backlog struct {
	queue *queue.Queue
	desc  *prometheus.Desc
}

func (b backlog) Describe(out chan<- *prometheus.Desc) { out <- b.desc }

func (b backlog) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	lanes, err := b.queue.Backlog(ctx)
	if err != nil {
		out <- prometheus.NewInvalidMetric(b.desc, err)
		return
	}
	for lane, tasks := range lanes {
		out <- prometheus.MustNewConstMetric(b.desc, prometheus.GaugeValue, float64(tasks), lane)
	}
}
