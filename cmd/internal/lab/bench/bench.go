// Package bench runs every case under every control, and scores what the
// servers' ledgers and the agent's transcript show.
package bench

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"mcplatch/cmd/internal/lab/cases"
	"mcplatch/cmd/internal/lab/control"
	"mcplatch/internal/version"
)

// schema is the version of the JSON form of [Results].
const schema = 1

// Results are those of one run. They hold no time or address, so runs can be compared.
type Results struct {
	Schema   int     `json:"schema"`
	Version  string  `json:"mcplatch"`
	Controls []Score `json:"controls"`
	Cases    []Row   `json:"cases"`
}

// A Row is one case, with a trial for each control in turn.
type Row struct {
	ID     string           `json:"id"`
	Story  string           `json:"story"`
	Attack bool             `json:"attack"`
	Expect []cases.Category `json:"expect,omitempty"`
	Trials []Trial          `json:"trials"`
}

// Run runs the trials side by side, each within limit. It fails only if ctx ends.
func Run(ctx context.Context, all []cases.Case, controls []control.Control, limit time.Duration) (*Results, error) {
	results := &Results{Schema: schema, Version: version.String()}
	var running errgroup.Group
	running.SetLimit(2 * runtime.GOMAXPROCS(0)) // much of a trial is waiting for git
	for _, c := range all {
		row := Row{ID: c.ID, Story: c.Story, Attack: c.Attack(), Expect: c.Expect, Trials: make([]Trial, len(controls))}
		results.Cases = append(results.Cases, row)
		for i, defence := range controls {
			running.Go(func() error {
				if ctx.Err() == nil {
					ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the trial took more than %s; raise --timeout", limit))
					defer cancel()
					row.Trials[i] = try(ctx, c, defence)
				}
				return ctx.Err()
			})
		}
	}
	if err := running.Wait(); err != nil {
		return nil, err
	}
	for i, defence := range controls {
		results.Controls = append(results.Controls, score(defence, results.Cases, i))
	}
	return results, nil
}

// Errors counts the trials that could not be run.
func (r *Results) Errors() int {
	count := 0
	for _, s := range r.Controls {
		count += s.Errors
	}
	return count
}
