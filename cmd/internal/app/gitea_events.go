package app

import (
	"slices"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/forge"
)

func (h *giteaHost) read(event string, p payload) (store.Delivery, bool) {
	tasks := p.giteaTasks(event, h.bot.Account.ID)
	return store.Delivery{Tasks: tasks}, len(tasks) > 0
}

func (p payload) giteaTasks(event string, bot int64) []queue.Task {
	about := queue.Task{Installation: p.number("repository", "owner", "id"), Repository: p.text("repository", "full_name")}
	if about.Installation == 0 || about.Repository == "" {
		return nil
	}
	switch event {
	case "pull_request":
		// An edit matters only if it moves the pull request to another base.
		if slices.Contains([]string{"opened", "synchronized", "reopened", "closed", "deleted"}, p.text("action")) || p.get("changes", "ref", "from") != nil {
			return pullTasks(about, p.number("pull_request", "number"))
		}
	case "issue_comment":
		// Editing or deleting a command takes an approval back. Any writer can also change the
		// bot's report, which is then put right.
		command := forge.HasCommand(p.text("comment", "body")) || forge.HasCommand(p.text("changes", "body", "from"))
		tampered := p.number("comment", "user", "id") == bot && p.number("sender", "id") != bot
		if string(p.get("is_pull")) == "true" && (command || tampered) {
			return pullTasks(about, p.number("issue", "number"))
		}
	case "pull_request_approved", "pull_request_rejected", "pull_request_comment": // the three kinds of review
		if forge.HasCommand(p.text("review", "content")) {
			return pullTasks(about, p.number("pull_request", "number"))
		}
	case "push":
		if p.toDefaultBranch() {
			about.Kind, about.Commit = queue.Follow, p.tipBefore()
			return []queue.Task{about}
		}
	case "repository":
		tasks := []queue.Task{{Kind: queue.SyncInstallation, Installation: about.Installation}}
		if isPolicyRepository(about.Repository) {
			tasks = append(tasks, queue.Task{Kind: queue.ApplyPolicy, Installation: about.Installation})
		}
		return tasks
	}
	return nil
}
