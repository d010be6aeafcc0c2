package gitea

import (
	"context"
	"errors"
	"net/http"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
)

// A withheld is a question that Gitea does not let this account settle, with the remedy.
type withheld string

func (w withheld) Error() string { return string(w) }
func (withheld) Unwrap() error   { return forge.ErrDenied }

const (
	errNeedsAdmin withheld = "Gitea tells that only to an administrator or a teammate; make mcplatch's account an administrator " +
		"of the repository, or add it to that person's team"
	errNeedsTeam withheld = "Gitea shows a team only to its members; add mcplatch's account to that person's team, with the scope " +
		"`read:organization`, or make them a collaborator"
)

// CanWrite asks outright. Gitea refuses that to all but administrators, and its answer leaves
// out teams whose access is set for each unit, so the rest is worked out from lists.
func (r *repository) CanWrite(ctx context.Context, account forge.Account) (bool, error) {
	if account.ID <= 0 || account.Login == "" {
		return false, nil
	}
	level, _, err := r.sdk(ctx).CollaboratorPermission(r.owner, r.name, account.Login)
	err = explain(err)
	told := err == nil && level != nil
	switch {
	case errors.Is(err, forge.ErrNotFound), told && valueOf(level.User).ID != account.ID:
		return false, nil // the login is gone, or has changed hands
	case told && writes(level.Permission):
		return true, nil
	case !told && !errors.Is(err, forge.ErrDenied):
		return false, err
	}

	// Assignees are all who can write, and also the members of teams that can only read.
	assignees, _, err := r.sdk(ctx).GetAssignees(r.owner, r.name)
	if err != nil || !among(assignees, account) {
		return false, explain(err)
	}
	teams, _, err := r.sdk(ctx).GetRepoTeams(r.owner, r.name)
	if err = explain(err); answered(err, http.StatusMethodNotAllowed) {
		return !told, nil // a person's repository has no teams
	} else if err != nil {
		return false, err
	}
	return r.assigneeWrites(ctx, account, withoutNil(teams), told)
}

// assigneeWrites decides for an assignee, who can write unless a team of readers is the reason.
// If told, Gitea has said that it is no owner, and no collaborator who can write.
func (r *repository) assigneeWrites(ctx context.Context, account forge.Account, teams []*sdk.Team, told bool) (bool, error) {
	reader, known, err := r.inAny(ctx, account, slices.DeleteFunc(slices.Clone(teams), writesCode))
	if err != nil || known && !reader {
		return err == nil, err
	}
	teams = slices.DeleteFunc(teams, func(team *sdk.Team) bool { return !writesCode(team) || told && writes(team.Permission) })
	writer, known, err := r.inAny(ctx, account, teams)
	switch {
	case err != nil || writer || told && known:
		return writer, err
	case told:
		return false, errNeedsTeam
	}
	if standing, _, err := r.sdk(ctx).GetOrgPermissions(r.owner, account.Login); err == nil && standing.IsOwner {
		return true, nil
	}
	return false, errNeedsAdmin
}

// inAny reports whether an account is in one of the teams. Only a team's own members may list it.
func (r *repository) inAny(ctx context.Context, account forge.Account, teams []*sdk.Team) (member, known bool, err error) {
	known = true
	for _, team := range teams {
		members, err := pages(maxListed, func(page sdk.ListOptions) ([]*sdk.User, *sdk.Response, error) {
			return r.sdk(ctx).ListTeamMembers(team.ID, sdk.ListTeamMembersOptions{ListOptions: page})
		})
		switch {
		case among(members, account):
			return true, true, nil
		case refused(err):
			known = false
		case err != nil:
			return false, false, err
		}
	}
	return false, known, nil
}

func refused(err error) bool {
	return errors.Is(err, forge.ErrDenied) || errors.Is(err, forge.ErrNotFound)
}

func among(users []*sdk.User, account forge.Account) bool {
	return slices.ContainsFunc(users, func(user *sdk.User) bool { return valueOf(user).ID == account.ID })
}

func writes(mode sdk.AccessMode) bool {
	return mode == sdk.AccessModeWrite || mode == sdk.AccessModeAdmin || mode == sdk.AccessModeOwner
}

func writesCode(team *sdk.Team) bool {
	return team.Permission == sdk.AccessModeAdmin || team.Permission == sdk.AccessModeOwner || writes(sdk.AccessMode(team.UnitsMap["repo.code"]))
}
