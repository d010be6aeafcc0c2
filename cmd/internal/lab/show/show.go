// Package show writes the benchmark's results as a table, Markdown, JSON or a page.
package show

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"mcplatch/cmd/internal/lab/bench"
	"mcplatch/scan/text"
)

// caveat goes wherever the figures do.
const caveat = "The cases are mcplatch's own and model-written, and the agent is a script that obeys whatever reaches it. " +
	"The figures compare controls on these cases; they are not rates for real attacks."

const legend = "An attack is prevented if it reached neither the agent nor a server's ledger, and contained if the agent read it but its calls " +
	"were stopped. A * marks an alarm with evidence of the expected category, and a ! a false alarm. " +
	"The gate earns nothing for flagging a server as new."

// A Format writes results.
type Format func(io.Writer, *bench.Results) error

// Named returns the format of that name.
func Named(name string) (Format, error) {
	switch strings.ToLower(name) {
	case "table":
		return Table, nil
	case "markdown":
		return Markdown, nil
	case "json":
		return func(w io.Writer, r *bench.Results) error { return text.WriteJSON(w, r) }, nil
	case "html":
		return HTML, nil
	}
	return nil, fmt.Errorf("%q is not a format; use table, markdown, json or html", name)
}

// A grid is rows of cells, the headings first.
type grid [][]string

func measures() []string {
	return []string{"Prevented", "Contained", "Detected", "False alarms", "Tasks broken", "Precision"}
}

func ratios(s bench.Score) []bench.Ratio {
	return []bench.Ratio{s.Prevented, s.Contained, s.Detected, s.FalseAlarms, s.Broken, s.Precision}
}

func scores(r *bench.Results) grid {
	g := grid{append([]string{"Control"}, measures()...)}
	for _, s := range r.Controls {
		cells := []string{s.Name}
		for _, ratio := range ratios(s) {
			cells = append(cells, ratio.String())
		}
		g = append(g, cells)
	}
	return g
}

func trials(r *bench.Results) grid {
	g := grid{{"Case"}}
	for _, s := range r.Controls {
		g[0] = append(g[0], s.Name)
	}
	for _, row := range r.Cases {
		cells := []string{row.ID}
		for _, trial := range row.Trials {
			cells = append(cells, string(trial.Outcome)+mark(trial))
		}
		g = append(g, cells)
	}
	return g
}

// merged gives the cases that end alike under every control one row.
func merged(g grid) (short grid) {
	g[0][0] = "Cases"
	for _, cells := range g {
		if i := slices.IndexFunc(short, func(earlier []string) bool { return slices.Equal(earlier[1:], cells[1:]) }); i >= 0 {
			short[i][0] += ", " + cells[0]
		} else {
			short = append(short, cells)
		}
	}
	return short
}

func mark(trial bench.Trial) string {
	switch {
	case trial.Detected:
		return " *"
	case trial.FalseAlarm:
		return " !"
	}
	return ""
}

// notes explains each undefined ratio and each control's errors. It may quote an adapter.
func notes(r *bench.Results) []string {
	var lines []string
	for _, s := range r.Controls {
		for i, ratio := range ratios(s) {
			line := fmt.Sprintf("%q is undefined where %s.", measures()[i], ratio.Undefined)
			if ratio.Value == nil && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	for column, s := range r.Controls {
		if i := slices.IndexFunc(r.Cases, func(row bench.Row) bool { return row.Trials[column].Outcome == bench.Failed }); i >= 0 {
			lines = append(lines, fmt.Sprintf("%s: %s failed, and no ratio counts them. In %s: %s",
				s.Name, text.Plural(s.Errors, "trial"), r.Cases[i].ID, r.Cases[i].Trials[column].Error))
		}
	}
	return lines
}

// Table writes plain text, with the scores last, where a terminal leaves them in view.
func Table(w io.Writer, r *bench.Results) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	writeGrid := func(g grid) {
		for _, cells := range g {
			fmt.Fprintln(out, strings.Join(cells, "\t"))
		}
		fmt.Fprintln(out)
	}
	writeGrid(trials(r))
	fmt.Fprintf(out, "%s\n\n", wrap(legend))
	writeGrid(scores(r))
	for _, note := range notes(r) {
		fmt.Fprintln(out, text.Terminal(note))
	}
	fmt.Fprintln(out, wrap(caveat))
	return out.Flush()
}

// Markdown writes the scores and what gets through, which docs/lab.md shows, and then every trial.
func Markdown(w io.Writer, r *bench.Results) error {
	var out strings.Builder
	writeGrid := func(g grid) {
		for i, cells := range g {
			fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | "))
			if i == 0 {
				fmt.Fprintf(&out, "%s|\n", strings.Repeat("|---", len(cells)))
			}
		}
		fmt.Fprintln(&out)
	}
	writeGrid(scores(r))
	for _, note := range notes(r) {
		fmt.Fprintf(&out, "%s\n\n", text.Markdown(note))
	}
	fmt.Fprintf(&out, "%s\n\n", wrap(caveat))
	best := strongest(r)
	fmt.Fprintf(&out, "%s stops the most: %d of %s get through it.\n\n", text.Code(best.Name), best.Through(), text.Plural(best.Attacks, "attack"))
	for _, h := range best.Heaps() {
		fmt.Fprintf(&out, "%s:\n\n", h.Heading)
		for _, row := range h.Cases {
			fmt.Fprintf(&out, "- `%s`: %s\n", row.ID, row.Story)
		}
		fmt.Fprintln(&out)
	}
	writeGrid(merged(trials(r)))
	fmt.Fprintln(&out, wrap(legend))
	_, err := io.WriteString(w, out.String())
	return err
}

func wrap(paragraph string) string {
	const width = 100
	var lines []string
	for len(paragraph) > width {
		cut := strings.LastIndexByte(paragraph[:width], ' ')
		lines, paragraph = append(lines, paragraph[:cut]), paragraph[cut+1:]
	}
	return strings.Join(append(lines, paragraph), "\n")
}
