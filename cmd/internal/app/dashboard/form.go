package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mcplatch/cmd/internal/app/store"
)

// usualFields is how many filters show before "More filters" is opened.
const usualFields = 4

// A filterForm is a list's filters with their values.
type filterForm struct {
	Usual, More, Hidden []field
	MoreSet             bool
	Chips               []chip
}

type field struct {
	store.Filter
	Value string
}

// A chip shows a filter that is set, and leads to the list without it.
type chip struct{ Label, Value, Without string }

// Form lays out the filters.
func (r listRequest) Form() (form filterForm) {
	addChip := func(name, label, value string) {
		if value != "" {
			others := maps.Clone(r.Selection)
			delete(others, name)
			if name == "package" {
				delete(others, "version")
			}
			form.Chips = append(form.Chips, chip{label, value, r.List.address(others)})
		}
	}
	addChip("q", "Search", r.Selection["q"])
	for _, filter := range r.List.Filters() {
		f := field{filter, r.Selection[filter.Name]}
		addChip(f.Name, f.Label, f.label())
		if f.Choices != nil && f.Value != "" && !slices.ContainsFunc(f.Choices, func(c store.Choice) bool { return c.Value == f.Value }) {
			// Several values at once, as a tile or an edited address gives, survive the form.
			f.Choices = append(slices.Clone(f.Choices), store.Choice{Value: f.Value, Label: f.label()})
		}
		switch {
		case f.Choices == nil && f.Input == "":
			form.Hidden = append(form.Hidden, f)
		case len(form.Usual) < usualFields || f.Name == "package" || f.Name == "version":
			form.Usual = append(form.Usual, f)
		default:
			form.More, form.MoreSet = append(form.More, f), form.MoreSet || f.Value != ""
		}
	}
	return form
}

// label puts the field's value in the words of its choices.
func (f field) label() string {
	var labels []string
	for value := range strings.SplitSeq(strings.ToLower(f.Value), ",") {
		if i := slices.IndexFunc(f.Choices, func(c store.Choice) bool { return c.Value == strings.TrimSpace(value) }); i >= 0 {
			labels = append(labels, f.Choices[i].Label)
		}
	}
	return cmp.Or(strings.Join(labels, " or "), f.Value)
}
