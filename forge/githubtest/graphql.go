package githubtest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// graphQL answers two queries: when reviews were last edited, and what blobs and a pull
// request's comments hold.
func graphQL(c *call) reply {
	var in struct {
		Query     string
		Variables struct {
			IDs         []string
			Owner, Name string
		}
	}
	switch {
	case !c.decode(&in):
	case strings.Contains(in.Query, "PullRequestReview") && strings.Contains(in.Query, "lastEditedAt"):
		return reviewEdits(c, in.Variables.IDs)
	case strings.Contains(in.Query, "repository(owner: $owner, name: $name)"):
		return repositoryFields(c, in.Variables.Owner+"/"+in.Variables.Name, in.Query)
	}
	return ok(object{"errors": []object{{"message": "githubtest knows no such query"}}})
}

var (
	blobField     = regexp.MustCompile(`(\w+): object\(oid: "(\w+)"\) \{ \.\.\. on Blob \{ text \} \}`)
	commentsField = regexp.MustCompile(`(\w+): pullRequest\(number: (\d+)\) \{ comments\(first: (\d+)(?:, after: "(\d+)")?\) ` +
		`\{ nodes \{ body \} pageInfo \{ hasNextPage endCursor \} \} \}`)
)

// repositoryFields gives no text for a binary file.
func repositoryFields(c *call, name, query string) reply {
	repo := c.s.repos[strings.ToLower(name)]
	if repo == nil || !c.token.sees(repo) || !c.token.may(repo, "contents", false) {
		return ok(object{"data": object{"repository": nil}, "errors": []object{{"type": "NOT_FOUND"}}})
	}
	fields := object{}
	for _, field := range blobField.FindAllStringSubmatch(query, -1) {
		switch contents, found := repo.blobs[field[2]]; {
		case !found:
			fields[field[1]] = nil
		case strings.Contains(contents, "\x00"):
			fields[field[1]] = object{"text": nil}
		default:
			fields[field[1]] = object{"text": contents}
		}
	}
	if field := commentsField.FindStringSubmatch(query); field != nil {
		fields[field[1]] = commentPage(c, repo, field[2], field[3], field[4])
	}
	return ok(object{"data": object{"repository": fields}})
}

// commentPage uses the count of the comments that went before as its cursor.
func commentPage(c *call, repo *Repo, number, first, after string) object {
	at := slices.IndexFunc(repo.issues, func(issue *Issue) bool { return issue.pull != nil && strconv.Itoa(issue.Number) == number })
	if at < 0 || !c.token.may(repo, "pull-requests", false) {
		return nil
	}
	comments := repo.issues[at].comments
	count, _ := strconv.Atoi(first)
	start, _ := strconv.Atoi(after)
	end := min(start+count, len(comments))
	return object{"comments": object{
		"nodes":    each(comments[min(start, end):end], func(comment Comment) object { return object{"body": comment.Body} }),
		"pageInfo": object{"hasNextPage": end < len(comments), "endCursor": strconv.Itoa(end)},
	}}
}

func reviewEdits(c *call, ids []string) reply {
	reviews := map[string]object{}
	for _, repo := range c.s.repos {
		for _, issue := range repo.issues {
			if issue.pull == nil || !c.token.sees(repo) {
				continue
			}
			for _, review := range issue.pull.reviews {
				id := fmt.Sprint("N_", review.ID)
				if reviews[id] = (object{"id": id, "lastEditedAt": nil}); review.Edits > 0 {
					reviews[id]["lastEditedAt"] = timeJSON(review.updated)
				}
			}
		}
	}
	return ok(object{"data": object{"nodes": each(ids, func(id string) object { return reviews[id] })}})
}
