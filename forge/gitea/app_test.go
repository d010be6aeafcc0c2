//go:build external

package gitea

import (
	"errors"
	"slices"
	"testing"

	"mcplatch/forge"
	"mcplatch/internal/giteatest"
)

func TestExternalAnAdministratorGuardsAllAndReadsPushes(t *testing.T) {
	t.Parallel()
	g := giteatest.Shared(t)
	repo := g.User(t, "owner").Repo(t, "site", nil)
	client, err := New(Options{APIURL: g.APIURL, Token: g.Admin.Token})
	if err != nil {
		t.Fatal(err)
	}
	bot, err := client.SignIn(t.Context())
	if err != nil || bot.WebURL != g.URL {
		t.Fatalf("%+v: %v", bot, err)
	}
	guarded, err := bot.Guarded(t.Context(), 0)
	if !slices.ContainsFunc(guarded, func(s RepositoryState) bool { return s.Name == repo.FullName }) {
		t.Errorf("it guards %v: %v", guarded, err)
	}
	if _, err := bot.State(t.Context(), repo.Owner+"/gone"); !errors.Is(err, forge.ErrNotFound) {
		t.Error("for a missing repository:", err)
	}

	before := repo.Tip(t, "main")
	repo.Commit(t, "main", giteatest.Files{"a b/é.txt": "one\n"})
	after := repo.Commit(t, "main", giteatest.Files{"README.md": giteatest.Deleted})
	if paths, whole, err := bot.Pushed(t.Context(), repo.FullName, before, after); !whole || !slices.Equal(paths, []string{"README.md", "a b/é.txt"}) {
		t.Errorf("a push: %q, %v, %v", paths, whole, err)
	}
	if paths, whole, _ := bot.Pushed(t.Context(), repo.FullName, after, before); whole {
		t.Errorf("a forced push back is taken to change only %q", paths)
	}
}
