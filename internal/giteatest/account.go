package giteatest

import (
	"testing"

	sdk "code.gitea.io/sdk/gitea"
)

// A User is an account. API acts as it, for whatever has no helper.
type User struct {
	ID    int64
	Login string
	Token string
	API   *sdk.Client

	server *Server
}

// User makes an account whose login starts with name, and whose token may do all that it may.
func (s *Server) User(t testing.TB, name string) *User {
	t.Helper()
	return s.account(t, name, "all")
}

// Bot makes an account whose token has only the scopes that the manual asks for.
func (s *Server) Bot(t testing.TB) *User {
	t.Helper()
	return s.account(t, "mcplatch", "write:repository", "write:issue", "read:user", "read:organization")
}

func (s *Server) account(t testing.TB, name string, scopes ...sdk.AccessTokenScope) *User {
	t.Helper()
	login := s.unique(name)
	made, _, err := s.Admin.API.AdminCreateUser(sdk.CreateUserOption{
		Username: login, Email: login + "@example.com", Password: password, MustChangePassword: new(false),
	})
	must(t, "making an account", err)
	u := &User{ID: made.ID, Login: login, server: s}
	u.Token = u.NewToken(t, scopes...)
	u.API = s.client(sdk.SetToken(u.Token))
	return u
}

// NewToken makes another token, with scopes such as "read:repository".
func (u *User) NewToken(t testing.TB, scopes ...sdk.AccessTokenScope) string {
	t.Helper()
	token, _, err := u.server.client(sdk.SetBasicAuth(u.Login, password)).CreateAccessToken(sdk.CreateAccessTokenOption{Name: u.server.unique("token"), Scopes: scopes})
	must(t, "making a token", err)
	return token.Token
}

// An Org is an organisation.
type Org struct {
	Name  string
	Owner *User
}

// Org makes a public organisation that the user owns, and whose name starts with name.
func (u *User) Org(t testing.TB, name string) *Org {
	t.Helper()
	org, _, err := u.API.CreateOrg(sdk.CreateOrgOption{Name: u.server.unique(name), Visibility: sdk.VisibleTypePublic})
	must(t, "making an organisation", err)
	return &Org{Name: org.Name, Owner: u}
}

// Team makes a team with "read", "write" or "admin" access to all the organisation's repositories.
func (o *Org) Team(t testing.TB, access sdk.AccessMode, members ...*User) (id int64) {
	t.Helper()
	units := map[string]string{"repo.code": string(access), "repo.issues": string(access), "repo.pulls": string(access)}
	team, _, err := o.Owner.API.CreateTeam(o.Name, sdk.CreateTeamOption{
		Name: o.Owner.server.unique(string(access)), Permission: access, IncludesAllRepositories: true, UnitsMap: units,
	})
	must(t, "making a team", err)
	for _, member := range members {
		_, err := o.Owner.API.AddTeamMember(team.ID, member.Login)
		must(t, "adding to a team", err)
	}
	return team.ID
}

// Webhook sends the pushes, pull requests, comments and reviews of all the organisation's
// repositories to an address on loopback.
func (o *Org) Webhook(t testing.TB, address, secret string) {
	t.Helper()
	_, _, err := o.Owner.API.CreateOrgHook(o.Name, webhook(address, secret))
	must(t, "making a webhook", err)
}

func webhook(address, secret string) sdk.CreateHookOption {
	return sdk.CreateHookOption{
		Type: sdk.HookTypeGitea, Active: true,
		Config: map[string]string{"url": address, "content_type": "json", "secret": secret},
		Events: []string{"push", "repository", "pull_request", "issue_comment"},
	}
}
