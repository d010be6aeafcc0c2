package gitea

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
	"mcplatch/scan"
	"mcplatch/scan/text"
)

const maxStatusDescription = 255

// statuses lists mcplatch's, the latest first. Gitea orders by whole seconds, so ids decide.
func (r *repository) statuses(ctx context.Context, commit string) ([]*sdk.Status, error) {
	const mostStatuses = 1000
	statuses, err := pages(mostStatuses, func(page sdk.ListOptions) ([]*sdk.Status, *sdk.Response, error) {
		return r.sdk(ctx).ListStatuses(r.owner, r.name, commit, sdk.ListStatusesOption{ListOptions: page})
	})
	statuses = slices.DeleteFunc(statuses, func(status *sdk.Status) bool { return status.Context != forge.StatusContext })
	slices.SortFunc(statuses, func(a, b *sdk.Status) int { return cmp.Compare(b.ID, a.ID) })
	return statuses, unlessTooLong(err)
}

func (r *repository) Status(ctx context.Context, commit string) (scan.Verdict, error) {
	statuses, err := r.statuses(ctx, commit)
	if len(statuses) == 0 || err != nil {
		return "", err
	}
	return verdictOf(statuses[0].State), nil
}

func verdictOf(state sdk.StatusState) scan.Verdict {
	return map[sdk.StatusState]scan.Verdict{sdk.StatusSuccess: scan.Pass, sdk.StatusFailure: scan.Fail, sdk.StatusError: scan.Incomplete}[state]
}

func (r *repository) StatusDescriptions(ctx context.Context, commit string) ([]string, error) {
	statuses, err := r.statuses(ctx, commit)
	return convert(statuses, func(status *sdk.Status) string { return status.Description }), err
}

func (r *repository) SetStatus(ctx context.Context, commit string, verdict scan.Verdict, description, detailsURL string) error {
	state := sdk.StatusError
	switch verdict {
	case scan.Pass:
		state = sdk.StatusSuccess
	case scan.Fail:
		state = sdk.StatusFailure
	}
	_, _, err := r.sdk(ctx).CreateStatus(r.owner, r.name, commit, sdk.CreateStatusOption{
		State: state, Context: forge.StatusContext, Description: text.Truncate(description, maxStatusDescription), TargetURL: detailsURL,
	})
	return explain(err)
}

func (r *repository) SetLabel(ctx context.Context, number int, on bool) error {
	if on {
		return r.addLabel(ctx, number)
	}
	labels, _, err := r.sdk(ctx).GetIssueLabels(r.owner, r.name, int64(number), sdk.ListLabelsOptions{})
	for _, label := range labels {
		if isOurs(label) && err == nil {
			_, err = r.sdk(ctx).DeleteIssueLabel(r.owner, r.name, int64(number), label.ID)
		}
	}
	return explain(err)
}

// addLabel checks the answer, since Gitea says yes to a label that it does not add.
func (r *repository) addLabel(ctx context.Context, number int) error {
	label, err := r.label(ctx)
	if err != nil {
		return err
	}
	labels, _, err := r.sdk(ctx).AddIssueLabels(r.owner, r.name, int64(number), sdk.IssueLabelsOption{Labels: []int64{label.ID}})
	if err == nil && !slices.ContainsFunc(labels, isOurs) {
		return fmt.Errorf("the label was not added: %w", forge.ErrDenied)
	}
	return explain(err)
}

// label finds the repository's label or its organisation's, or else makes one.
func (r *repository) label(ctx context.Context) (*sdk.Label, error) {
	labels, err := pagesUntil(maxListed, isOurs, func(page sdk.ListOptions) ([]*sdk.Label, *sdk.Response, error) {
		return r.sdk(ctx).ListRepoLabels(r.owner, r.name, sdk.ListLabelsOptions{ListOptions: page})
	})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(labels, isOurs) {
		// The owner may be a person, or closed to this token.
		labels, _ = pagesUntil(maxListed, isOurs, func(page sdk.ListOptions) ([]*sdk.Label, *sdk.Response, error) {
			return r.sdk(ctx).ListOrgLabels(r.owner, sdk.ListOrgLabelsOptions{ListOptions: page})
		})
	}
	if i := slices.IndexFunc(labels, isOurs); i >= 0 {
		return labels[i], nil
	}
	label, _, err := r.sdk(ctx).CreateLabel(r.owner, r.name, sdk.CreateLabelOption{
		Name: forge.Label, Color: "#b60205", Description: "What this hands to an agent needs a look",
	})
	return label, explain(err)
}

func isOurs(label *sdk.Label) bool { return valueOf(label).Name == forge.Label }

// Close goes through the issue, as the SDK's edit of a pull request would also send empty fields.
func (r *repository) Close(ctx context.Context, number int) error {
	_, _, err := r.sdk(ctx).EditIssue(r.owner, r.name, int64(number), sdk.EditIssueOption{State: new(sdk.StateClosed)})
	return explain(err)
}
