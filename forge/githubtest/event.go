package githubtest

import "strings"

// Event returns the payload of an event on the pull request, as a webhook or a
// workflow run gets it: pull_request, pull_request_target, pull_request_review
// (for the last review), issue_comment (for the last comment) or workflow_run
// (for a finished pull_request run).
func (p *Pull) Event(name, action string) []byte {
	if name == "issue_comment" {
		return p.Issue.Event(name, action)
	}
	defer p.repo.s.lock()()
	payload := p.repo.payload(action, p.author)
	switch name {
	case "pull_request", "pull_request_target":
		payload.with(object{"number": p.Number, "pull_request": p.fullJSON()})
	case "pull_request_review":
		review := p.reviews[len(p.reviews)-1]
		payload.with(object{
			"pull_request": p.json(), "sender": p.repo.s.userJSON(review.author),
			"review": p.reviewJSON(review).with(object{"state": strings.ToLower(review.State)}),
		})
	case "workflow_run":
		payload["workflow_run"] = p.runJSON()
	default:
		panic("githubtest: a pull request has no event " + name)
	}
	return mustJSON(payload)
}

// runJSON names no pull request if the run is a fork's, as on GitHub.
func (p *Pull) runJSON() object {
	run := object{
		"id": p.repo.s.nextID(), "name": "mcplatch", "event": "pull_request", "status": "completed", "conclusion": "success",
		"head_sha": p.head.sha, "head_branch": p.branch, "head_repository": nil, "repository": p.repo.json(), "pull_requests": []object{},
	}
	if p.source != nil {
		run["head_repository"] = p.source.json()
	}
	if p.source == p.repo {
		run["pull_requests"] = []object{{"number": p.Number, "head": object{"sha": p.head.sha, "ref": p.branch}}}
	}
	return run
}

// Event returns the payload of an issue_comment event for the last comment.
func (i *Issue) Event(name, action string) []byte {
	defer i.repo.s.lock()()
	if name != "issue_comment" {
		panic("githubtest: an issue has no event " + name)
	}
	comment := i.comments[len(i.comments)-1]
	return mustJSON(i.repo.payload(action, comment.author).with(object{"issue": i.json(), "comment": i.commentJSON(comment)}))
}

// Event returns the payload of an event on a branch at its tip: push, schedule,
// workflow_dispatch, or merge_group for the Ref of a MergeGroup.
func (r *Repo) Event(name, branch string) []byte {
	defer r.s.lock()()
	branch = strings.TrimPrefix(branch, "refs/heads/")
	tip, ref, before := r.branches[branch], "refs/heads/"+branch, strings.Repeat("0", 40)
	if len(tip.parents) > 0 {
		before = tip.parents[0].sha
	}
	payload := r.payload("", r.owner)
	switch name {
	case "push":
		payload.with(object{"ref": ref, "before": before, "after": tip.sha, "deleted": false, "commits": []object{r.pushedJSON(tip)}})
	case "workflow_dispatch":
		payload.with(object{"ref": ref, "inputs": nil})
	case "schedule":
		payload = object{"schedule": "0 * * * *"}
	case "merge_group":
		base := strings.TrimPrefix(branch[:strings.LastIndex(branch, "/")], "gh-readonly-queue/")
		payload.with(object{"action": "checks_requested", "merge_group": object{
			"head_ref": ref, "head_sha": tip.sha, "base_ref": "refs/heads/" + base, "base_sha": before,
		}})
	default:
		panic("githubtest: a branch has no event " + name)
	}
	return mustJSON(payload)
}

// pushedJSON lists what a commit changes against its first parent.
func (r *Repo) pushedJSON(c *commit) object {
	paths, before := map[string][]string{"added": {}, "modified": {}, "removed": {}}, map[string]entry{}
	if len(c.parents) > 0 {
		before = c.parents[0].files
	}
	for path, file := range c.files {
		if old, had := before[path]; !had {
			paths["added"] = append(paths["added"], path)
		} else if old != file {
			paths["modified"] = append(paths["modified"], path)
		}
	}
	for path := range before {
		if _, kept := c.files[path]; !kept {
			paths["removed"] = append(paths["removed"], path)
		}
	}
	return object{"id": c.sha, "added": paths["added"], "modified": paths["modified"], "removed": paths["removed"]}
}

func (r *Repo) payload(action string, sender *user) object {
	payload := object{"repository": r.json(), "sender": r.s.userJSON(sender)}
	if action != "" {
		payload["action"] = action
	}
	return payload
}
