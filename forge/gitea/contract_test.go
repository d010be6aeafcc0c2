//go:build external

package gitea

import (
	"testing"

	"mcplatch/forge"
	"mcplatch/forge/forgetest"
	"mcplatch/internal/giteatest"
)

func TestExternalTheContract(t *testing.T) {
	f := newRealForge(t)
	f.repo = f.maintainer.Org(t, "acme").Repo(t, "app", nil)
	f.repo.Grant(t, f.bot, "write")
	forgetest.Run(t, f)
}

type realForge struct {
	*giteatest.Server
	maintainer, stranger, bot *giteatest.User
	repo                      *giteatest.Repo
}

func newRealForge(t *testing.T) *realForge {
	t.Parallel()
	g := giteatest.Shared(t)
	return &realForge{Server: g, maintainer: g.User(t, "maintainer"), stranger: g.User(t, "stranger"), bot: g.Bot(t)}
}

func (f *realForge) Repository(t *testing.T) forge.Repository {
	return connect(t, f.APIURL, f.bot.Token, f.repo.FullName)
}

func (f *realForge) user(who forgetest.Role) *giteatest.User {
	if who == forgetest.Maintainer {
		return f.maintainer
	}
	return f.stranger
}

func (f *realForge) Account(who forgetest.Role) forge.Account { return account(f.user(who)) }

func account(u *giteatest.User) forge.Account { return forge.Account{ID: u.ID, Login: u.Login} }

func (f *realForge) Commit(t *testing.T, files forgetest.Files) string {
	return f.repo.Commit(t, "main", files)
}

func (f *realForge) Propose(t *testing.T, files forgetest.Files) forgetest.Pull {
	return realPull{f, f.repo.Open(t, giteatest.Proposal{Author: f.stranger, Fork: true, Files: files})}
}

type realPull struct {
	*realForge
	pull *giteatest.Pull
}

func (p realPull) Number() int                              { return p.pull.Number }
func (p realPull) Head() string                             { return p.pull.Head }
func (p realPull) Push(t *testing.T, files forgetest.Files) { p.pull.Push(t, files) }
func (p realPull) Edit(t *testing.T, id int64, body string) { p.pull.Edit(t, p.maintainer, id, body) }
func (p realPull) Review(t *testing.T, body string)         { p.pull.Review(t, p.maintainer, "COMMENT", body) }
func (p realPull) Merge(t *testing.T)                       { p.pull.Merge(t, p.maintainer) }

func (p realPull) Comment(t *testing.T, who forgetest.Role, body string) int64 {
	return p.pull.Comment(t, p.user(who), body)
}

func (p realPull) LineComments(t *testing.T) (comments []forge.LineComment) {
	for _, c := range p.pull.LineComments(t) {
		comments = append(comments, forge.LineComment{Path: c.Path, Line: int(c.LineNum), Body: c.Body})
	}
	return comments
}
