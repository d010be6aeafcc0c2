package githubtest

import (
	"fmt"
	"regexp"
	"strings"
)

// graphQL answers two queries: when reviews were last edited, and what blobs hold.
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
		return blobTexts(c, in.Variables.Owner+"/"+in.Variables.Name, in.Query)
	}
	return ok(object{"errors": []object{{"message": "githubtest knows no such query"}}})
}

var blobField = regexp.MustCompile(`(\w+): object\(oid: "(\w+)"\) \{ \.\.\. on Blob \{ text \} \}`)

// blobTexts gives no text for a binary file.
func blobTexts(c *call, name, query string) reply {
	repo := c.s.repos[strings.ToLower(name)]
	if repo == nil || !c.token.sees(repo) || !c.token.may(repo, "contents", false) {
		return ok(object{"data": object{"repository": nil}, "errors": []object{{"type": "NOT_FOUND"}}})
	}
	blobs := object{}
	for _, field := range blobField.FindAllStringSubmatch(query, -1) {
		switch contents, found := repo.blobs[field[2]]; {
		case !found:
			blobs[field[1]] = nil
		case strings.Contains(contents, "\x00"):
			blobs[field[1]] = object{"text": nil}
		default:
			blobs[field[1]] = object{"text": contents}
		}
	}
	return ok(object{"data": object{"repository": blobs}})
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
