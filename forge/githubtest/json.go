package githubtest

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"strings"
	"time"
)

// object is a JSON object in a response. Responses carry every field that
// GitHub's description requires; those that no client of ours reads are filler.
type object map[string]any

func (o object) with(more object) object {
	maps.Copy(o, more)
	return o
}

// fill sets each of the space-separated keys to value.
func (o object) fill(value any, keys string) object {
	for key := range strings.FieldsSeq(keys) {
		o[key] = value
	}
	return o
}

// links sets NAME_url for each of the space-separated names.
func (o object) links(base, names string) object {
	for name := range strings.FieldsSeq(names) {
		o[name+"_url"] = base + "/" + name
	}
	return o
}

func hrefs(base, names string) object {
	links := object{}
	for name := range strings.FieldsSeq(names) {
		links[name] = object{"href": base + "/" + name}
	}
	return links
}

func timeJSON(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format(time.RFC3339)
}

func (r *Repo) api(path string) string { return r.s.URL + "/repos/" + r.Name + path }
func (r *Repo) web(path string) string { return "https://github.example/" + r.Name + path }

func (s *Server) userJSON(u *user) object {
	address := s.URL + "/users/" + url.PathEscape(u.Login)
	return object{
		"login": u.Login, "id": u.ID, "node_id": fmt.Sprint("U_", u.ID), "type": u.kind(),
		"url": address, "site_admin": false, "gravatar_id": "",
	}.links(address, "avatar events followers following gists html organizations received_events repos starred subscriptions")
}

func (s *Server) profileJSON(u *user) object {
	return s.userJSON(u).with(object{"user_view_type": "public"}).
		fill(timeJSON(u.Created), "created_at updated_at").
		fill(nil, "bio blog company email hireable location name").
		fill(0, "followers following public_gists public_repos")
}

func (r *Repo) json() object {
	return object{
		"id": r.ID, "node_id": fmt.Sprint("R_", r.ID), "name": path.Base(r.Name), "full_name": r.Name,
		"owner": r.s.userJSON(r.owner), "private": r.settings.Private, "fork": r.fork, "has_issues": !r.settings.NoIssues,
		"default_branch": defaultBranch, "size": (r.size + 1023) >> 10, "url": r.api(""), "html_url": r.web(""),
	}.
		fill(timeJSON(r.owner.Created), "created_at updated_at pushed_at").
		fill(nil, "description homepage language license").
		fill(false, "has_projects has_wiki has_pages has_discussions has_downloads archived disabled").
		fill(0, "forks forks_count open_issues open_issues_count stargazers_count watchers watchers_count network_count subscribers_count").
		links(r.api(""), `archive assignees blobs branches collaborators comments commits compare contents contributors
			deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys
			labels languages merges milestones notifications pulls releases stargazers statuses subscribers subscription
			tags teams trees clone git mirror ssh svn`)
}

func (r *Repo) gitCommitJSON(c *commit) object {
	link := func(c *commit) object {
		return object{"sha": c.sha, "url": r.api("/git/commits/" + c.sha), "html_url": r.web("/commit/" + c.sha)}
	}
	return link(c).with(object{
		"node_id": "C", "message": "Update files", "comment_count": 0, "parents": each(c.parents, link),
		"tree":         object{"sha": c.tree, "url": r.api("/git/trees/" + c.tree)},
		"verification": object{"verified": false, "reason": "unsigned"}.fill(nil, "signature payload verified_at"),
	}).fill(object{"name": "Test", "email": "test@example.com", "date": timeJSON(c.when)}, "author committer")
}

func (r *Repo) commitJSON(c *commit) object {
	inner := r.gitCommitJSON(c)
	return object{"sha": c.sha, "node_id": "C", "url": inner["url"], "commit": inner, "parents": inner["parents"]}.
		fill(r.s.userJSON(r.owner), "author committer").
		links(r.api("/commits/"+c.sha), "html comments")
}

func (r *Repo) entryJSON(e entry) object {
	shown := object{"path": e.path, "mode": e.mode, "sha": e.sha}
	switch e.mode {
	case modeTree:
		return shown.with(object{"type": "tree"})
	case modeSubmodule:
		return shown.with(object{"type": "commit"})
	}
	return shown.with(object{"type": "blob", "size": len(r.blobs[e.sha])})
}

func (r *Repo) contentJSON(e entry) object {
	address := r.api("/contents/" + escapePath(e.path))
	kinds := map[string]string{modeTree: "dir", modeSymlink: "symlink"}
	return object{
		"type": cmp.Or(kinds[e.mode], "file"), "name": path.Base(e.path), "path": e.path, "sha": e.sha,
		"size": len(r.blobs[e.sha]), "url": address, "_links": object{}.fill(address, "git html self"),
	}.links(address, "git html download")
}

func (r *Repo) editJSON(e edit) object {
	patch := r.patch(e)
	additions, deletions := strings.Count(patch, "\n+"), strings.Count(patch, "\n-")
	shown := object{
		"filename": e.path(), "status": e.status(), "sha": cmp.Or(e.after.sha, e.before.sha),
		"additions": additions, "deletions": deletions, "changes": additions + deletions,
	}.links(r.api("/contents/"+escapePath(e.path())), "blob contents raw")
	if patch != "" {
		shown["patch"] = patch
	}
	if e.status() == "renamed" {
		shown["previous_filename"] = e.before.path
	}
	return shown
}

