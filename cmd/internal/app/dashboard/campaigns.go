package dashboard

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"mcplatch/cmd/internal/app/store"
)

const (
	mostSteps = 500
	// quietTime without a pull request ends one run of a timeline.
	quietTime = 24 * time.Hour
)

// A run is a part of a timeline without a long pause.
type run struct {
	Span  string
	Steps []step
}

type step struct {
	store.BurstStep
	After string // the time since the step before
}

// runsOf returns the latest run first, and each from its start.
func runsOf(steps []store.BurstStep) (runs []run) {
	for i, s := range steps {
		next := step{BurstStep: s}
		if i == 0 || s.Created.Sub(steps[i-1].Created) > quietTime {
			runs = append(runs, run{})
		} else {
			next.After = lasting(s.Created.Sub(steps[i-1].Created))
		}
		r := &runs[len(runs)-1]
		r.Steps = append(r.Steps, next)
		r.Span = lasting(s.Created.Sub(r.Steps[0].Created))
	}
	slices.Reverse(runs)
	return runs
}

func (d *dashboard) burst(w http.ResponseWriter, r *http.Request) error {
	var v struct {
		store.BurstAccount
		Runs    []run
		Cut     bool
		Alerted []store.Alert
	}
	e := d.excerpts(r.Context())
	if v.BurstAccount = one(e, store.BurstAccounts, store.Selection{"account": r.PathValue("account")}); v.Pulls == 0 {
		return e.unknown("burst")
	}
	v.Cut = v.Pulls > mostSteps
	v.Runs = runsOf(read(e, func(ctx context.Context) ([]store.BurstStep, error) { return d.Store.Steps(ctx, v.AuthorID, mostSteps) }))
	v.Alerted = first(e, store.Alerts, store.Selection{"kind": "burst", "about": v.Author}, excerptRows)
	return e.show(w, "burst", page{"Burst by " + v.Author, bursts.Path, v})
}

// A detail is a line of an alert, around the name of a repository or pull request if it has one.
type detail struct {
	Before string
	Name   link
	After  string
}

var namesPlace = regexp.MustCompile(`(?s)^(MERGED: )?(([\w.-]+/[\w.~-]+)(?:#(\d+))?)([:, ].*)$`)

func detailOf(line string) detail {
	parts := namesPlace.FindStringSubmatch(line)
	if parts == nil {
		return detail{Before: line}
	}
	number, _ := strconv.Atoi(parts[4]) // zero without one
	return detail{parts[1], link{either(number == 0, repositoryPage(parts[3]), pullPage(parts[3], number)), parts[2]}, parts[5]}
}

func (d *dashboard) alert(w http.ResponseWriter, r *http.Request) error {
	var v struct {
		store.Alert
		Places store.Page[store.AlertPlace]
		Lines  []detail
		Burst  store.BurstAccount
	}
	e, id := d.excerpts(r.Context()), r.PathValue("id")
	if v.Alert = one(e, store.Alerts, store.Selection{"id": id}); v.ID == "" {
		return e.unknown("alert")
	}
	v.Places = read(e, func(ctx context.Context) (store.Page[store.AlertPlace], error) {
		return store.Places.Page(ctx, d.Store, store.Selection{"alert": id}, 0, 5*excerptRows)
	})
	for _, line := range v.Details {
		v.Lines = append(v.Lines, detailOf(line))
	}
	if v.Kind == "burst" {
		v.Burst = one(e, store.BurstAccounts, store.Selection{"author": v.Subject})
	}
	return e.show(w, "alert", page{"Alert: " + v.Kind, alerts.Path, v})
}
