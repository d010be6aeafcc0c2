package app

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/forge"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

// isRelevant reports whether an event can change a verdict or the inventory.
func isRelevant(event, action string) bool {
	switch event {
	case "pull_request":
		return slices.Contains([]string{"opened", "synchronize", "reopened", "closed", "edited", "ready_for_review"}, action)
	case "check_run", "check_suite":
		return action == "rerequested" || action == "requested_action"
	case "merge_group":
		return action == "checks_requested"
	case "issue_comment", "pull_request_review", "push", "repository", "installation", "installation_repositories":
		return true
	}
	return false
}

// read finds a delivery without tasks relevant too, or catching up would fetch it as missed.
func (h *githubHost) read(event string, p payload) (store.Delivery, bool) {
	if !isRelevant(event, p.text("action")) {
		return store.Delivery{}, false
	}
	if p.number("installation", "id") == 0 {
		h.log.Warn("a delivery names no installation, so nothing is done; the webhook must be the App's own, not a repository's or an organisation's")
	}
	return p.delivery(event, h.config.AppID), true
}

// delivery turns a payload into tasks. Apart from the press of a button, it takes no state
// from the payload, which may be stale by the time that it arrives.
func (p payload) delivery(event string, appID int64) store.Delivery {
	about := queue.Task{Installation: p.number("installation", "id"), Repository: p.text("repository", "full_name")}
	switch {
	case about.Installation == 0:
	case strings.HasPrefix(event, "installation") || event == "repository":
		return store.Delivery{Tasks: p.installationTasks(about.Installation)}
	case about.Repository == "":
	case event == "check_run":
		return p.checkRunDelivery(about, appID)
	case event == "push":
		return p.pushDelivery(about)
	default:
		return store.Delivery{Tasks: p.repositoryTasks(event, about)}
	}
	return store.Delivery{}
}

func (p payload) pushDelivery(about queue.Task) store.Delivery {
	if !p.toDefaultBranch() {
		return store.Delivery{}
	}
	files, whole := p.pushedFiles()
	return pushOf(about, p.tipBefore(), files, whole)
}

func (p payload) pushedFiles() (files []scan.File, whole bool) {
	const listedCommits, listedFiles = 20, 3000 // a longer list may have been cut short
	commits := slices.Collect(wire.Elements(p.get("commits")))
	for _, commit := range commits {
		for _, change := range []string{"added", "modified", "removed"} {
			for name := range wire.Elements(wire.Get(commit, change)) {
				files = append(files, scan.File{Path: wire.Text(name)})
			}
		}
	}
	return files, len(commits) > 0 && len(commits) < listedCommits && len(files) < listedFiles && string(p.get("forced")) != "true"
}

func (p payload) repositoryTasks(event string, about queue.Task) []queue.Task {
	switch event {
	case "pull_request":
		// An edit matters only if it moves the pull request to another base.
		if p.text("action") != "edited" || p.get("changes") == nil || p.get("changes", "base") != nil {
			return pullTasks(about, cmp.Or(p.number("pull_request", "number"), p.number("number")))
		}
	case "issue_comment":
		// Editing or deleting a command takes an approval back.
		if p.get("issue", "pull_request") != nil && p.holdsCommand("comment") {
			return pullTasks(about, p.number("issue", "number"))
		}
	case "pull_request_review":
		if p.holdsCommand("review") {
			return pullTasks(about, p.number("pull_request", "number"))
		}
	case "check_suite":
		about.Kind, about.Commit = queue.ReviewCommit, p.text("check_suite", "head_sha")
		return []queue.Task{about}
	case "merge_group":
		about.Kind, about.Commit = queue.ReviewGroup, p.text(event, "head_sha")
		about.Group = queue.Group{BaseRef: p.text(event, "base_ref"), BaseSHA: p.text(event, "base_sha"), HeadRef: p.text(event, "head_ref")}
		return []queue.Task{about}
	}
	return nil
}

// holdsCommand ignores bots. They cannot approve, and the App's own report quotes the command.
func (p payload) holdsCommand(key string) bool {
	return p.text(key, "user", "type") != "Bot" && (forge.HasCommand(p.text(key, "body")) || forge.HasCommand(p.text("changes", "body", "from")))
}

func (p payload) checkRunDelivery(about queue.Task, appID int64) store.Delivery {
	if owner := p.number("check_run", "app", "id"); owner != 0 && owner != appID {
		return store.Delivery{}
	}
	number, digest := parseExternalID(p.text("check_run", "external_id"))
	if number == 0 {
		about.Kind, about.Commit = queue.ReviewCommit, p.text("check_run", "head_sha")
		return store.Delivery{Tasks: []queue.Task{about}}
	}
	delivery := store.Delivery{Tasks: pullTasks(about, number)}
	// The check may have been updated since the person loaded the page. The button's id carries
	// the digest that they saw, so the two must match.
	if p.text("action") == "requested_action" && digest != "" && p.text("requested_action", "identifier") == buttonID(digest) {
		sender := forge.Account{ID: p.number("sender", "id"), Login: p.text("sender", "login"), Bot: p.text("sender", "type") == "Bot"}
		delivery.Click = &store.Click{Repository: about.Repository, Number: int(number), Approval: forge.Approval{Digest: digest, By: sender}}
	}
	return delivery
}

// installationTasks also names the first few new repositories, so that their
// inventory does not wait for the installation to be listed.
func (p payload) installationTasks(installation int64) []queue.Task {
	const named = 100
	tasks := []queue.Task{{Kind: queue.SyncInstallation, Installation: installation}}
	added := p.get("repositories_added")
	if p.text("action") == "created" {
		added = p.get("repositories")
	}
	for repository := range wire.Elements(added) {
		if len(tasks) <= named {
			tasks = append(tasks, queue.Task{Kind: queue.Inventory, Installation: installation, Repository: wire.Text(repository, "full_name")})
		}
	}
	if p.movesPolicyRepository() {
		tasks = append(tasks, queue.Task{Kind: queue.ApplyPolicy, Installation: installation})
	}
	return tasks
}

// movesPolicyRepository reports whether the App may have gained or lost access to an
// organisation's policy.
func (p payload) movesPolicyRepository() bool {
	named := slices.AppendSeq([]json.RawMessage{p.get("repository")}, wire.Elements(p.get("repositories_added")))
	return strings.EqualFold(p.text("changes", "repository", "name", "from"), ".github") ||
		slices.ContainsFunc(slices.AppendSeq(named, wire.Elements(p.get("repositories_removed"))), func(repository json.RawMessage) bool {
			return isPolicyRepository(wire.Text(repository, "full_name"))
		})
}
