//go:build external

package gitea

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
	"mcplatch/internal/giteatest"
	"mcplatch/internal/scratchgit"
	"mcplatch/scan"
)

func TestExternalWhoCanWrite(t *testing.T) {
	f := newRealForge(t)
	org := f.maintainer.Org(t, "acme")
	shared, personal := org.Repo(t, "app", nil), f.maintainer.Repo(t, "app", nil)
	writer, reader, teamWriter, teamReader, admin := f.User(t, "w"), f.User(t, "r"), f.User(t, "tw"), f.User(t, "tr"), f.Bot(t)
	for _, repo := range []*giteatest.Repo{shared, personal} {
		for user, access := range map[*giteatest.User]sdk.AccessMode{f.bot: "write", admin: "admin", writer: "write", reader: "read"} {
			repo.Grant(t, user, access)
		}
	}
	const yes, no, unknown = "yes", "no", "unknown"
	expect := func(repo *giteatest.Repo, bot *giteatest.User, answers map[*giteatest.User]string) {
		t.Helper()
		for user, want := range answers {
			can, err := connect(t, f.APIURL, bot.Token, repo.FullName).People.CanWrite(t.Context(), account(user))
			got := map[bool]string{true: yes, false: no}[can]
			if errors.As(err, new(withheld)) && !can {
				got = unknown
			} else {
				must(t, err)
			}
			if got != want {
				t.Errorf("%s asks about %s in %s: %s, want %s", bot.Login, user.Login, repo.FullName, got, want)
			}
		}
	}
	plain := map[*giteatest.User]string{f.maintainer: yes, writer: yes, reader: no, f.stranger: no}
	expect(personal, f.bot, plain)
	expect(shared, f.bot, plain)

	// Asked outright, Gitea says that the member of such a team can only read.
	writers := org.Team(t, "write", teamWriter)
	expect(shared, f.bot, map[*giteatest.User]string{teamWriter: yes})
	expect(shared, admin, map[*giteatest.User]string{teamWriter: yes})

	// It lists a team of readers among the assignees.
	org.Team(t, "read", teamReader)
	expect(shared, f.bot, map[*giteatest.User]string{f.maintainer: yes, f.stranger: no, teamReader: unknown, writer: unknown})
	expect(shared, admin, plain)
	expect(shared, admin, map[*giteatest.User]string{teamWriter: unknown, teamReader: unknown})

	// The remedy that the notices name.
	for _, bot := range []*giteatest.User{f.bot, admin} {
		_, err := f.maintainer.API.AddTeamMember(writers, bot.Login)
		must(t, err)
	}
	expect(shared, f.bot, map[*giteatest.User]string{teamWriter: yes, teamReader: unknown})
	expect(shared, admin, map[*giteatest.User]string{teamWriter: yes, teamReader: no})
}

func TestExternalEditsInAPrivateRepository(t *testing.T) {
	f := newRealForge(t)
	f.repo = f.maintainer.Repo(t, "app", nil)
	f.repo.MakePrivate(t)
	f.repo.Grant(t, f.bot, "write")
	writer := f.stranger
	f.repo.Grant(t, writer, "write")
	pull := f.repo.Open(t, giteatest.Proposal{Author: writer, Files: giteatest.Files{"a.txt": "a"}})
	r, ctx := f.Repository(t), t.Context()
	const command = "/mcplatch approve abc"
	counts := func(list func(context.Context, int) ([]forge.Comment, error)) bool {
		t.Helper()
		all, err := list(ctx, pull.Number)
		must(t, err)
		last := all[len(all)-1]
		return forge.HasCommand(last.Body) && !last.Edited && last.Doubt == ""
	}

	for sameSecond := false; !sameSecond; {
		pull.Edit(t, writer, pull.Comment(t, f.maintainer, "Let me look."), command)
		theirs := pull.Comments(t, f.maintainer)
		sameSecond = theirs[len(theirs)-1].Updated.Equal(theirs[len(theirs)-1].Created)
	}
	if counts(r.Conversation.Comments) {
		t.Error("a comment that was edited within its first second counts")
	}
	if pull.Comment(t, f.maintainer, strings.Repeat("A long text. ", 30)+"\n\n"+command); counts(r.Conversation.Comments) {
		t.Error("a comment counts though the feed has only its start")
	}
	if pull.Comment(t, f.maintainer, command); !counts(r.Conversation.Comments) {
		t.Error("an honest comment does not count")
	}

	must(t, r.Marks.SetLabel(ctx, pull.Number, true)) // the SDK cannot read a timeline that has this
	if pull.Edit(t, writer, pull.Review(t, f.maintainer, "COMMENT", "Let me look."), command); counts(r.Conversation.Reviews) {
		t.Error("a review counts though the command was edited into it")
	}
	review := pull.Review(t, f.maintainer, "APPROVED", command)
	if !counts(r.Conversation.Reviews) {
		t.Error("an honest review does not count")
	}
	if pull.Edit(t, f.maintainer, review, "I take that back."); counts(r.Conversation.Reviews) {
		t.Error("a review counts though the command was edited away")
	}

	search := func(from forge.Repository, publicOnly bool) string {
		found, _, err := from.History.Search(ctx, writer.Login, time.Now().Add(-time.Hour), time.Now(), publicOnly)
		must(t, err)
		if len(found) == 0 {
			return "none"
		}
		return fmt.Sprint(found[0].Private, found[0].Hidden)
	}
	elsewhere := connect(t, f.APIURL, f.bot.Token, "another/app")
	if got := search(r, true) + ", " + search(r, false) + ", " + search(elsewhere, false); got != "none, true false, true true" {
		t.Errorf("private and hidden, for a public repository, the owner's and another's: %s", got)
	}

	err := connect(t, f.APIURL, f.bot.NewToken(t, "write:issue"), f.repo.FullName).Conversation.SaveComment(ctx, pull.Number, 0, "Hello.")
	says(t, err, "`read:user`")
}

