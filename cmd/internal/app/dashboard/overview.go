package dashboard

import (
	"context"
	"net/http"

	"golang.org/x/sync/errgroup"

	"mcplatch/cmd/internal/app/store"
)

const (
	latestAlerts = 3
	// queriesAtOnce leaves some of SQLite's readers to the App.
	queriesAtOnce = 3
)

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
	Alerts           []store.Alert
}

func (d *dashboard) overview(w http.ResponseWriter, r *http.Request) error {
	o := overview{Tiles: []tile{
		tileOf("Severe findings standing", "bad", findings, store.Selection{"severity": severe, "state": "standing"}),
		tileOf("Drift findings standing", "bad", drift, store.Selection{"state": "standing"}),
		tileOf("Open pull requests blocked", "bad", blocked, store.Selection{"state": "open"}),
		tileOf("Bursts in the last 7 days", "bad", bursts, store.Selection{"state": "recent"}),
		tileOf("Repositories failing", "bad", repositories, store.Selection{"verdict": "fail"}),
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
	group.Go(func() (err error) { o.Alerts, err = store.Alerts.Rows(ctx, d.Store, nil, 0, latestAlerts); return err })
	if err := group.Wait(); err != nil {
		return err
	}
	o.Caveats = doubts(o.Known)
	return d.render(w, http.StatusOK, "overview", page{"Overview", "/", o})
}
