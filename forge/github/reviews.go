package github

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge"
)

// Reviews asks about edits only for those that hold a command.
func (r *repository) Reviews(ctx context.Context, number int) ([]forge.Comment, error) {
	reviews, err := pages(maxListed, func(page gh.ListOptions) ([]*gh.PullRequestReview, *gh.Response, error) {
		return r.api.PullRequests.ListReviews(ctx, r.owner, r.name, number, &page)
	})
	reviews = slices.DeleteFunc(reviews, func(review *gh.PullRequestReview) bool {
		return review.GetState() == "PENDING" || review.GetState() == "DISMISSED"
	})
	var commands []string
	for _, review := range reviews {
		if forge.HasCommand(review.GetBody()) {
			commands = append(commands, review.GetNodeID())
		}
	}
	edited := map[string]bool{}
	for ids := range slices.Chunk(commands, pageSize) {
		if err := r.learnEdits(ctx, ids, edited); errors.Is(err, forge.ErrNotFound) {
			break // only the REST API can be reached
		} else if err != nil {
			return nil, fmt.Errorf("asking whether the review was edited: %s", err.Error())
		}
	}
	return convert(reviews, func(review *gh.PullRequestReview) forge.Comment {
		wasEdited, known := edited[review.GetNodeID()]
		return forge.Comment{
			ID: review.GetID(), Author: accountOf(review.GetUser()), Body: review.GetBody(),
			Edited: wasEdited, MayBeEdited: !known, Created: review.GetSubmittedAt().Time,
		}
	}), err
}

// learnEdits notes which reviews were edited. Only GraphQL says.
func (r *repository) learnEdits(ctx context.Context, ids []string, edited map[string]bool) error {
	var reply struct {
		Data struct {
			Nodes []struct {
				ID           string
				LastEditedAt *time.Time
			}
		}
		Errors []struct{ Message string }
	}
	err := r.query(ctx, "query($ids: [ID!]!) { nodes(ids: $ids) { ... on PullRequestReview { id lastEditedAt } } }", map[string]any{"ids": ids}, &reply)
	if err == nil && (len(reply.Errors) > 0 || len(reply.Data.Nodes) != len(ids)) {
		return errors.New("GitHub's reply leaves some out")
	}
	for _, node := range reply.Data.Nodes {
		edited[node.ID] = node.LastEditedAt != nil
	}
	return err
}
