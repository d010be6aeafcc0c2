package gitea

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
)

const (
	// maxActivities bounds the entries of the activity feed that are read for one pull request.
	maxActivities = 1000

	doubtLong       = "Gitea cannot show that it was not edited; write the command in a short comment of its own, or in a review"
	doubtUnrecorded = "Gitea cannot show that it was not edited, as the activity feed leaves it out. If the account or its activity is hidden, " +
		"write the command in a review, under Files Changed; otherwise write it again"
)

// checkComments finds the commands that were edited in the second in which they were written,
// which leaves their times as they were. The activity feed keeps how each comment first began.
func (r *repository) checkComments(ctx context.Context, comments []forge.Comment) error {
	first, days, budget := map[int64]string{}, map[string]bool{}, maxActivities
	for i := range slices.Backward(comments) {
		c := &comments[i]
		if c.Edited || !forge.HasCommand(c.Body) {
			continue
		}
		// Gitea gives times, and takes days, in its own zone.
		if day := c.Created.Format(time.DateOnly); !days[day] && budget > 0 {
			read, err := r.readFeed(ctx, day, comments, budget, first)
			if err != nil {
				return fmt.Errorf("asking whether a comment was edited: %w", err)
			}
			days[day], budget = true, budget-max(read, pageSize)
		}
		switch text, recorded := first[c.ID]; {
		case recorded && text == c.Body:
		case !recorded:
			c.Doubt = doubtUnrecorded
		case cutShort(text):
			c.Doubt = doubtLong
		default:
			c.Edited = true
		}
	}
	return nil
}

// readFeed notes the first texts of a day's comments, from its end back to the earliest command.
func (r *repository) readFeed(ctx context.Context, day string, comments []forge.Comment, limit int, first map[int64]string) (read int, err error) {
	earliest := comments[slices.IndexFunc(comments, func(c forge.Comment) bool {
		return c.Created.Format(time.DateOnly) == day && forge.HasCommand(c.Body)
	})]
	reached := func(a *sdk.Activity) bool { return a.Created.Before(earliest.Created) }
	feed, err := pagesUntil(limit, reached, func(page sdk.ListOptions) ([]*sdk.Activity, *sdk.Response, error) {
		return r.sdk(ctx).ListRepoActivityFeeds(r.owner, r.name, sdk.ListRepoActivityFeedsOptions{ListOptions: page, Date: day})
	})
	for _, activity := range feed {
		if _, text, ok := strings.Cut(activity.Content, "|"); ok && activity.OpType == "comment_pull" {
			first[activity.CommentID] = text
		}
	}
	if refused(err) {
		err = nil // every command is then in doubt
	}
	return len(feed), unlessTooLong(err)
}

// cutShort reports whether the feed may hold only the start of a comment. It keeps some 200 characters.
func cutShort(text string) bool {
	return strings.HasSuffix(text, "…") || strings.HasSuffix(text, "...")
}

// A timelineEntry is what people see of a comment or a review. The SDK's type lacks the review,
// and cannot hold a change of label.
type timelineEntry struct {
	Type     string    `json:"type"`
	ReviewID int64     `json:"review_id"`
	Body     string    `json:"body"`
	Created  time.Time `json:"created_at"`
	Updated  time.Time `json:"updated_at"`
}

// checkReviews marks a command as edited unless people still see it as it was submitted.
func (r *repository) checkReviews(ctx context.Context, number int, reviews []forge.Comment) error {
	unconfirmed := map[int64]*forge.Comment{}
	var since time.Time
	for i := range reviews {
		if review := &reviews[i]; forge.HasCommand(review.Body) {
			if review.Edited, unconfirmed[review.ID] = true, review; since.IsZero() || review.Created.Before(since) {
				since = review.Created
			}
		}
	}
	for page := 1; len(unconfirmed) > 0 && page <= maxListed/pageSize; page++ {
		var entries []timelineEntry
		query := fmt.Sprintf("since=%s&limit=%d&page=%d", url.QueryEscape(since.Format(time.RFC3339)), pageSize, page)
		if _, err := r.get(ctx, r.path("issues/%d/timeline?%s", number, query), &entries); err != nil || len(entries) == 0 {
			return err
		}
		for _, entry := range entries {
			if review := unconfirmed[entry.ReviewID]; review != nil && entry.Type == "review" {
				review.Edited = entry.Body != review.Body || entry.Updated.After(entry.Created)
				delete(unconfirmed, review.ID)
			}
		}
	}
	return nil
}
