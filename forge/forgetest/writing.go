package forgetest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"mcplatch/forge"
	"mcplatch/scan"
)

const command = "/mcplatch approve 0123456789abcdef0123456789abcdef"

func (s *suite) comments(t *testing.T) {
	r, ctx, number := s.Repository(t), t.Context(), s.pull.Number()
	honest := s.pull.Comment(t, Maintainer, "Looks fine.\r\n\r\n"+command+"\n")
	edited := s.pull.Comment(t, Stranger, "Thanks.")
	s.pull.Edit(t, edited, command)
	for i := range many {
		s.pull.Comment(t, Stranger, fmt.Sprint("Comment ", i))
	}
	must(t, r.Conversation.SaveComment(ctx, number, 0, "First."))
	comments, err := r.Conversation.Comments(ctx, number)
	must(t, err)
	must(t, r.Conversation.SaveComment(ctx, number, comments[len(comments)-1].ID, "Second."))
	wraps(t, "editing a comment that is gone", r.Conversation.SaveComment(ctx, number, 987654, "Third."), forge.ErrNotFound)

	comments, err = r.Conversation.Comments(ctx, number)
	must(t, err)
	if len(comments) != many+3 {
		t.Fatalf("%d comments, want %d", len(comments), many+3)
	}
	if c := comments[0]; c.ID != honest || c.Author != s.Account(Maintainer) || c.Edited || c.Doubt != "" {
		t.Errorf("the maintainer's own words: %+v", c)
	}
	if c := comments[1]; c.ID != edited || c.Author != s.Account(Stranger) || !c.Edited {
		t.Errorf("the edited comment: %+v", c)
	}
	self, err := r.People.Self(ctx)
	must(t, err)
	if c := comments[many+2]; c.Body != "Second." || !c.Author.Bot && c.Author != self {
		t.Errorf("the bot's comment: %+v; the bot is %+v", c, self)
	}

	s.pull.Review(t, command)
	reviews, err := r.Conversation.Reviews(ctx, number)
	must(t, err)
	if len(reviews) != 1 || reviews[0].Body != command || reviews[0].Author != s.Account(Maintainer) || reviews[0].Edited {
		t.Errorf("reviews: %+v", reviews)
	}
}

func (s *suite) lineComments(t *testing.T) {
	conversation, ctx, number := s.Repository(t).Conversation, t.Context(), s.pull.Number()
	want := []forge.LineComment{{Path: configPath, Line: 3, Body: "The name."}, {Path: configPath, Line: 4, Body: "The address."}}
	must(t, conversation.AddLineComments(ctx, number, s.pull.Head(), want))
	shown := s.pull.LineComments(t)
	slices.SortFunc(shown, func(a, b forge.LineComment) int { return a.Line - b.Line })
	equal(t, "shown", fmt.Sprint(shown), fmt.Sprint(want))

	must(t, conversation.AddLineComments(ctx, number, s.pull.Head(), []forge.LineComment{{Path: configPath, Body: "The file."}}))
	listed, err := conversation.LineComments(ctx, number)
	must(t, err)
	equal(t, "listed", len(listed), 3)
}

func (s *suite) statuses(t *testing.T) {
	marks, ctx := s.Repository(t).Marks, t.Context()
	verdicts := []scan.Verdict{scan.Fail, scan.Incomplete, scan.Pass}
	const count = 12
	for i := range count {
		must(t, marks.SetStatus(ctx, s.pull.Head(), verdicts[i%3], fmt.Sprint("Run ", i), "https://ci.example/run"))
		shown, err := marks.Status(ctx, s.pull.Head())
		must(t, err)
		equal(t, "status", shown, verdicts[i%3])
	}
	must(t, marks.SetStatus(ctx, s.pull.Head(), scan.Pass, strings.Repeat("Too long. ", 100), ""))
	descriptions, err := marks.(forge.StatusLog).StatusDescriptions(ctx, s.pull.Head())
	must(t, err)
	if len(descriptions) != count+1 || descriptions[1] != fmt.Sprint("Run ", count-1) || descriptions[count] != "Run 0" {
		t.Errorf("descriptions, the latest first: %q", descriptions)
	}
}

// label starts in a repository that lacks the label.
func (s *suite) label(t *testing.T) {
	r := s.Repository(t)
	for _, on := range []bool{false, true, true, false, true} {
		must(t, r.Marks.SetLabel(t.Context(), s.pull.Number(), on))
		pull, err := r.Pulls.Get(t.Context(), s.pull.Number())
		must(t, err)
		equal(t, "labels", strings.Join(pull.Labels, ","), map[bool]string{true: forge.Label}[on])
	}
}

func (s *suite) issues(t *testing.T) {
	issues, ctx := s.Repository(t).Issues, t.Context()
	bodies := func(list func(context.Context) ([]forge.Comment, error)) (all string, number int) {
		found, err := list(ctx)
		must(t, err)
		for _, issue := range found {
			all, number = all+issue.Body, int(issue.ID)
		}
		return all, number
	}
	must(t, issues.SaveIssue(ctx, 0, "Drift", "First.", true))
	open, number := bodies(issues.OpenIssues)
	equal(t, "open issues", open, "First.")
	must(t, issues.SaveIssue(ctx, number, "Drift", "Second.", false))
	open, _ = bodies(issues.OpenIssues)
	closed, _ := bodies(issues.ClosedIssues)
	equal(t, "open and closed issues", open+"|"+closed, "|Second.")
	must(t, issues.SaveIssue(ctx, number, "Drift", "Third.", true))
	open, _ = bodies(issues.OpenIssues)
	equal(t, "reopened issues", open, "Third.")
}

func (s *suite) ending(t *testing.T) {
	r, ctx := s.Repository(t), t.Context()
	other := s.Propose(t, Files{"other.txt": "Unwanted.\n"})
	must(t, r.Marks.Close(ctx, other.Number()))
	s.pull.Merge(t)
	for pull, merged := range map[Pull]bool{other: false, s.pull: true} {
		got, err := r.Pulls.Get(ctx, pull.Number())
		must(t, err)
		if got.Open || got.Merged != merged || got.Head != pull.Head() {
			t.Errorf("want it closed, and merged to be %v: %+v", merged, got)
		}
		comparison, err := r.Code.Compare(ctx, got.Base, got.Head)
		must(t, err)
		equal(t, "its change can still be read", len(comparison.Commits) > 0 && comparison.MergeBase != got.Head, true)
	}

	log := r.Code.(forge.Log)
	tip, err := r.Code.Tip(ctx, "main")
	must(t, err)
	revisions, err := log.Revisions(ctx, tip, configPath)
	must(t, err)
	if len(revisions) < 2 || revisions[len(revisions)-1].ID != s.start || len(revisions[0].Parents) == 0 {
		t.Fatalf("revisions, the latest first: %+v", revisions)
	}
	for commit, want := range map[string]bool{revisions[0].ID: true, tip: true, s.start: false, s.base: false} {
		merged, err := log.Merged(ctx, commit)
		must(t, err)
		equal(t, commit+" came with a pull request", merged, want)
	}
	revisions, err = log.Revisions(ctx, tip, "never.txt")
	must(t, err)
	equal(t, "revisions of a file that never was", len(revisions), 0)
}
