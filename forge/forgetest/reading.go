package forgetest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"mcplatch/forge"
	"mcplatch/scan"
)

func (s *suite) host(t *testing.T) {
	r := s.Repository(t)
	needs := r.Host.Permissions
	if slices.Contains([]string{r.Host.Name, needs.Read, needs.Comment, needs.Status, needs.Issues}, "") || len(r.Host.WorkflowDirs) == 0 {
		t.Errorf("the host does not describe itself: %+v", r.Host)
	}
	_, err := r.Alerts.OpenAlerts(t.Context(), "refs/heads/main")
	equal(t, "code scanning works", !errors.Is(err, forge.ErrUnsupported), r.Host.Has(forge.CodeScanning))
}

func (s *suite) pulls(t *testing.T) {
	r, ctx := s.Repository(t), t.Context()
	pull, err := r.Pulls.Get(ctx, s.pull.Number())
	must(t, err)
	equal(t, "author", pull.Author, s.Account(Stranger))
	equal(t, "head", pull.Head, s.pull.Head())
	equal(t, "base branch", pull.BaseBranch, "main")
	equal(t, "home", pull.Home, r.Name)
	if !pull.Open || !pull.Fork || pull.Member || pull.Private || pull.Merged || pull.SideBranch || pull.HomeID == 0 || pull.Created.IsZero() {
		t.Errorf("this is not a stranger's open pull request into a public repository: %+v", pull)
	}
	equal(t, "it was last updated no earlier than it was opened", pull.Updated.Before(pull.Created), false)
	_, err = r.Pulls.Get(ctx, 9999)
	wraps(t, "an unknown pull request", err, forge.ErrNotFound)

	open, err := r.Pulls.Open(ctx, 10)
	must(t, err)
	if len(open) != 1 || open[0].Number != pull.Number || open[0].Head != pull.Head || !open[0].Fork {
		t.Errorf("open pull requests: %+v", open)
	}

	tip, err := r.Code.Tip(ctx, "main")
	must(t, err)
	equal(t, "tip", tip, s.base)
	_, err = r.Code.Tip(ctx, "no/such")
	wraps(t, "an unknown branch", err, forge.ErrNotFound)

	comparison, err := r.Code.Compare(ctx, s.base, pull.Head)
	must(t, err)
	equal(t, "merge base", comparison.MergeBase, s.start)
	if len(comparison.Commits) != 1 || comparison.Commits[0].ID != pull.Head {
		t.Errorf("commits: %+v", comparison.Commits)
	}
	if _, err := r.Code.Compare(ctx, s.base, noCommit); err == nil {
		t.Error("an unknown head was compared")
	}
}

var noCommit = strings.Repeat("f", 40)

func (s *suite) trees(t *testing.T) {
	code, ctx := s.Repository(t).Code, t.Context()
	tree := code.Tree(s.pull.Head())
	files, err := tree.Files(ctx)
	must(t, err)
	equal(t, "sorted", slices.IsSortedFunc(files, func(a, b scan.File) int { return strings.Compare(a.Path, b.Path) }), true)
	equal(t, "files, with README.md", len(files), len(s.files)+1)
	for path := range s.files {
		equal(t, path+" is listed", scan.Lookup(files, path).Exists(), true)
	}
	code.Preload(ctx, s.pull.Head(), []scan.File{scan.Lookup(files, configPath)})
	for _, path := range []string{configPath, oddPath, emptyPath, largePath} {
		content, err := tree.Read(ctx, scan.Lookup(files, path), 1<<20)
		must(t, err)
		equal(t, path, string(content), s.files[path])
	}
	_, err = tree.Read(ctx, scan.Lookup(files, largePath), 1000)
	wraps(t, "a file over the limit", err, scan.ErrTooLarge)
	_, err = code.Tree(noCommit).Files(ctx)
	wraps(t, "an unknown commit", err, forge.ErrNotFound)
}

func (s *suite) people(t *testing.T) {
	people := s.Repository(t).People
	namesake := forge.Account{ID: s.Account(Stranger).ID, Login: s.Account(Maintainer).Login}
	for account, want := range map[forge.Account]bool{
		s.Account(Maintainer): true, s.Account(Stranger): false, namesake: false, {ID: 987654, Login: "nobody"}: false, {}: false,
	} {
		can, err := people.CanWrite(t.Context(), account)
		must(t, err)
		equal(t, fmt.Sprintf("%+v can write", account), can, want)
	}
}

func (s *suite) history(t *testing.T) {
	r, ctx, author := s.Repository(t), t.Context(), s.Account(Stranger).Login
	pull, err := r.Pulls.Get(ctx, s.pull.Number())
	must(t, err)
	search := func(login string, from, to time.Duration) int {
		found, whole, err := r.History.Search(ctx, login, pull.Created.Add(from), pull.Created.Add(to), true)
		must(t, err)
		equal(t, "the search is whole", whole, true)
		for _, candidate := range found {
			equal(t, "found", fmt.Sprint(candidate.Repository, candidate.Number), fmt.Sprint(r.Name, pull.Number))
		}
		return len(found)
	}
	equal(t, "the author's", search(author, -time.Hour, time.Hour), 1)
	equal(t, "before it", search(author, -time.Hour, -time.Second), 0)
	equal(t, "after it", search(author, time.Second, time.Hour), 0)
	equal(t, "somebody else's", search(s.Account(Maintainer).Login, -time.Hour, time.Hour), 0)

	files, more, err := r.History.Files(ctx, r.Name, pull.Number, 1)
	must(t, err)
	if more || len(files) != 1 || files[0].Path != configPath || files[0].Added || !strings.Contains(files[0].Hunks, "\n+    \"notes\": {") {
		t.Fatalf("files: %+v", files)
	}
	content, err := r.History.Blob(ctx, r.Name, files[0].Blob)
	must(t, err)
	equal(t, "content", string(content), s.files[configPath])
	created, err := r.History.AccountCreated(ctx, author)
	must(t, err)
	equal(t, "the account is older than its pull request", !created.IsZero() && !created.After(pull.Created), true)
}

// push reads a new head at once, as a CI job would.
func (s *suite) push(t *testing.T) {
	r, ctx := s.Repository(t), t.Context()
	s.pull.Push(t, Files{configPath: config("wiki")})
	pull, err := r.Pulls.Get(ctx, s.pull.Number())
	must(t, err)
	equal(t, "head", pull.Head, s.pull.Head())
	comparison, err := r.Code.Compare(ctx, pull.Base, pull.Head)
	must(t, err)
	equal(t, "merge base", comparison.MergeBase, s.start)
	if len(comparison.Commits) != 2 || comparison.Commits[1].ID != pull.Head {
		t.Errorf("commits, oldest first: %+v", comparison.Commits)
	}
	verdict, err := r.Marks.Status(ctx, pull.Head)
	must(t, err)
	equal(t, "the new head's status", verdict, "")
}
