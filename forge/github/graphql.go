package github

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"mcplatch/forge/internal/gittree"
	"mcplatch/forge/internal/names"
	"mcplatch/scan"
	"mcplatch/scan/extract"
)

const (
	// maxBatched is the size of the largest file to ask for. GraphQL cuts a long text short.
	maxBatched = 512 << 10
	maxBatch   = 8 << 20
	// maxGuessed is the size of the largest file to ask for on a guess.
	maxGuessed = 32 << 10
)

// query asks the GraphQL API, which is for what REST cannot tell, or only in many requests.
func (c *Client) query(ctx context.Context, query string, variables map[string]any, reply any) error {
	address := "graphql"
	if strings.HasSuffix(c.api.BaseURL.Path, "/api/v3/") {
		address = "../graphql"
	}
	req, err := c.api.NewRequest(http.MethodPost, address, map[string]any{"query": query, "variables": variables})
	if err == nil {
		_, err = c.api.Do(context.WithValue(ctx, reading{}, true), req, reply)
	}
	return explain(err)
}

// A repositoryReply holds the blobs of a query, and its pull request, by their aliases.
type repositoryReply map[string]struct {
	Text     string
	Comments *commentPage
}

// queryRepository asks for some fields of the repository. After a failure the reply is empty.
func (r *repository) queryRepository(ctx context.Context, fields []string) repositoryReply {
	var reply struct {
		Data struct{ Repository repositoryReply }
	}
	query := "query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { " + strings.Join(fields, " ") + " } }"
	_ = r.query(sendOnce(ctx), query, map[string]any{"owner": r.owner, "name": r.name}, &reply)
	return reply.Data.Repository
}

// readBatch fetches some files of a tree in one request.
func (r *repository) readBatch(ctx context.Context, files []scan.File, tree []gittree.Entry) {
	if len(files) > manyFiles {
		return
	}
	if fields := r.blobFields(files, tree); len(fields) >= fewFiles {
		r.keepTexts(r.queryRepository(ctx, fields))
	}
}

// blobFields asks for files, and for those that they may lead to.
func (r *repository) blobFields(files []scan.File, tree []gittree.Entry) (fields []string) {
	wanted := map[string]bool{}
	for i, file := range append(slices.Clip(files), r.likelyStarted(files, tree)...) {
		if i < len(files) || len(wanted) < manyFiles {
			wanted[file.ID] = names.Plain(file.ID)
		}
	}
	var size int64
	for _, e := range tree {
		if wanted[e.ID] && e.Size != unknownSize && e.Size <= maxBatched && size+e.Size <= maxBatch {
			fields = append(fields, fmt.Sprintf("f%d: object(oid: %q) { ... on Blob { text } }", len(fields), e.ID))
			wanted[e.ID], size = false, size+e.Size
		}
	}
	return fields
}

// keepTexts keeps each text under the id that it hashes to, so one that is missing, cut short or
// recoded is later read as a blob.
func (r *repository) keepTexts(reply repositoryReply) {
	for _, blob := range reply {
		content := []byte(blob.Text)
		r.objects.keepOriginal(r.objects.keepContent(content), content)
	}
}

// likelyStarted guesses where the configs among some files will lead: to the scripts in their own
// directories, and then to the project's. A wrong guess changes no verdict.
func (r *repository) likelyStarted(files []scan.File, tree []gittree.Entry) []scan.File {
	dirs := map[string]bool{}
	for _, config := range extract.Configs(files) {
		dirs[path.Dir(config.Path)] = true
	}
	if len(dirs) == 0 {
		return nil
	}
	delete(dirs, ".")
	var near, small []scan.File
	for _, e := range tree {
		if e.Size == unknownSize || e.Size > maxGuessed || path.Ext(e.Path) == ".md" || r.objects.has(e.File) {
			continue
		}
		if dir := path.Dir(e.Path); dirs[dir] || dirs[path.Dir(dir)] {
			near = append(near, e.File)
		}
		small = append(small, e.File)
	}
	return append(near, extract.Starters(small, []scan.Edit{{After: scan.File{Path: "any.sh"}}})...)
}
