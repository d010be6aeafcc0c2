package gitea

import (
	"errors"
	"slices"
	"strconv"

	sdk "code.gitea.io/sdk/gitea"
)

const (
	// pageSize is Gitea's usual cap. An instance may give fewer, so a short page is not the last.
	pageSize = 50
	// maxListed bounds the comments, reviews, issues or accounts read at one time.
	maxListed = 5000
)

// errTooLong is returned, with what was read, for a list that goes on.
var errTooLong = errors.New("the list is too long to read")

// unlessTooLong is for a list whose start is enough.
func unlessTooLong(err error) error {
	if errors.Is(err, errTooLong) {
		return nil
	}
	return err
}

// pages reads a list to its end, or up to limit entries.
func pages[T any](limit int, fetch func(sdk.ListOptions) ([]*T, *sdk.Response, error)) ([]*T, error) {
	return pagesUntil(limit, func(*T) bool { return false }, fetch)
}

// pagesUntil also stops after the page on which an entry is enough.
func pagesUntil[T any](limit int, enough func(*T) bool, fetch func(sdk.ListOptions) ([]*T, *sdk.Response, error)) ([]*T, error) {
	var all []*T
	for page := 1; len(all) < limit && page <= limit; page++ {
		items, resp, err := fetch(sdk.ListOptions{Page: page, PageSize: pageSize})
		if err != nil {
			return all, explain(err)
		}
		items = withoutNil(items)
		all = append(all, items...)
		// Some lists have links and no total, some a total and no links, and some neither.
		total, uncounted := strconv.Atoi(resp.Header.Get("X-Total-Count"))
		ended := resp.NextPage <= page && (len(items) == 0 || uncounted == nil && len(all) >= total)
		if ended || slices.ContainsFunc(items, enough) {
			return all, nil
		}
	}
	return all, errTooLong
}

func withoutNil[T any](items []*T) []*T {
	return slices.DeleteFunc(items, func(item *T) bool { return item == nil })
}

func convert[From, To any](items []From, one func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}
