package dashboard

import (
	"context"
	"maps"

	"mcplatch/cmd/internal/app/store"
)

// A caveat says why an answer may be short of the truth. It reads as Link followed by Text.
type caveat struct{ Link, Text, Address string }

// caveats keeps an empty list, or one of a package's uses, from passing for an all-clear.
func (d *dashboard) caveats(ctx context.Context, request listRequest, empty bool) (caveats []caveat, err error) {
	name, version := request.Selection.PackageIn()
	if !request.List.Inventory {
		name, version = "", ""
	}
	if version != "" {
		floating := maps.Clone(request.Selection)
		delete(floating, "q")
		delete(floating, "version")
		floating["package"], floating["floating"] = name, "yes"
		n, err := request.List.Count(ctx, d.Store, floating)
		if err != nil {
			return nil, err
		} else if n > 0 {
			caveats = append(caveats, caveat{counted(n, "entry"), either(n == 1, "starts", "start") + " this package without an exact version, and may run this one.", request.List.address(floating)})
		}
	}
	if !empty && name == "" {
		return caveats, nil
	}
	known, err := d.Store.Knowledge(ctx)
	return append(caveats, doubts(known)...), err
}

// doubts lists what the App has not seen.
func doubts(known store.Knowledge) (caveats []caveat) {
	add := func(n int, one, many, rest, address string) {
		if n > 0 {
			caveats = append(caveats, caveat{counted(n, "repository"), either(n == 1, one, many) + " " + rest, address})
		}
	}
	if known.Repositories == 0 {
		return []caveat{{"No repository", "is covered yet, so no default branch has been checked.", repositories.Path}}
	}
	add(known.Waiting, "has", "have", "not been reviewed yet.", repositories.address(store.Selection{"verdict": "waiting"}))
	if known.Unchecked > known.Waiting {
		add(known.Unchecked, "is", "are", "not fully checked.", coverage.address(store.Selection{"checked": "no"}))
	}
	add(known.Overdue, "is", "are", "more than a day overdue for review.", coverage.address(store.Selection{"overdue": "yes"}))
	add(known.Outdated, "was", "were", "last reviewed by an earlier release, which recorded less. New reviews are queued.", repositories.Path)
	return caveats
}