// TestExternalWhatOnlyGitCanPush has a symlink, a submodule, a branch that has merged its base, a
// pull request without a fork from somebody who cannot write, and a merge by rebase.
func TestExternalWhatOnlyGitCanPush(t *testing.T) {
	f := newRealForge(t)
	f.repo = f.maintainer.Repo(t, "app", nil)
	f.repo.Grant(t, f.bot, "write")
	r, ctx, clone := f.Repository(t), t.Context(), scratchgit.New(t.TempDir())
	remote := func(u *giteatest.User) string {
		return strings.Replace(f.URL, "://", "://"+u.Login+":"+u.Token+"@", 1) + "/" + f.repo.FullName
	}
	clone.Git("pull", remote(f.maintainer), "main")
	clone.Git("checkout", "-b", "change")
	must(t, os.Symlink("README.md", filepath.Join(clone.Dir, "link")))
	must(t, os.Mkdir(filepath.Join(clone.Dir, "module"), 0o755))
	clone.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("a", 40)+",module")
	clone.Commit(nil)
	var merged string
	for _, name := range []string{"a.txt", "b.txt"} {
		clone.Git("checkout", "main")
		clone.Commit(map[string]string{name: name})
		merged = clone.Git("rev-parse", "HEAD")
		clone.Git("checkout", "change")
		clone.Git("merge", "--no-edit", "main")
	}
	clone.Commit(map[string]string{"c.txt": "c"})
	clone.Git("checkout", "main")
	clone.Commit(map[string]string{"later.txt": "later"})
	clone.Git("push", remote(f.maintainer), "main")
	clone.Git("push", remote(f.stranger), "change:refs/for/main/topic")
	must(t, clone.Err())

	pull, err := r.Pulls.Get(ctx, 1)
	must(t, err)
	comparison, err := r.Code.Compare(ctx, pull.Base, pull.Head)
	must(t, err)
	if !pull.Fork || comparison.MergeBase != merged {
		t.Errorf("from a fork: %v; merge base %s, want %s", pull.Fork, comparison.MergeBase, merged)
	}
	tree := r.Code.Tree(pull.Head)
	files, err := tree.Files(ctx)
	must(t, err)
	link := scan.Lookup(files, "link")
	target, err := tree.Read(ctx, link, 100)
	if string(target) != "README.md" || link.Mode != scan.Symlink || scan.Lookup(files, "module").Mode != scan.Submodule {
		t.Errorf("the link leads to %q (%v), in %+v", target, err, files)
	}

	giteatest.Eventually(t, "merging", func() bool {
		done, _, _ := f.maintainer.API.MergePullRequest(f.repo.Owner, f.repo.Name, 1, sdk.MergePullRequestOption{Style: sdk.MergeStyleRebase})
		return done
	})
	log := r.Code.(forge.Log)
	for path, want := range map[string]bool{"link": true, "c.txt": true, "later.txt": false, "a.txt": false} {
		revisions, err := log.Revisions(ctx, f.repo.Tip(t, "main"), path)
		must(t, err)
		if got, err := log.Merged(ctx, revisions[0].ID); got != want || err != nil {
			t.Errorf("%s came with a pull request: %v, %v", path, got, err)
		}
	}
}

// The App leaves a pull request that has lain untouched out of the shared-endpoint alert.
func TestExternalAPushCountsAsAnUpdate(t *testing.T) {
	f := newRealForge(t)
	f.repo = f.maintainer.Org(t, "touched").Repo(t, "app", nil)
	pull := f.Propose(t, map[string]string{"a.txt": "a"})
	time.Sleep(time.Second) // times have whole seconds
	pushed := time.Now().Truncate(time.Second)
	pull.Push(t, map[string]string{"a.txt": "b"})
	// Gitea names the new head a moment before it moves the time.
	for pulls := f.Repository(t).Pulls; ; time.Sleep(100 * time.Millisecond) {
		got, err := pulls.Get(t.Context(), pull.Number())
		if err != nil || time.Since(pushed) > time.Minute {
			t.Fatalf("pushed at %v, updated at %v: %v", pushed, got.Updated, err)
		}
		if !got.Updated.Before(pushed) {
			return
		}
	}
}
