package gitea

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
	"mcplatch/forge/internal/names"
	"mcplatch/scan"
)

// A Bot is a client for an account that guards every repository that it can write to.
type Bot struct {
	*Client
	Account forge.Account
	Created time.Time // when the account was made
	// WebURL is where people find this Gitea, which may not be where its API was reached.
	WebURL string

	admin bool // of the instance
}

// SignIn checks the address, the token and its scopes. It changes nothing.
func (c *Client) SignIn(ctx context.Context) (*Bot, error) {
	var user struct {
		sdk.User
		Page string `json:"html_url"`
	}
	_, err := c.get(ctx, "user", &user)
	switch {
	case errors.Is(err, forge.ErrNotFound), errors.As(err, new(*json.UnmarshalTypeError)), err == nil && user.ID == 0:
		return nil, errNotGitea
	case err != nil:
		return nil, err
	}
	bot := &Bot{Client: c, Account: accountOf(&user.User), Created: user.Created, WebURL: c.root, admin: user.IsAdmin}
	if root, ok := strings.CutSuffix(user.Page, "/"+user.UserName); ok && strings.HasPrefix(root, "http") {
		bot.WebURL = root
	}
	// Gitea checks a token's scopes before it looks for the repository, and none can have this name.
	const none = "-"
	_, _, statusErr := c.sdk(ctx).CreateStatus(user.UserName, none, "0", sdk.CreateStatusOption{})
	_, _, commentErr := c.sdk(ctx).CreateIssueComment(user.UserName, none, 0, sdk.CreateIssueCommentOption{Body: none})
	for _, err := range []error{explain(statusErr), explain(commentErr)} {
		if answered(err, http.StatusForbidden) {
			return nil, err
		}
	}
	return bot, nil
}

// A RepositoryState is a repository as the bot finds it.
type RepositoryState struct {
	forge.RepositoryInfo
	Owner   int64
	Guarded bool // the bot can write to it, and it is not archived
	Empty   bool
	Updated time.Time // by a push, or a change of its settings
}

func stateOf(r *sdk.Repository) RepositoryState {
	return RepositoryState{
		RepositoryInfo: forge.RepositoryInfo{ID: r.ID, Name: r.FullName, Private: restricted(r), DefaultBranch: r.DefaultBranch},
		Owner:          valueOf(r.Owner).ID, Guarded: valueOf(r.Permissions).Push && !r.Archived, Empty: r.Empty, Updated: r.Updated,
	}
}

// State describes one repository. The error wraps [forge.ErrNotFound] only if Gitea itself says so.
func (b *Bot) State(ctx context.Context, fullName string) (RepositoryState, error) {
	r, err := b.repository(fullName)
	if err != nil {
		return RepositoryState{}, err
	}
	found, _, err := b.sdk(ctx).GetRepo(r.owner, r.name)
	err = explain(err)
	// A proxy may answer 404 while Gitea is down. That must not pass for a deleted repository.
	if reply, ok := errors.AsType[*replyError](err); ok && reply.status == http.StatusNotFound && reply.message == "" || err == nil && found.ID == 0 {
		return RepositoryState{}, errNotGitea
	} else if err != nil {
		return RepositoryState{}, err
	}
	return stateOf(found), nil
}

// DefaultTip returns the commit at the tip of a default branch; empty if nothing has been pushed.
func (b *Bot) DefaultTip(ctx context.Context, s RepositoryState) (string, error) {
	r, err := b.repository(s.Name)
	if err != nil || s.Empty {
		return "", err
	}
	tip, err := r.Tip(ctx, s.DefaultBranch)
	if errors.Is(err, forge.ErrNotFound) {
		// This happens while the branch is renamed. It must not pass for a repository without a policy.
		err = fmt.Errorf("the default branch, %s, is not found", s.DefaultBranch)
	}
	return tip, err
}

func (b *Bot) repository(fullName string) (*repository, error) {
	owner, name, err := names.Split(fullName)
	if err != nil {
		return nil, fmt.Errorf("%w: %s", forge.ErrRejected, err.Error())
	}
	return &repository{Client: b.Client, owner: owner, name: name}, nil
}

// A Status is what a commit shows for mcplatch.
type Status struct {
	Verdict     scan.Verdict // empty while a review is under way
	Description string
	URL         string
}

// Shown returns the latest status of a commit; the zero Status if it has none, or if the latest is not the bot's.
func (b *Bot) Shown(ctx context.Context, fullName, commit string) (Status, error) {
	r, err := b.repository(fullName)
	if err != nil {
		return Status{}, err
	}
	statuses, err := r.statuses(ctx, commit)
	if err != nil || len(statuses) == 0 || valueOf(statuses[0].Creator).ID != b.Account.ID {
		return Status{}, err
	}
	return Status{verdictOf(statuses[0].State), statuses[0].Description, statuses[0].TargetURL}, nil
}

// Show sets a commit's status.
func (b *Bot) Show(ctx context.Context, fullName, commit string, status Status) error {
	r, err := b.repository(fullName)
	if err != nil {
		return err
	}
	if status.Verdict != "" {
		return r.SetStatus(ctx, commit, status.Verdict, status.Description, status.URL)
	}
	_, _, err = b.sdk(ctx).CreateStatus(r.owner, r.name, commit, sdk.CreateStatusOption{
		State: sdk.StatusPending, Context: forge.StatusContext, Description: status.Description, TargetURL: status.URL,
	})
	return explain(err)
}
