package gitea

import (
	"context"
	"errors"
	"net/http"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
)

var (
	errNeedsAdmin = errors.New("Gitea tells that only to an administrator; make mcplatch's account an administrator of the repository") //nolint:staticcheck // a name
	errNeedsTeam  = errors.New("it may come from a team that mcplatch cannot look into; add mcplatch's account to that team and give " +
		"its token `read:organization`, or make the approver a collaborator")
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
	if told {
		return r.inUnitTeam(ctx, account, withoutNil(teams))
	}
	return r.assigneeWrites(ctx, account, withoutNil(teams))
}

// inUnitTeam reports whether a team lets an account write code, though its general access is lower.
func (r *repository) inUnitTeam(ctx context.Context, account forge.Account, teams []*sdk.Team) (bool, error) {
	teams = slices.DeleteFunc(teams, func(team *sdk.Team) bool { return writes(team.Permission) || !writesCode(team) })
	member, known, err := r.inAny(ctx, account, teams)
	if err == nil && !known {
		err = errNeedsTeam
	}
	return member, err
}

// assigneeWrites decides for an assignee, who can write unless a team of readers is the reason.
func (r *repository) assigneeWrites(ctx context.Context, account forge.Account, teams []*sdk.Team) (bool, error) {
	reader, known, err := r.inAny(ctx, account, slices.DeleteFunc(slices.Clone(teams), writesCode))
	if err != nil || known && !reader {
		return err == nil, err
	}
	if standing, _, err := r.sdk(ctx).GetOrgPermissions(r.owner, account.Login); err == nil && standing.IsOwner {
		return true, nil
	}
	writer, _, err := r.inAny(ctx, account, slices.DeleteFunc(teams, func(team *sdk.Team) bool { return !writesCode(team) }))
	if err == nil && !writer {
		err = errNeedsAdmin
	}
	return writer, err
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
