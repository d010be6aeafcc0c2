package githubtest

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

type endpoint struct {
	// pattern is for http.ServeMux. Its wildcards are named as in GitHub's
	// OpenAPI description.
	pattern string
	// permission is what a token needs: read for GET, else write.
	permission string
	handle     func(*call) reply
}

// onIssue stands for "issues" or "pull-requests", whichever the number or
// comment in the path belongs to.
const onIssue = "issues or pull-requests"

func endpoints() []endpoint {
	const repo = " /repos/{owner}/{repo}"
	const pull, issue = repo + "/pulls/{pull_number}", repo + "/issues/{issue_number}"
	return []endpoint{
		{"GET /user", "", getViewer},
		{"GET /user/{account_id}", "", getUser},
		{"GET /users/{username}", "", getUser},
		{"GET /search/issues", "", searchIssues},
		{"POST /graphql", "", graphQL},

		{"GET" + repo, "", getRepo},
		{"GET" + repo + "/collaborators/{username}/permission", "", getPermission},
		{"GET" + repo + "/commits", "contents", listCommits},
		{"GET" + repo + "/commits/{ref...}", "contents", getCommit},
		{"GET" + repo + "/compare/{basehead...}", "contents", compare},
		{"GET" + repo + "/contents/{path...}", "contents", getContents},
		{"GET" + repo + "/git/blobs/{file_sha}", "contents", getBlob},
		{"GET" + repo + "/git/commits/{commit_sha}", "contents", getGitCommit},
		{"GET" + repo + "/git/ref/{ref...}", "contents", getRef},
		{"GET" + repo + "/git/matching-refs/{ref...}", "contents", listRefs},
		{"GET" + repo + "/git/trees/{tree_sha...}", "contents", getTree},
		{"GET" + repo + "/tarball/{ref...}", "contents", getTarball},

		{"GET" + repo + "/pulls", "pull-requests", listPulls},
		{"GET" + repo + "/commits/{commit_sha}/pulls", "pull-requests", listPullsOfCommit},
		{"GET" + pull, "pull-requests", withPull(getPull)},
		{"PATCH" + pull, "pull-requests", withPull(updatePull)},
		{"GET" + pull + "/files", "pull-requests", withPull(listPullFiles)},
		{"GET" + pull + "/reviews", "pull-requests", withPull(listReviews)},
		{"POST" + pull + "/reviews", "pull-requests", withPull(createReview)},
		{"GET" + pull + "/comments", "pull-requests", withPull(listReviewComments)},
		{"POST" + pull + "/comments", "pull-requests", withPull(createReviewComment)},
		{"PATCH" + repo + "/pulls/comments/{comment_id}", "pull-requests", changeReviewComment},
		{"DELETE" + repo + "/pulls/comments/{comment_id}", "pull-requests", changeReviewComment},

		{"GET" + repo + "/issues", "issues", listIssues},
		{"POST" + repo + "/issues", "issues", createIssue},
		{"GET" + issue, onIssue, withIssue(getIssue)},
		{"PATCH" + issue, onIssue, withIssue(updateIssue)},
		{"GET" + issue + "/comments", onIssue, withIssue(listComments)},
		{"POST" + issue + "/comments", onIssue, withIssue(createComment)},
		{"PATCH" + repo + "/issues/comments/{comment_id}", onIssue, withIssue(updateComment)},
		{"DELETE" + repo + "/issues/comments/{comment_id}", onIssue, withIssue(deleteComment)},
		{"GET" + issue + "/labels", onIssue, withIssue(listLabels)},
		{"POST" + issue + "/labels", onIssue, withIssue(addLabels)},
		{"DELETE" + issue + "/labels/{name}", onIssue, withIssue(removeLabel)},

		{"POST" + repo + "/statuses/{sha}", "statuses", createStatus},
		{"GET" + repo + "/commits/{ref}/statuses", "statuses", listStatuses},
		{"POST" + repo + "/code-scanning/sarifs", "security-events", uploadSARIF},
		{"GET" + repo + "/code-scanning/sarifs/{sarif_id}", "security-events", getUpload},
		{"GET" + repo + "/code-scanning/alerts", "security-events", listAlerts},
	}
}

func withIssue(handle func(*call, *Issue) reply) func(*call) reply {
	return func(c *call) reply {
		if issue := c.issue(); issue != nil {
			return handle(c, issue)
		}
		return notFound()
	}
}

func withPull(handle func(*call, *Pull) reply) func(*call) reply {
	return func(c *call) reply {
		if issue := c.repo.issue(c.number("pull_number")); issue != nil && issue.pull != nil {
			return handle(c, issue.pull)
		}
		return notFound()
	}
}

// issue is the issue or pull request that the path names, by its number or by
// one of its comments.
func (c *call) issue() *Issue {
	if id := c.number("comment_id"); id != 0 {
		for _, issue := range c.repo.issues {
			if indexOf(issue.comments, id) >= 0 {
				return issue
			}
		}
	}
	return c.repo.issue(c.number("issue_number"))
}

func (c *call) number(wildcard string) int64 {
	n, _ := strconv.ParseInt(c.PathValue(wildcard), 10, 64)
	return n
}

func (c *call) positive(parameter string, otherwise int) int {
	if n, err := strconv.Atoi(c.URL.Query().Get(parameter)); err == nil && n > 0 {
		return n
	}
	return otherwise
}

// page returns the page of items that was asked for, and links to the next.
func page[T any](c *call, items []T, show func(T) object) []object {
	size, number := min(c.positive("per_page", 30), 100), c.positive("page", 1)
	if last := (len(items) + size - 1) / size; number < last {
		link := func(n int, relation string) string {
			query := c.URL.Query()
			query.Set("page", strconv.Itoa(n))
			path, _, _ := strings.Cut(c.RequestURI, "?")
			return fmt.Sprintf(`<%s%s?%s>; rel=%q`, c.s.URL, path, query.Encode(), relation)
		}
		c.header.Set("Link", link(number+1, "next")+", "+link(last, "last"))
	}
	return each(items[min((number-1)*size, len(items)):min(number*size, len(items))], show)
}

func each[T any](items []T, show func(T) object) []object {
	shown := make([]object, len(items))
	for i, item := range items {
		shown[i] = show(item)
	}
	return shown
}

func escapePath(path string) string { return (&url.URL{Path: path}).EscapedPath() }
