package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Access says what a token may do. The zero value is a workflow's token with
// every permission on every repository.
type Access struct {
	// Login is who the token acts as; by default github-actions[bot].
	Login string
	// Repo, if set, is the only repository that the token can write to, and the
	// only private one that it can see.
	Repo string
	// ReadOnly is the token of a fork's pull request.
	ReadOnly bool
	// Permissions, if not nil, is a workflow's permissions block, such as
	// {"contents": "read", "pull-requests": "write"}.
	Permissions map[string]string
}

type token struct {
	Access
	user         *user
	owner        *user // of the installation, if it is an App's
	core, search quota
}

// quota counts requests in a fixed window.
type quota struct {
	name   string
	limit  int
	window time.Duration
	used   int
	reset  time.Time
}

// Token issues a new token. Each has its own rate limits: 1,000 requests an
// hour and 30 searches a minute.
func (s *Server) Token(access Access) string {
	defer s.lock()()
	secret := fmt.Sprintf("fake-token-%d", s.nextID())
	s.tokens[secret] = &token{
		Access: access,
		user:   s.user(cmp.Or(access.Login, "github-actions[bot]")),
		core:   quota{name: "core", limit: 1000, window: time.Hour},
		search: quota{name: "search", limit: 30, window: time.Minute},
	}
	return secret
}

// admit finds the caller and the repository, or refuses the request.
func (s *Server) admit(e endpoint, c *call) (refusal reply, refused bool) {
	writes := c.Method != http.MethodGet
	c.token = s.tokens[c.bearer()]
	switch {
	case e.permission == asApp:
		return reply{}, false
	case c.token == nil && c.bearer() != "":
		return failure(http.StatusUnauthorized, "Bad credentials"), true
	case c.token == nil && writes:
		return failure(http.StatusUnauthorized, "Requires authentication"), true
	case c.token != nil && !c.spend():
		return failure(http.StatusForbidden, "API rate limit exceeded"), true
	case c.PathValue("repo") == "":
		return reply{}, false
	}
	name := strings.ToLower(c.PathValue("owner") + "/" + c.PathValue("repo"))
	c.repo = cmp.Or(s.repos[name], s.renamed[name])
	if c.repo == nil || !c.token.sees(c.repo) {
		return notFound(), true
	}
	permission := e.permission
	if permission == onIssue {
		permission = "issues"
		if issue := c.issue(); issue != nil && issue.pull != nil {
			permission = "pull-requests"
		}
	}
	if !c.token.may(c.repo, permission, writes) {
		return notAccessible(), true
	}
	return reply{}, false
}

func notAccessible() reply {
	return failure(http.StatusForbidden, "Resource not accessible by integration")
}

func (t *token) covers(r *Repo) bool {
	return t != nil && (t.owner == nil || t.owner == r.owner) && (t.Repo == "" || strings.EqualFold(t.Repo, r.Name))
}

func (t *token) sees(r *Repo) bool { return !r.settings.Private || t.covers(r) }

func (t *token) may(r *Repo, permission string, writes bool) bool {
	if !writes {
		return !r.settings.Private || permission == "" || t.Permissions == nil ||
			t.Permissions[permission] == "read" || t.Permissions[permission] == "write"
	}
	return t.covers(r) && !t.ReadOnly && (t.Permissions == nil || t.Permissions[permission] == "write")
}

// spend takes one request from the token's quota, and says whether there was one.
func (c *call) spend() bool {
	q := &c.token.core
	if strings.HasPrefix(c.URL.Path, "/search/") {
		q = &c.token.search
	}
	if now := c.s.now(); !now.Before(q.reset) {
		q.used, q.reset = 0, now.Add(q.window)
	}
	q.used++
	c.header.Set("X-RateLimit-Resource", q.name)
	c.header.Set("X-RateLimit-Limit", strconv.Itoa(q.limit))
	c.header.Set("X-RateLimit-Remaining", strconv.Itoa(max(q.limit-q.used, 0)))
	c.header.Set("X-RateLimit-Reset", strconv.FormatInt(q.reset.Unix(), 10))
	return q.used <= q.limit
}
