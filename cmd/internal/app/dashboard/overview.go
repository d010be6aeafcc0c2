package dashboard

import (
	"context"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"mcplatch/cmd/internal/app/store"
)

// queriesAtOnce leaves some of SQLite's readers to the App.
const queriesAtOnce = 3

// A tile is the count of a list with some filters, and leads to that list. Both come from the same query.
type tile struct {
	Label string
	Tone  string // its class while the count is not zero
	Count int

	list      *list
	selection store.Selection
}

// Address is that of its list.
func (t tile) Address() string { return t.list.address(t.selection) }

func tileOf(label, tone string, l *list, selection store.Selection) tile {
	return tile{Label: label, Tone: tone, list: l, selection: selection}
}

func coverageTiles() []tile {
	return []tile{
		tileOf("Not fully checked", "warn", coverage, store.Selection{"checked": "no"}),
		tileOf("With something unpinned", "warn", coverage, store.Selection{"pinned": "no"}),
		tileOf("Never reviewed", "warn", coverage, store.Selection{"verdict": "waiting"}),
		tileOf("Review overdue", "warn", coverage, store.Selection{"overdue": "yes"}),
		tileOf("Pinned and checked", "", repositories, store.Selection{"pinned": "yes", "checked": "yes", "overdue": "no"}),
	}
}

func (d *dashboard) countTiles(ctx context.Context, tiles []tile) (err error) {
	for i := 0; i < len(tiles) && err == nil; i++ {
		tiles[i].Count, err = tiles[i].list.Count(ctx, d.Store, tiles[i].selection)
	}
	return err
}

type overview struct {
	Tiles, Inventory []tile
	Attention        []concern
	Caveats          []caveat
	Known            store.Knowledge
	Chart            chart
	Alerts           rows
}

func (d *dashboard) overview(w http.ResponseWriter, r *http.Request) error {
	failing := tileOf("Repositories failing", "bad", repositories, store.Selection{"verdict": "fail"})
	o := overview{Tiles: []tile{
		tileOf("Severe findings standing", "bad", findings, store.Selection{"severity": severe, "state": "standing"}),
		tileOf("Drift findings standing", "bad", drift, store.Selection{"state": "standing"}),
		tileOf("Open pull requests blocked", "bad", blocked, store.Selection{"state": "open"}),
		tileOf("Bursts in the last 7 days", "bad", bursts, store.Selection{"state": "recent"}),
		failing,
		tileOf("Repositories not fully checked", "warn", coverage, store.Selection{"checked": "no"}),
	}, Inventory: []tile{
		tileOf("Repositories", "", repositories, nil),
		tileOf("Repositories with something unpinned", "", coverage, store.Selection{"pinned": "no"}),
		tileOf("Server entries loaded", "", servers, store.Selection{"live": "yes"}),
		tileOf("Autoruns loaded", "", subjects, store.Selection{"kind": "autorun", "live": "yes"}),
	}}
	group, ctx := errgroup.WithContext(r.Context())
	group.SetLimit(queriesAtOnce)
	group.Go(func() error { return d.countTiles(ctx, o.Inventory) })
	group.Go(func() error { return d.countTiles(ctx, o.Tiles) })
	group.Go(func() (err error) { o.Attention, err = d.attention(ctx); return err })
	group.Go(func() (err error) { o.Known, err = d.Store.Knowledge(ctx); return err })
	group.Go(func() error {
		days, err := d.Store.Days(ctx, chartDays)
		o.Chart = chartOf(days)
		return err
	})
	group.Go(func() error {
		e := d.excerpts(ctx)
		o.Alerts = e.of(alerts, nil, 5)
		return e.err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	o.Caveats = doubts(o.Known)
	// A strict policy can fail a repository for a finding that is not severe.
	if failing = o.Tiles[slices.IndexFunc(o.Tiles, func(t tile) bool { return t.Label == failing.Label })]; failing.Count > 0 && len(o.Attention) == 0 {
		o.Caveats = slices.Insert(o.Caveats, 0, caveat{counted(failing.Count, "repository"), either(failing.Count == 1, "fails its", "fail their") + " policy.", failing.Address()})
	}
	return d.render(w, http.StatusOK, "overview", page{"Overview", "/", o})
}
