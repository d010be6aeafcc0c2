package github

import (
	"context"
	"errors"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge"
	"mcplatch/forge/internal/patch"
	"mcplatch/scan"
	"mcplatch/scan/extract"
)

func (r *repository) Tip(ctx context.Context, branch string) (string, error) {
	ref, _, err := r.api.Git.GetRef(ctx, r.owner, r.name, "heads/"+branch)
	if err != nil {
		return "", explain(err)
	}
	if ref.GetObject().GetSHA() == "" {
		return "", errors.New("GitHub's reply names no commit")
	}
	return ref.GetObject().GetSHA(), nil
}

func (r *repository) Compare(ctx context.Context, base, head string) (forge.Comparison, error) {
	c, _, err := r.api.Repositories.CompareCommits(ctx, r.owner, r.name, base, head, nil)
	if err = explain(err); gaveUp(err) {
		return r.compareHistories(ctx, base, head, err)
	} else if err != nil {
		return forge.Comparison{}, err
	}
	if c.GetMergeBaseCommit().GetSHA() == "" {
		return forge.Comparison{}, errors.New("GitHub's reply names no merge base")
	}
	r.objects.learnDelta(head, c)
	return forge.Comparison{
		MergeBase: c.GetMergeBaseCommit().GetSHA(),
		Patches:   convert(c.Files, r.learnPatch),
		Commits:   convert(c.Commits, commitOf),
	}, nil
}

// learnPatch spares the request for a file that its hunks show in full, as they
// do a new one. Only the right text has the right id, so a wrong guess is never
// read. A config is always fetched, as the budget allows for that.
func (r *repository) learnPatch(file *gh.CommitFile) forge.Patch {
	p := patchOf(file)
	if hunks := patch.Parse(p.Hunks); hunks.Shows(1) && len(extract.Configs([]scan.File{{Path: p.Path}})) == 0 {
		before, after := hunks.Sides()
		for _, content := range []string{before, before + "\n", after, after + "\n"} {
			r.objects.keepContent([]byte(content))
		}
	}
	if p.Hunks != "" && file.GetStatus() != "added" {
		r.objects.hunks.Keep(p.Blob, []byte(p.Hunks), maxCachedBytes)
	}
	return p
}

func patchOf(file *gh.CommitFile) forge.Patch {
	p := forge.Patch{Path: file.GetFilename(), Blob: file.GetSHA(), Hunks: file.GetPatch(), Renamed: file.GetPreviousFilename() != ""}
	if strings.Count(p.Hunks, "\n+") < file.GetAdditions() {
		p.Hunks = "" // cut short, so it could hide anything
	}
	return p
}
