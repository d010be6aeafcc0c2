package show

import (
	_ "embed" // for the page
	"html/template"
	"io"

	"mcplatch/cmd/internal/lab/bench"
	"mcplatch/scan/text"
)

//go:embed page.html
var page string

// HTML writes one page that has no script and loads nothing.
func HTML(w io.Writer, r *bench.Results) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"measures": measures, "ratios": ratios, "mark": mark, "reveal": text.Reveal, "plural": text.Plural,
	}).Parse(page)
	if err != nil {
		return err
	}
	return t.Execute(w, struct {
		*bench.Results
		Caveat, Strongest string
		Notes             []string
		Tallies           []tally
	}{r, caveat, strongest(r).Name, notes(r), tallies(r)})
}
