package forge

import (
	"context"
	"errors"
	"slices"
	"strings"

	"mcplatch/forge/internal/patch"
	"mcplatch/scan"
	"mcplatch/scan/render"
)

const (
	// lineMarker is followed by the ids of the findings that the comment covers.
	lineMarker = markerStart + "findings "
	// The report has every finding; these only point at the worst.
	maxLineComments, maxPerLine = 10, 3
)

// publishLines comments on the lines of the blocking findings that have no comment yet.
func (p *pullRun) publishLines(ctx context.Context) {
	places := p.blockingPlaces()
	if len(places) == 0 {
		return
	}
	commented, err := p.commentedFindings(ctx)
	if err != nil {
		p.reportWrite("read the review comments", p.needs().Comment, err)
		return
	}
	var onLines, onFiles []LineComment
	for _, findings := range places {
		findings = slices.DeleteFunc(findings, func(f scan.Finding) bool { return commented[f.ID] })
		if len(findings) == 0 {
			continue
		}
		comment := lineComment(findings)
		// Without hunks there is no telling whether the diff shows the line, so it is tried.
		if hunks := p.change.patches[comment.Path].Hunks; comment.Line > 0 && (hunks == "" || patch.Parse(hunks).Shows(comment.Line)) {
			onLines = append(onLines, comment)
		} else {
			onFiles = append(onFiles, comment)
		}
	}
	// The host rejects the whole review if it cannot place one line. Then each comment goes on its
	// file.
	if err = p.addLineComments(ctx, onLines); errors.Is(err, ErrRejected) {
		onFiles, err = append(onLines, onFiles...), nil
	}
	for _, comment := range onFiles {
		if comment.Line = 0; err == nil {
			err = p.addLineComments(ctx, []LineComment{comment})
		}
	}
	p.reportWrite("comment on the blocking lines", p.needs().Comment, err)
}

// blockingPlaces groups the blocking findings in edited files by line, worst first.
func (p *pullRun) blockingPlaces() [][]scan.Finding {
	edited := map[string]bool{}
	for _, edit := range p.change.Edits {
		edited[edit.After.Path] = edit.After.Exists()
	}
	var places [][]scan.Finding
	for _, finding := range p.Report.Findings {
		if !finding.Blocking || !edited[finding.At.File] {
			continue
		}
		i := slices.IndexFunc(places, func(place []scan.Finding) bool {
			return place[0].At.File == finding.At.File && place[0].At.Line == finding.At.Line
		})
		if i < 0 && len(places) < maxLineComments {
			places = append(places, []scan.Finding{finding})
		} else if i >= 0 && len(places[i]) < maxPerLine {
			places[i] = append(places[i], finding)
		}
	}
	return places
}

func lineComment(findings []scan.Finding) LineComment {
	var ids, parts []string
	for _, finding := range findings {
		ids, parts = append(ids, finding.ID), append(parts, render.FindingMarkdown(finding))
	}
	body := lineMarker + strings.Join(ids, " ") + markerEnd + strings.Join(parts, "\n---\n\n")
	return LineComment{Path: findings[0].At.File, Line: findings[0].At.Line, Body: body}
}

func (p *pullRun) commentedFindings(ctx context.Context) (map[string]bool, error) {
	comments, err := p.Repository.Conversation.LineComments(ctx, p.Pull.Number)
	if err != nil {
		return nil, err
	}
	own, err := p.own(ctx, comments, lineMarker)
	commented := map[string]bool{}
	for _, comment := range own {
		ids, _, _ := strings.Cut(strings.TrimPrefix(comment.Body, lineMarker), markerEnd)
		for id := range strings.FieldsSeq(ids) {
			commented[id] = true
		}
	}
	return commented, err
}

func (p *pullRun) addLineComments(ctx context.Context, comments []LineComment) error {
	if len(comments) == 0 {
		return nil
	}
	conversation := p.Repository.Conversation
	return createOnce(func() error { return conversation.AddLineComments(ctx, p.Pull.Number, p.Commit, comments) }, func() (bool, error) {
		existing, err := conversation.LineComments(ctx, p.Pull.Number)
		return containsBody(existing, comments[0].Body), err
	})
}
