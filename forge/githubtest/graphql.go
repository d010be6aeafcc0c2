package githubtest

import (
	"fmt"
	"strings"
)

// graphQL answers one query: when the reviews with the given node ids were last edited.
func graphQL(c *call) reply {
	var in struct {
		Query     string
		Variables struct{ IDs []string }
	}
	if !c.decode(&in) || !strings.Contains(in.Query, "PullRequestReview") || !strings.Contains(in.Query, "lastEditedAt") {
		return ok(object{"errors": []object{{"message": "githubtest knows no such query"}}})
	}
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
	return ok(object{"data": object{"nodes": each(in.Variables.IDs, func(id string) object { return reviews[id] })}})
}
