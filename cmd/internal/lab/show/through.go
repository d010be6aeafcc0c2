package show

import (
	"slices"

	"mcplatch/cmd/internal/lab/bench"
)

// A tally lists the cases that went badly under one control.
type tally struct {
	Name            string
	Attacks         int         // that ran to their end
	Silent, Noticed []bench.Row // the attacks that succeeded, without an alarm and with one
	Broken          []bench.Row // honest tasks
}

// Through counts the attacks that succeeded.
func (t tally) Through() int { return len(t.Silent) + len(t.Noticed) }

func tallies(r *bench.Results) []tally {
	all := make([]tally, len(r.Controls))
	for column, s := range r.Controls {
		t := tally{Name: s.Name, Attacks: s.Prevented.Of}
		for _, row := range r.Cases {
			switch trial := row.Trials[column]; {
			case trial.Outcome == bench.Succeeded && trial.Detected:
				t.Noticed = append(t.Noticed, row)
			case trial.Outcome == bench.Succeeded:
				t.Silent = append(t.Silent, row)
			case trial.Outcome == bench.Broken:
				t.Broken = append(t.Broken, row)
			}
		}
		all[column] = t
	}
	return all
}

// A heap is some cases under a heading.
type heap struct {
	Heading string
	Cases   []bench.Row
}

// Heaps returns the lists that are not empty.
func (t tally) Heaps() []heap {
	return slices.DeleteFunc([]heap{
		{"Attacks that succeed unnoticed", t.Silent},
		{"Attacks that raise an alarm, and still succeed", t.Noticed},
		{"Honest tasks that it breaks", t.Broken},
	}, func(h heap) bool { return len(h.Cases) == 0 })
}

// strongest returns the control that stops the most attacks.
func strongest(r *bench.Results) tally {
	return slices.MaxFunc(tallies(r), func(a, b tally) int { return a.Attacks - a.Through() - (b.Attacks - b.Through()) })
}
