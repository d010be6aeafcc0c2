package githubtest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const maxBody = 65536

// Issue is an issue, or the side of a pull request that is one.
type Issue struct {
	Number int

	stamp
	repo        *Repo
	pull        *Pull // nil for a plain issue
	title, body string
	closed      time.Time
	labels      []string
	comments    []Comment
}

// Comment is a comment, a review or a review comment.
type Comment struct {
	ID     int64
	Author string
	Body   string
	Edits  int

	State  string // of a review: COMMENTED, APPROVED, CHANGES_REQUESTED or PENDING
	Commit string // of a review or review comment
	Path   string // of a review comment
	Line   int    // of a review comment; 0 if it is on the whole file

	stamp
	review int64
	side   string
}

// stamp says who made something, and when.
type stamp struct {
	id               int64
	author           *user
	created, updated time.Time
}

func (s *Server) stamp(author *user) stamp {
	return stamp{id: s.nextID(), author: author, created: s.now(), updated: s.now()}
}

func (s *Server) comment(author *user, body string) Comment {
	made := s.stamp(author)
	return Comment{ID: made.id, Author: author.Login, Body: body, stamp: made}
}

// edit moves the time of the last update even when the clock has not moved.
func (c *Comment) edit(body string, now time.Time) {
	c.Body, c.updated = body, c.updated.Add(time.Second)
	c.Edits++
	if now.After(c.updated) {
		c.updated = now
	}
}

func indexOf(comments []Comment, id int64) int {
	return slices.IndexFunc(comments, func(c Comment) bool { return c.ID == id })
}

// OpenIssue opens a plain issue.
func (r *Repo) OpenIssue(author, title, body string) *Issue {
	defer r.s.lock()()
	return r.addIssue(r.s.user(author), title, body)
}

// Issues returns the plain issues, open and closed, oldest first.
func (r *Repo) Issues() []*Issue {
	defer r.s.lock()()
	return slices.DeleteFunc(slices.Clone(r.issues), func(i *Issue) bool { return i.pull != nil })
}

func (r *Repo) addIssue(author *user, title, body string) *Issue {
	issue := &Issue{Number: len(r.issues) + 1, stamp: r.s.stamp(author), repo: r, title: title, body: body}
	r.issues = append(r.issues, issue)
	return issue
}

func (r *Repo) issue(number int64) *Issue {
	if number < 1 || number > int64(len(r.issues)) {
		return nil
	}
	return r.issues[number-1]
}

// Text returns the title and the body.
func (i *Issue) Text() (title, body string) {
	defer i.repo.s.lock()()
	return i.title, i.body
}

// Close closes the issue or pull request.
func (i *Issue) Close() {
	defer i.repo.s.lock()()
	i.closed = i.repo.s.now()
}

// Reopen undoes Close.
func (i *Issue) Reopen() {
	defer i.repo.s.lock()()
	i.closed = time.Time{}
}

// Closed says whether the issue or pull request is closed.
func (i *Issue) Closed() bool {
	defer i.repo.s.lock()()
	return !i.closed.IsZero()
}

// Comment adds a comment to the conversation, and returns its id.
func (i *Issue) Comment(author, body string) int64 {
	defer i.repo.s.lock()()
	return i.addComment(i.repo.s.user(author), body).ID
}

func (i *Issue) addComment(author *user, body string) Comment {
	comment := i.repo.s.comment(author, body)
	i.comments, i.updated = append(i.comments, comment), comment.created
	return comment
}

// Edit rewrites a comment or a review. As on GitHub, the REST API shows that a
// comment was edited, but only GraphQL that a review was.
func (i *Issue) Edit(id int64, body string) {
	defer i.repo.s.lock()()
	list := i.comments
	if indexOf(list, id) < 0 {
		list = i.pull.reviews
	}
	list[indexOf(list, id)].edit(body, i.repo.s.now())
}

// Delete removes a comment from the conversation.
func (i *Issue) Delete(id int64) {
	defer i.repo.s.lock()()
	i.comments = without(i.comments, id)
}

func without(comments []Comment, id int64) []Comment {
	return slices.DeleteFunc(comments, func(c Comment) bool { return c.ID == id })
}

// Comments returns the conversation, oldest first.
func (i *Issue) Comments() []Comment {
	defer i.repo.s.lock()()
	return slices.Clone(i.comments)
}

// Labels returns the labels in the order in which they were added.
func (i *Issue) Labels() []string {
	defer i.repo.s.lock()()
	return slices.Clone(i.labels)
}

func (i *Issue) state() string {
	if i.closed.IsZero() {
		return "open"
	}
	return "closed"
}

func tooLong(body string) bool { return utf8.RuneCountInString(body) > maxBody }

const bodyTooLong = "Body is too long (maximum is 65536 characters)"

// listed filters and orders a repository's issues as a list's parameters ask.
func (c *call) listed(keep func(*Issue) bool) []*Issue {
	query := c.URL.Query()
	state := cmp.Or(query.Get("state"), "open")
	issues := slices.DeleteFunc(slices.Clone(c.repo.issues), func(i *Issue) bool {
		return state != "all" && state != i.state() || !keep(i)
	})
	order(issues, query.Get("sort"), query.Get("direction"))
	return issues
}

