package githubtest

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
)

const (
	maxTreeEntries    = 100_000
	maxCompareFiles   = 300
	maxCompareCommits = 250
	maxInlineContents = 1 << 20
	maxDirectory      = 1000
)

func getRef(c *call) reply {
	ref := c.PathValue("ref")
	at := c.repo.resolve(ref)
	if at == nil || !strings.HasPrefix(ref, "heads/") && !strings.HasPrefix(ref, "pull/") {
		return notFound()
	}
	return ok(c.repo.refJSON(ref, at))
}

func listRefs(c *call) reply {
	refs := []object{}
	for _, branch := range slices.Sorted(maps.Keys(c.repo.branches)) {
		if strings.HasPrefix("heads/"+branch, c.PathValue("ref")) {
			refs = append(refs, c.repo.refJSON("heads/"+branch, c.repo.branches[branch]))
		}
	}
	return ok(refs)
}

func (r *Repo) refJSON(ref string, at *commit) object {
	return object{
		"ref": "refs/" + ref, "node_id": "REF", "url": r.api("/git/refs/" + ref),
		"object": object{"type": "commit", "sha": at.sha, "url": r.api("/git/commits/" + at.sha)},
	}
}

func getCommit(c *call) reply {
	at := c.repo.resolve(c.PathValue("ref"))
	switch {
	case at == nil:
		return failure(http.StatusUnprocessableEntity, "No commit found for SHA: "+c.PathValue("ref"))
	case strings.HasSuffix(c.Header.Get("Accept"), ".sha"):
		return ok([]byte(at.sha))
	}
	return ok(c.repo.commitJSON(at))
}

// listCommits lists a commit's history, newest first. With a path it is simplified as git's is:
// a merge that took the file from one parent leads to that parent alone.
func listCommits(c *call) reply {
	query := c.URL.Query()
	tip, name := c.repo.resolve(cmp.Or(query.Get("sha"), defaultBranch)), query.Get("path")
	if tip == nil {
		return notFound()
	}
	var listed []*commit
	seen := map[*commit]bool{}
	for todo := []*commit{tip}; len(todo) > 0; todo = todo[1:] {
		at := todo[0]
		if seen[at] {
			continue
		}
		seen[at] = true
		if i := slices.IndexFunc(at.parents, func(p *commit) bool { return name != "" && p.files[name] == at.files[name] }); i >= 0 {
			todo = append(todo, at.parents[i])
		} else if todo = append(todo, at.parents...); name == "" || len(at.parents) > 0 || at.files[name].sha != "" {
			listed = append(listed, at)
		}
	}
	slices.SortFunc(listed, func(a, b *commit) int { return int(b.serial - a.serial) })
	return ok(page(c, listed, c.repo.commitJSON))
}

func getGitCommit(c *call) reply {
	if at := c.repo.commits[c.PathValue("commit_sha")]; at != nil {
		return ok(c.repo.gitCommitJSON(at))
	}
	return notFound()
}

func compare(c *call) reply {
	r := c.repo
	from, to, _ := strings.Cut(c.PathValue("basehead"), "...")
	base, head := r.resolve(from), r.resolve(to)
	if base == nil || head == nil {
		return notFound()
	}
	added, missing := ahead(base, head), ahead(head, base)
	status := "diverged"
	switch {
	case base == head:
		status = "identical"
	case len(missing) == 0:
		status = "ahead"
	case len(added) == 0:
		status = "behind"
	}
	url := r.api("/compare/" + base.sha + "..." + head.sha)
	body := object{
		"url": url, "status": status, "ahead_by": len(added), "behind_by": len(missing), "total_commits": len(added),
		"base_commit": r.commitJSON(base), "merge_base_commit": r.commitJSON(mergeBase(base, head)),
		"commits": each(added[:min(len(added), maxCompareCommits)], r.commitJSON),
	}.links(url, "html permalink diff patch")
	if c.URL.Query().Has("page") || c.URL.Query().Has("per_page") {
		body["commits"] = page(c, added, r.commitJSON)
	}
	if c.positive("page", 1) == 1 {
		edits := r.edits(base, head)
		body["files"] = each(edits[:min(len(edits), maxCompareFiles)], r.editJSON)
	}
	return ok(body)
}

func getTree(c *call) reply {
	r, sha := c.repo, c.PathValue("tree_sha")
	if at := r.resolve(sha); at != nil {
		sha = at.tree
	}
	entries, found := r.trees[sha]
	if !found {
		return notFound()
	}
	limit := maxTreeEntries
	if c.URL.Query().Has("recursive") { // whatever its value
		entries, limit = r.walk(nil, "", sha), cmp.Or(r.settings.TreeLimit, limit)
	}
	return ok(object{
		"sha": sha, "url": r.api("/git/trees/" + sha), "truncated": len(entries) > limit,
		"tree": each(entries[:min(len(entries), limit)], r.entryJSON),
	})
}

func (s *store) walk(entries []entry, prefix, tree string) []entry {
	for _, e := range s.trees[tree] {
		e.path = prefix + e.path
		entries = append(entries, e)
		if e.mode == modeTree {
			entries = s.walk(entries, e.path+"/", e.sha)
		}
	}
	return entries
}

func (c *call) wantsRaw() bool { return strings.Contains(c.Header.Get("Accept"), ".raw") }

func getBlob(c *call) reply {
	sha := c.PathValue("file_sha")
	contents, found := c.repo.blobs[sha]
	switch {
	case !found:
		return notFound()
	case c.wantsRaw():
		return ok([]byte(contents))
	}
	return ok(object{
		"sha": sha, "node_id": "B", "url": c.repo.api("/git/blobs/" + sha), "size": len(contents),
		"encoding": "base64", "content": wrappedBase64(contents),
	})
}

func wrappedBase64(contents string) string {
	var lines strings.Builder
	for chunk := range slices.Chunk([]byte(contents), 45) {
		lines.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\n")
	}
	return lines.String()
}

func getContents(c *call) reply {
	r, name := c.repo, strings.TrimSuffix(c.PathValue("path"), "/")
	at := r.resolve(cmp.Or(c.URL.Query().Get("ref"), defaultBranch))
	if at == nil {
		return notFound()
	}
	file, found := at.files[name]
	if !found {
		return listDirectory(c, at, name)
	}
	contents := r.blobs[file.sha]
	if file.mode == modeSymlink {
		target := at.files[path.Join(path.Dir(name), contents)]
		if target.mode != modeFile && target.mode != modeProgram {
			return ok(r.contentJSON(file).with(object{"type": "symlink", "target": contents}))
		}
		file, contents = target, r.blobs[target.sha]
	}
	switch {
	case file.mode == modeSubmodule:
		return ok(r.contentJSON(file).with(object{"type": "submodule", "submodule_git_url": r.web(".git")}))
	case c.wantsRaw():
		return ok([]byte(contents))
	case len(contents) > maxInlineContents:
		return ok(r.contentJSON(file).with(object{"encoding": "none", "content": ""}))
	}
	return ok(r.contentJSON(file).with(object{"encoding": "base64", "content": wrappedBase64(contents)}))
}

func listDirectory(c *call, at *commit, name string) reply {
	entries := slices.DeleteFunc(c.repo.walk(nil, "", at.tree), func(e entry) bool {
		return path.Dir(e.path) != path.Clean(name)
	})
	if len(entries) == 0 {
		return notFound()
	}
	return ok(each(entries[:min(len(entries), maxDirectory)], c.repo.contentJSON))
}
