package github

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcplatch/forge"
	"mcplatch/scan"
)

// maxGlanced has room for all the skills that an edit to a script has read.
const maxGlanced = 500

// A commentPage is GraphQL's list of a pull request's comments.
type commentPage struct {
	Nodes    []struct{ Body string }
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// Glance asks for the comments in the query that fetches the files. Whatever goes wrong, both can
// still be read through REST.
func (r *repository) Glance(ctx context.Context, pull forge.PullRequest, marker string, files []scan.File) (unmarked bool) {
	if !r.hasGraphQL {
		return false
	}
	missing := slices.DeleteFunc(slices.Clone(files), r.objects.has)
	entries, _ := r.objects.listings.Get(pull.Head)
	fields := r.blobFields(missing, entries)
	if len(fields) == 0 || len(fields) > maxGlanced {
		return false // the comments alone take one request either way
	}
	marked := func(comment struct{ Body string }) bool { return strings.HasPrefix(comment.Body, marker) }
	after := ""
	for range maxListed / pageSize {
		reply := r.queryRepository(ctx, append(fields, fmt.Sprintf(
			"pull: pullRequest(number: %d) { comments(first: %d%s) { nodes { body } pageInfo { hasNextPage endCursor } } }", pull.Number, pageSize, after)))
		r.keepTexts(reply)
		page := reply["pull"].Comments
		if page == nil || slices.ContainsFunc(page.Nodes, marked) {
			return false
		}
		if !page.PageInfo.HasNextPage {
			return true
		}
		fields, after = nil, fmt.Sprintf(", after: %q", page.PageInfo.EndCursor)
	}
	return false
}
