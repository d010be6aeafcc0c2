package github

import (
	"testing"

	"mcplatch/forge"
	"mcplatch/forge/forgetest"
	"mcplatch/forge/githubtest"
)

func TestTheContract(t *testing.T) {
	server := githubtest.New(t)
	f := fakeForge{server, server.Repo("acme/app", githubtest.Files{"README.md": "# app\n"})}
	f.repo.Grant(f.Account(forgetest.Maintainer).Login, "write")
	forgetest.Run(t, f)
}

type fakeForge struct {
	server *githubtest.Server
	repo   *githubtest.Repo
}

var logins = map[forgetest.Role]string{forgetest.Maintainer: "maintainer", forgetest.Stranger: "stranger"}

func (f fakeForge) Repository(t *testing.T) forge.Repository {
	client, err := New(Options{APIURL: f.server.URL, Token: f.server.Token(githubtest.Access{}), MaxWait: -1})
	if err != nil {
		t.Fatal(err)
	}
	repository, err := client.Repository(f.repo.Name)
	if err != nil {
		t.Fatal(err)
	}
	return repository
}

func (f fakeForge) Account(who forgetest.Role) forge.Account {
	return forge.Account{ID: f.server.User(githubtest.Account{Login: logins[who]}), Login: logins[who]}
}

func (f fakeForge) Commit(_ *testing.T, files forgetest.Files) string {
	return f.repo.Commit("main", files)
}

func (f fakeForge) Propose(_ *testing.T, files forgetest.Files) forgetest.Pull {
	return fakePull{f.repo.Open(githubtest.Proposal{Author: logins[forgetest.Stranger], Fork: true, Files: files})}
}

type fakePull struct{ pull *githubtest.Pull }

func (p fakePull) Number() int                              { return p.pull.Number }
func (p fakePull) Head() string                             { return p.pull.Head() }
func (p fakePull) Push(_ *testing.T, files forgetest.Files) { p.pull.Push(files) }
func (p fakePull) Edit(_ *testing.T, id int64, body string) { p.pull.Edit(id, body) }
func (p fakePull) Merge(*testing.T)                         { p.pull.Merge() }

func (p fakePull) Comment(_ *testing.T, who forgetest.Role, body string) int64 {
	return p.pull.Comment(logins[who], body)
}

func (p fakePull) Review(_ *testing.T, body string) {
	p.pull.Review(logins[forgetest.Maintainer], "COMMENTED", body)
}

func (p fakePull) LineComments(*testing.T) []forge.LineComment {
	return convert(p.pull.ReviewComments(), func(c githubtest.Comment) forge.LineComment {
		return forge.LineComment{Path: c.Path, Line: c.Line, Body: c.Body}
	})
}
