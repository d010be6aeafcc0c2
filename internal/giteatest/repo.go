package giteatest

import (
	"encoding/base64"
	"testing"

	sdk "code.gitea.io/sdk/gitea"
)

// Files are the contents of files by their paths.
type Files map[string]string

// Deleted is the content that removes a file.
const Deleted = "\x00deleted"

// A Repo is a repository whose default branch is main.
type Repo struct {
	Owner, Name string
	FullName    string // owner/name
	Admin       *User  // who made it
}

// Repo makes a public repository of the user's own. It holds README.md and the files.
func (u *User) Repo(t testing.TB, name string, files Files) *Repo {
	t.Helper()
	made, _, err := u.API.CreateRepo(newRepo(name))
	must(t, "making a repository", err)
	return repoOf(made, u).with(t, files)
}

// Repo makes a public repository of the organisation's. It holds README.md and the files.
func (o *Org) Repo(t testing.TB, name string, files Files) *Repo {
	t.Helper()
	made, _, err := o.Owner.API.CreateOrgRepo(o.Name, newRepo(name))
	must(t, "making a repository", err)
	return repoOf(made, o.Owner).with(t, files)
}

func newRepo(name string) sdk.CreateRepoOption {
	return sdk.CreateRepoOption{Name: name, AutoInit: true, Readme: "Default", DefaultBranch: "main"}
}

func repoOf(made *sdk.Repository, admin *User) *Repo {
	return &Repo{Owner: made.Owner.UserName, Name: made.Name, FullName: made.FullName, Admin: admin}
}

func (r *Repo) with(t testing.TB, files Files) *Repo {
	t.Helper()
	if len(files) > 0 {
		r.Commit(t, "main", files)
	}
	return r
}

// Fork makes a user's fork, or returns the one that they have.
func (r *Repo) Fork(t testing.TB, by *User) *Repo {
	t.Helper()
	name := r.Owner + "-" + r.Name
	fork, _, err := by.API.GetRepo(by.Login, name)
	if err != nil {
		fork, _, err = by.API.CreateFork(r.Owner, r.Name, sdk.CreateForkOption{Name: &name})
	}
	must(t, "forking", err)
	return repoOf(fork, by)
}

// MakePrivate hides the repository from all but its collaborators and teams.
func (r *Repo) MakePrivate(t testing.TB) {
	t.Helper()
	_, _, err := r.Admin.API.EditRepo(r.Owner, r.Name, sdk.EditRepoOption{Private: new(true)})
	must(t, "making a repository private", err)
}

// Grant makes a user a collaborator with "read", "write" or "admin" access.
func (r *Repo) Grant(t testing.TB, u *User, access sdk.AccessMode) {
	t.Helper()
	_, err := r.Admin.API.AddCollaborator(r.Owner, r.Name, u.Login, sdk.AddCollaboratorOption{Permission: &access})
	must(t, "adding a collaborator", err)
}

// Protect lets a pull request into main only if these statuses are green. Writers can still push.
func (r *Repo) Protect(t testing.TB, contexts ...string) {
	t.Helper()
	_, _, err := r.Admin.API.CreateBranchProtection(r.Owner, r.Name, sdk.CreateBranchProtectionOption{
		RuleName: "main", EnablePush: true, EnableStatusCheck: true, StatusCheckContexts: contexts,
	})
	must(t, "protecting main", err)
}

// Webhook is [Org.Webhook] for one repository.
func (r *Repo) Webhook(t testing.TB, address, secret string) {
	t.Helper()
	_, _, err := r.Admin.API.CreateRepoHook(r.Owner, r.Name, webhook(address, secret))
	must(t, "making a webhook", err)
}

// Commit changes files on a branch, and returns the commit.
func (r *Repo) Commit(t testing.TB, branch string, files Files) string {
	t.Helper()
	return r.commit(t, r.Admin, branch, "", files)
}

func (r *Repo) commit(t testing.TB, by *User, branch, newBranch string, files Files) string {
	t.Helper()
	change := sdk.ChangeFilesOptions{Message: "Change files", Branch: branch, NewBranch: newBranch}
	for path, content := range files {
		file := &sdk.ChangeFileOperation{Operation: "upload", Path: path, Content: base64.StdEncoding.EncodeToString([]byte(content))}
		if content == Deleted {
			old, _, err := by.API.GetContents(r.Owner, r.Name, branch, path)
			must(t, "finding "+path, err)
			file.Operation, file.Content, file.SHA = "delete", "", old.SHA
		}
		change.Files = append(change.Files, file)
	}
	made, _, err := by.API.ChangeFiles(r.Owner, r.Name, change)
	must(t, "committing", err)
	return made.Commit.SHA
}

// Tip returns the commit that a branch is at.
func (r *Repo) Tip(t testing.TB, branch string) string {
	t.Helper()
	found, _, err := r.Admin.API.GetRepoBranch(r.Owner, r.Name, branch)
	must(t, "reading a branch", err)
	return found.Commit.ID
}

// Status returns a commit's latest status with that context; the zero Status if it has none.
func (r *Repo) Status(t testing.TB, commit, context string) (latest sdk.Status) {
	t.Helper()
	for _, status := range all(t, func(page sdk.ListOptions) ([]*sdk.Status, *sdk.Response, error) {
		return r.Admin.API.ListStatuses(r.Owner, r.Name, commit, sdk.ListStatusesOption{ListOptions: page})
	}) {
		if status.Context == context && status.ID > latest.ID {
			latest = *status
		}
	}
	return latest
}

// Issues lists the open and closed issues, without the pull requests.
func (r *Repo) Issues(t testing.TB) []*sdk.Issue {
	t.Helper()
	return all(t, func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		return r.Admin.API.ListRepoIssues(r.Owner, r.Name, sdk.ListIssueOption{ListOptions: page, State: sdk.StateAll, Type: sdk.IssueTypeIssue})
	})
}
