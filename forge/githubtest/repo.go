package githubtest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

// Repo is a repository. Its default branch is main.
type Repo struct {
	Name string // owner/name
	ID   int64

	s *Server
	*store
	owner     *user
	fork      bool
	settings  Settings
	branches  map[string]*commit
	roles     map[*user]string
	issues    []*Issue // pull requests too; issues[n-1] has the number n
	labels    []string // those that exist, in lower case
	statuses  []Status
	uploads   []Upload
	checkRuns []CheckRun
}

// Settings are a repository's switches.
type Settings struct {
	Private        bool
	NoCodeScanning bool // uploads get 403
	NoIssues       bool // new issues get 410
	// TreeLimit is the number of entries at which a recursive tree is cut short;
	// 0 means GitHub's 100,000.
	TreeLimit int
}

// Status is a commit status.
type Status struct {
	SHA         string `json:"-"`
	Context     string `json:"context"`
	State       string `json:"state"`
	Description string `json:"description"`
	TargetURL   string `json:"target_url"`

	stamp
}

const defaultBranch = "main"

// Repo creates the public repository owner/name with one commit on main.
func (s *Server) Repo(name string, files Files) *Repo {
	defer s.lock()()
	if s.repos[strings.ToLower(name)] != nil {
		panic("githubtest: " + name + " exists")
	}
	r := s.addRepo(name, &store{blobs: map[string]string{}, trees: map[string][]entry{}, commits: map[string]*commit{}})
	r.branches[defaultBranch] = r.commit(nil, files)
	return r
}

func (s *Server) addRepo(name string, objects *store) *Repo {
	owner, _, _ := strings.Cut(name, "/")
	r := &Repo{Name: name, ID: s.nextID(), s: s, store: objects, owner: s.user(owner), branches: map[string]*commit{}}
	r.roles = map[*user]string{r.owner: "admin"}
	s.repos[strings.ToLower(name)] = r
	return r
}

// Configure replaces the repository's settings.
func (r *Repo) Configure(settings Settings) {
	defer r.s.lock()()
	r.settings = settings
}

// Grant gives a user a role: admin, maintain, write, triage or read. An empty
// role takes it away.
func (r *Repo) Grant(login, role string) {
	defer r.s.lock()()
	r.roles[r.s.user(login)] = role
}

// CreateLabel makes a label, as a maintainer does by hand.
func (r *Repo) CreateLabel(name string) {
	defer r.s.lock()()
	r.labels = append(r.labels, strings.ToLower(name))
}

// Commit adds a commit to a branch, and returns its SHA. A new branch starts at main.
func (r *Repo) Commit(branch string, files Files) string {
	defer r.s.lock()()
	r.branches[branch] = r.commit(cmp.Or(r.branches[branch], r.branches[defaultBranch]), files)
	return r.branches[branch].sha
}

// Tip returns the SHA of a branch or ref, or "" if there is none.
func (r *Repo) Tip(ref string) string {
	defer r.s.lock()()
	if c := r.resolve(ref); c != nil {
		return c.sha
	}
	return ""
}

// Statuses returns the statuses posted to a commit, oldest first.
func (r *Repo) Statuses(sha string) []Status {
	defer r.s.lock()()
	return r.statusesOf(sha)
}

func (r *Repo) statusesOf(sha string) []Status {
	return slices.DeleteFunc(slices.Clone(r.statuses), func(s Status) bool { return s.SHA != sha })
}

// resolve finds a commit by SHA, branch or ref.
func (r *Repo) resolve(name string) *commit {
	name = strings.TrimPrefix(name, "refs/")
	if name == "HEAD" {
		name = defaultBranch
	}
	for _, issue := range r.issues {
		switch p := issue.pull; {
		case p == nil:
		case name == p.ref("head"):
			return p.head
		case name == p.ref("merge"):
			return p.testMerge
		}
	}
	return cmp.Or(r.commits[name], r.branches[strings.TrimPrefix(name, "heads/")])
}

func (r *Repo) association(u *user) string {
	switch {
	case u == r.owner:
		return "OWNER"
	case r.roles[u] == "":
		return "NONE"
	case r.owner.Organization:
		return "MEMBER"
	}
	return "COLLABORATOR"
}

func getRepo(c *call) reply { return ok(c.repo.json()) }

func getPermission(c *call) reply {
	u := c.s.users[strings.ToLower(c.PathValue("username"))]
	if u == nil {
		return notFound()
	}
	role := c.repo.roles[u]
	if role == "" && !c.repo.settings.Private {
		role = "read"
	}
	coarse := map[string]string{"maintain": "write", "triage": "read", "": "none"}
	return ok(object{
		"permission": cmp.Or(coarse[role], role), "role_name": role,
		"user": c.s.userJSON(u).with(object{"role_name": role}),
	})
}

func createStatus(c *call) reply {
	status := Status{SHA: c.PathValue("sha"), Context: "default", stamp: c.s.stamp(c.token.user)}
	switch {
	case !c.decode(&status):
		return unparsable()
	case c.repo.commits[status.SHA] == nil:
		return failure(http.StatusUnprocessableEntity, "No commit found for SHA: "+status.SHA)
	case !slices.Contains([]string{"error", "failure", "pending", "success"}, status.State):
		return invalid("state", "state is not included in the list")
	case utf8.RuneCountInString(status.Description) > 140:
		return invalid("description", "description is too long (maximum is 140 characters)")
	}
	c.repo.statuses = append(c.repo.statuses, status)
	return created(c.repo.statusJSON(status))
}

func listStatuses(c *call) reply {
	at := c.repo.resolve(c.PathValue("ref"))
	if at == nil {
		return notFound()
	}
	statuses := c.repo.statusesOf(at.sha)
	slices.Reverse(statuses)
	return ok(page(c, statuses, c.repo.statusJSON))
}