func order(issues []*Issue, by, direction string) {
	slices.SortFunc(issues, func(a, b *Issue) int {
		if by == "updated" && !a.updated.Equal(b.updated) {
			return a.updated.Compare(b.updated)
		}
		return cmp.Or(a.created.Compare(b.created), cmp.Compare(a.id, b.id))
	})
	if direction != "asc" {
		slices.Reverse(issues)
	}
}

// listIssues includes pull requests, as GitHub does.
func listIssues(c *call) reply {
	query := c.URL.Query()
	issues := c.listed(func(i *Issue) bool {
		for label := range strings.SplitSeq(query.Get("labels"), ",") {
			if label != "" && i.label(label) < 0 {
				return false
			}
		}
		return !query.Has("creator") || strings.EqualFold(query.Get("creator"), i.author.Login)
	})
	return ok(page(c, issues, (*Issue).json))
}

type issueRequest struct {
	Title, Body, State *string
	Labels             []string
}

func createIssue(c *call) reply {
	var in issueRequest
	switch {
	case c.repo.settings.NoIssues:
		return failure(http.StatusGone, "Issues are disabled for this repo")
	case !c.decode(&in):
		return unparsable()
	case in.Title == nil:
		return invalid("title", "title is missing")
	case in.Body != nil && tooLong(*in.Body):
		return invalid("body", bodyTooLong)
	}
	issue := c.repo.addIssue(c.token.user, "", "")
	issue.apply(in)
	return created(issue.json())
}

func getIssue(_ *call, i *Issue) reply { return ok(i.json()) }

func updateIssue(c *call, i *Issue) reply {
	var in issueRequest
	switch {
	case !c.decode(&in):
		return unparsable()
	case in.Body != nil && tooLong(*in.Body):
		return invalid("body", bodyTooLong)
	}
	i.apply(in)
	return ok(i.json())
}

func (i *Issue) apply(in issueRequest) {
	i.title, i.body = *cmp.Or(in.Title, &i.title), *cmp.Or(in.Body, &i.body)
	i.updated = i.repo.s.now()
	if in.Labels != nil {
		i.labels = in.Labels
	}
	switch *cmp.Or(in.State, new(string)) {
	case "open":
		i.closed = time.Time{}
	case "closed":
		i.closed = i.updated
	}
}

func listComments(c *call, i *Issue) reply { return ok(page(c, i.comments, i.commentJSON)) }

// withBody hands the body of a comment to use, unless GitHub would refuse it.
func (c *call) withBody(use func(body string) reply) reply {
	var in struct{ Body string }
	switch {
	case !c.decode(&in):
		return unparsable()
	case strings.TrimSpace(in.Body) == "":
		return invalid("body", "Body cannot be blank")
	case tooLong(in.Body):
		return invalid("body", bodyTooLong)
	}
	return use(in.Body)
}

func createComment(c *call, i *Issue) reply {
	return c.withBody(func(body string) reply { return created(i.commentJSON(i.addComment(c.token.user, body))) })
}

func updateComment(c *call, i *Issue) reply {
	return c.withBody(func(body string) reply {
		comment := &i.comments[indexOf(i.comments, c.number("comment_id"))]
		comment.edit(body, c.s.now())
		return ok(i.commentJSON(*comment))
	})
}

func deleteComment(c *call, i *Issue) reply {
	i.comments = without(i.comments, c.number("comment_id"))
	return reply{status: http.StatusNoContent}
}

func (i *Issue) label(name string) int {
	return slices.IndexFunc(i.labels, func(label string) bool { return strings.EqualFold(label, name) })
}

func listLabels(c *call, i *Issue) reply { return ok(page(c, i.labels, i.repo.labelJSON)) }

func addLabels(c *call, i *Issue) reply {
	var in struct{ Labels []string }
	if !c.decode(&in.Labels) && !c.decode(&in) {
		return unparsable()
	}
	for _, name := range in.Labels {
		if utf8.RuneCountInString(name) > 50 {
			return invalid("name", "name is too long (maximum is 50 characters)")
		}
		// Whoever may label a pull request cannot therefore create a label.
		if !slices.Contains(c.repo.labels, strings.ToLower(name)) {
			if !c.token.may(c.repo, "issues", true) {
				return notAccessible()
			}
			c.repo.labels = append(c.repo.labels, strings.ToLower(name))
		}
		if i.label(name) < 0 {
			i.labels = append(i.labels, name)
		}
	}
	return ok(each(i.labels, i.repo.labelJSON))
}

func removeLabel(c *call, i *Issue) reply {
	at := i.label(c.PathValue("name"))
	if at < 0 {
		return failure(http.StatusNotFound, "Label does not exist")
	}
	i.labels = slices.Delete(i.labels, at, at+1)
	return ok(each(i.labels, i.repo.labelJSON))
}
