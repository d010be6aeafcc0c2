package dashboard

import (
	"time"

	"mcplatch/cmd/internal/app/store"
)

const (
	chartDays = 30
	// These are in the units of the drawing's view box, which overview.html gives.
	barStep, barRoom, shortestBar = 10, 48, 3
)

// A chart has one row of bars for each series, as their sizes can be far apart.
type chart struct {
	Series []series
	Days   []chartDay // the same figures as text, the latest first
	From   string
}

type series struct {
	Label, Class, Address string
	Total, Peak           int
	Bars                  []bar
}

type bar struct {
	X, Y, Height, Count int
	Day                 string
}

type chartDay struct {
	Day    string
	Counts []link
}

func chartOf(days []store.Day) (c chart) {
	if len(days) == 0 {
		return c
	}
	c.From, c.Days = days[0].Date.Format(time.DateOnly), make([]chartDay, len(days))
	add := func(label, class string, count func(store.Day) int, address func(since, until string) string) {
		s := series{Label: label, Class: class, Address: address(c.From, "")}
		for _, day := range days {
			s.Total, s.Peak = s.Total+count(day), max(s.Peak, count(day))
		}
		for i, day := range days {
			n, date, height := count(day), day.Date.Format(time.DateOnly), 1
			if n > 0 {
				height = max(n*barRoom/s.Peak, shortestBar)
			}
			s.Bars = append(s.Bars, bar{i * barStep, barRoom - height, height, n, date})
			row := &c.Days[len(days)-1-i]
			row.Day, row.Counts = date, append(row.Counts, link{either(n > 0, address(date, date), ""), number(n)})
		}
		c.Series = append(c.Series, s)
	}
	add("New severe findings", "found", func(d store.Day) int { return d.Findings }, func(since, until string) string {
		return findings.address(store.Selection{"severity": severe, "since": since, "until": until})
	})
	add("New blocked pull requests", "held", func(d store.Day) int { return d.Blocked }, func(since, until string) string {
		return blocked.address(store.Selection{"since": since, "until": until})
	})
	return c
}