func (r *Repo) stampJSON(s stamp) object {
	return object{
		"id": s.id, "node_id": fmt.Sprint("N_", s.id), "user": r.s.userJSON(s.author), "author_association": r.association(s.author),
		"created_at": timeJSON(s.created), "updated_at": timeJSON(s.updated),
	}
}

func (r *Repo) statusJSON(s Status) object {
	return r.stampJSON(s.stamp).with(object{
		"state": s.State, "context": s.Context, "description": s.Description, "target_url": s.TargetURL,
		"creator": r.s.userJSON(s.author), "url": r.api("/statuses/" + s.SHA), "avatar_url": nil,
	})
}

func (r *Repo) labelJSON(name string) object {
	return object{
		"id": 1, "node_id": "L", "name": name, "url": r.api("/labels/" + url.PathEscape(name)),
		"description": "", "color": "ededed", "default": false, "archived_at": nil, "archived_by": nil,
	}
}

func (i *Issue) path(kind string) string { return fmt.Sprintf("/%s/%d", kind, i.Number) }

func (i *Issue) commonJSON() object {
	return i.repo.stampJSON(i.stamp).with(object{
		"number": i.Number, "title": i.title, "body": i.body, "state": i.state(), "closed_at": timeJSON(i.closed),
		"labels": each(i.labels, i.repo.labelJSON), "locked": false, "assignee": nil, "milestone": nil,
	})
}

func (i *Issue) json() object {
	r := i.repo
	shown := i.commonJSON().with(object{
		"url": r.api(i.path("issues")), "html_url": r.web(i.path("issues")), "repository_url": r.api(""), "comments": len(i.comments),
	}).links(r.api(i.path("issues")), "comments events labels")
	if p := i.pull; p != nil {
		address := r.api(i.path("pulls"))
		shown["html_url"] = r.web(i.path("pull"))
		shown["pull_request"] = object{"url": address, "merged_at": p.mergedAt()}.links(address, "html diff patch")
	}
	return shown
}

func (i *Issue) commentJSON(c Comment) object {
	return i.repo.stampJSON(c.stamp).with(object{
		"body": c.Body, "url": i.repo.api(fmt.Sprint("/issues/comments/", c.ID)), "issue_url": i.repo.api(i.path("issues")),
		"html_url": i.repo.web(fmt.Sprint(i.path("issues"), "#issuecomment-", c.ID)),
	})
}

func (p *Pull) mergedAt() any {
	if !p.merged {
		return nil
	}
	return timeJSON(p.closed)
}

// json is the pull request as lists show it, without its counts.
func (p *Pull) json() object {
	r, address := p.repo, p.repo.api(p.path("pulls"))
	head := object{"label": p.label(), "ref": p.branch, "sha": p.head.sha, "user": r.s.userJSON(p.author), "repo": nil}
	if p.source != nil {
		head.with(object{"user": r.s.userJSON(p.source.owner), "repo": p.source.json()})
	}
	shown := p.commonJSON()
	if p.stackBase != "" {
		shown["stack"] = object{"base": object{"ref": p.stackBase, "sha": r.branches[p.stackBase].sha}}
	}
	return shown.with(object{
		"url": address, "html_url": r.web(p.path("pull")), "draft": false, "auto_merge": nil,
		"merge_commit_sha": p.testMerge.sha, "merged_at": p.mergedAt(), "head": head,
		"base":   object{"label": r.owner.Login + ":" + p.base, "ref": p.base, "sha": p.baseSeen.sha, "user": r.s.userJSON(r.owner), "repo": r.json()},
		"_links": hrefs(address, "comments commits statuses html issue review_comments review_comment self"),
	}).links(address, "comments commits diff issue patch review_comment review_comments statuses")
}

func (p *Pull) fullJSON() object {
	return p.json().with(object{
		"changed_files": len(p.edits(p.head)), "commits": len(ahead(p.baseSeen, p.head)),
		"comments": len(p.comments), "review_comments": len(p.reviewComments), "additions": 0, "deletions": 0,
		"merged": p.merged, "merged_by": nil, "mergeable": true, "mergeable_state": "clean", "maintainer_can_modify": false,
	})
}

func (p *Pull) reviewJSON(c Comment) object {
	address := p.repo.api(p.path("pulls"))
	shown := p.repo.stampJSON(c.stamp).with(object{
		"body": c.Body, "state": c.State, "commit_id": c.Commit, "submitted_at": timeJSON(c.created),
		"html_url":         p.repo.web(fmt.Sprint(p.path("pull"), "#pullrequestreview-", c.ID)),
		"pull_request_url": address, "_links": hrefs(address, "html pull_request"),
	})
	delete(shown, "created_at")
	delete(shown, "updated_at")
	return shown
}

func (p *Pull) reviewCommentJSON(c Comment) object {
	address := p.repo.api(fmt.Sprint("/pulls/comments/", c.ID))
	shown := p.repo.stampJSON(c.stamp).with(object{
		"body": c.Body, "path": c.Path, "side": c.side, "diff_hunk": "", "pull_request_review_id": c.review, "subject_type": "file",
		"url": address, "_links": hrefs(address, "self html pull_request"),
	}).fill(c.Commit, "commit_id original_commit_id").links(address, "html pull_request")
	if c.Line > 0 {
		shown.fill(c.Line, "line original_line")["subject_type"] = "line"
	}
	return shown
}
