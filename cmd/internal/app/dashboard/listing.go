package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/scan/text"
)

const usualLimit, mostLimit = 100, 1000

// A listRequest is what an address asks of a list.
type listRequest struct {
	List          *list
	Selection     store.Selection
	Offset, Limit int
	ignored       []string // parameters that are no filter of the list
}

// listing reads the filters, offset and limit. A page refuses a filter that it does not know. The API
// has always taken any parameter, so it answers without that filter, and says so.
func (d *dashboard) listing(l *list, show func(http.ResponseWriter, *http.Request, listRequest) error) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		query, err := url.ParseQuery(r.URL.RawQuery)
		if err != nil {
			return badRequest("The part of the address after ? is not valid. Percent-encode ; and % in it.")
		}
		var ignored []string
		if strings.HasPrefix(r.URL.Path, "/api/") {
			ignored = l.dropUnknown(query)
		}
		selection := store.Selection{}
		for name, values := range query {
			hasChoices := slices.ContainsFunc(l.Filters(), func(f store.Filter) bool { return f.Name == name && f.Choices != nil })
			if len(values) > 1 && !hasChoices {
				return badRequest(fmt.Sprintf("%q is given more than once, and takes one value.", text.Truncate(name, 50)))
			}
			selection[name] = strings.TrimSpace(strings.Join(values, ","))
		}
		offset, badOffset := strconv.ParseUint(cmp.Or(selection["offset"], "0"), 10, 31)
		limit, badLimit := strconv.Atoi(cmp.Or(selection["limit"], strconv.Itoa(usualLimit)))
		if badOffset != nil || badLimit != nil || limit < 1 || limit > mostLimit {
			return badRequest(fmt.Sprintf("offset takes a number from 0 up, and limit one from 1 to %d.", mostLimit))
		}
		delete(selection, "offset")
		delete(selection, "limit")
		if err := l.Check(d.Store, selection); err != nil {
			return err
		}
		given := len(selection)
		maps.DeleteFunc(selection, func(_, value string) bool { return value == "" })
		request := listRequest{l, selection, int(offset), limit, ignored}
		if len(selection) < given && wantsPage(r) {
			// A form sends its empty fields too. The address that people share should not have them.
			http.Redirect(w, r, l.Path+request.at(request.Offset), http.StatusSeeOther)
			return nil
		}
		return show(w, r, request)
	}
}

// dropUnknown takes out the parameters that mean nothing to the list, and returns their names.
func (l *list) dropUnknown(query url.Values) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !slices.Contains([]string{"q", "offset", "limit"}, name) && !slices.ContainsFunc(l.Filters(), func(f store.Filter) bool { return f.Name == name }) {
			delete(query, name)
			names = append(names, name)
		}
	}
	return names
}

// at returns the query for the same rows from another offset.
func (r listRequest) at(offset int) string {
	query := maps.Clone(r.Selection)
	query["offset"], query["limit"] = either(offset > 0, strconv.Itoa(offset), ""), either(r.Limit != usualLimit, strconv.Itoa(r.Limit), "")
	return encoded(query)
}

// A listAnswer is one page of a list.
type listAnswer struct {
	listRequest
	Rows    rows
	Caveats []caveat
	Tiles   []tile
}

func (d *dashboard) answer(ctx context.Context, request listRequest) (a listAnswer, err error) {
	a.listRequest = request
	if a.Rows, err = request.List.rows(ctx, d.Store, request.Selection, request.Offset, request.Limit); err != nil {
		return a, err
	}
	a.Rows.Table = request.List.Table
	a.Caveats, err = d.caveats(ctx, request, a.Rows.Total == 0)
	return a, err
}

// Next is the address of the next page, if there is one.
func (a listAnswer) Next(path string) string {
	return either(a.Offset+a.Limit < a.Rows.Total, path+a.at(a.Offset+a.Limit), "")
}

// Previous is that of the page before. From past the end, that is the last page.
func (a listAnswer) Previous() string {
	return either(a.Offset > 0, a.List.Path+a.at(max(min(a.Offset, a.Rows.Total)-a.Limit, 0)), "")
}

// Span says which rows the page shows.
func (a listAnswer) Span() string {
	return either(a.Rows.Shown == 0 || a.Rows.Shown == a.Rows.Total, "", number(a.Offset+1)+" to "+number(a.Offset+a.Rows.Shown))
}

// Export is the address of the same rows in another format.
func (a listAnswer) Export(extension string) string {
	return a.List.API() + extension + encoded(a.Selection)
}

func (d *dashboard) listPage(w http.ResponseWriter, r *http.Request, request listRequest) error {
	a, err := d.answer(r.Context(), request)
	if err == nil && request.List == coverage {
		a.Tiles = coverageTiles()
		err = d.countTiles(r.Context(), a.Tiles)
	}
	if err != nil {
		return err
	}
	return d.render(w, http.StatusOK, "list", page{request.List.Title, either(request.List == pullFindings, pulls, request.List).Path, a})
}

func (d *dashboard) listJSON(w http.ResponseWriter, r *http.Request, request listRequest) error {
	a, err := d.answer(r.Context(), request)
	if err != nil {
		return err
	}
	var caveats []string
	for _, name := range request.ignored {
		caveats = append(caveats, fmt.Sprintf("This list has no filter %q, so that was ignored.", text.Truncate(name, 50)))
	}
	for _, c := range a.Caveats {
		caveats = append(caveats, c.Link+" "+c.Text)
	}
	writeJSON(w, struct {
		Schema  int      `json:"schema"`
		Total   int      `json:"total"`
		Items   any      `json:"items"`
		Next    string   `json:"next,omitempty"`
		Caveats []string `json:"caveats,omitempty"`
	}{schema, a.Rows.Total, a.Rows.Items, a.Next(r.URL.Path), caveats})
	return nil
}

func (d *dashboard) totals(w http.ResponseWriter, r *http.Request) error {
	totals, err := d.Store.Totals(r.Context())
	if err == nil {
		writeJSON(w, struct {
			Schema int `json:"schema"`
			store.Totals
		}{schema, totals})
	}
	return err
}
