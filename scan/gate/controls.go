package gate

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"mcplatch/internal/decode"
	"mcplatch/internal/source"
	"mcplatch/scan"
	"mcplatch/scan/pin"
)

// controlEdits finds the edits to the lock file, the policy and the CI files that run mcplatch.
func controlEdits(ctx context.Context, in Input) ([]scan.ControlEdit, error) {
	policyPaths := slices.Concat(usualPolicyPaths(), in.policyPaths())
	gitlab, err := readGitLabSides(ctx, in)
	if err != nil {
		return nil, err
	}
	var found []scan.ControlEdit
	for _, edit := range splitRenames(in.Edits) {
		name := cmp.Or(edit.After.Path, edit.Before.Path)
		control, ok := controlAt(name, policyPaths)
		if !ok && !gitlab.hold(name) {
			continue
		}
		before, err := controlText(ctx, in.MergeBase, edit.Before)
		if err != nil {
			return nil, err
		}
		after, err := controlText(ctx, in.Head, edit.After)
		if err != nil {
			return nil, err
		}
		unchanged := edit.Before.Exists() && edit.After.Exists() && after.problem == nil && bytes.Equal(before.text, after.text)
		unrelated := control == scan.WorkflowControl && !runsMcplatch(before.text) && !runsMcplatch(after.text) && !gitlab.steerMcplatch(name)
		if !unchanged && !unrelated {
			found = append(found, describeControl(control, name, edit, before, after))
		}
	}
	return found, nil
}

// splitRenames makes a deletion and an addition of each rename, since a
// control file works only in its place.
func splitRenames(edits []scan.Edit) []scan.Edit {
	var split []scan.Edit
	for _, edit := range edits {
		if edit.Before.Exists() && edit.After.Exists() && edit.Before.Path != edit.After.Path {
			split = append(split, scan.Edit{Before: edit.Before}, scan.Edit{After: edit.After})
		} else {
			split = append(split, edit)
		}
	}
	return split
}

func controlAt(name string, policyPaths []string) (scan.Control, bool) {
	is := func(other string) bool { return strings.EqualFold(name, other) }
	// A proxy that is started in a subdirectory takes the nearest lock file, and the policy beside it.
	nested := func(other string) bool {
		folded := strings.ToLower("/" + name)
		return strings.HasSuffix(folded, "/"+other) && !strings.Contains(folded, "/testdata/") && !strings.Contains(folded, "/fixtures/")
	}
	switch {
	case nested(scan.LockPath):
		return scan.LockControl, true
	case slices.ContainsFunc(policyPaths, is) || nested(scan.PolicyPath):
		return scan.PolicyControl, true
	}
	return scan.WorkflowControl, isPipeline(name)
}

// controlContent is one side of a control file, with the differences that
// editors make taken out.
type controlContent struct {
	text    []byte
	problem error
}

func controlText(ctx context.Context, tree scan.Tree, file scan.File) (controlContent, error) {
	if !file.Exists() {
		return controlContent{}, nil
	}
	data, problem, err := readControl(ctx, tree, file, pin.MaxSize)
	if problem == nil && err == nil {
		data, problem = decode.Text(data)
	}
	return controlContent{bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), problem}, err
}

func describeControl(control scan.Control, name string, edit scan.Edit, before, after controlContent) scan.ControlEdit {
	described := scan.ControlEdit{Control: control, At: scan.Location{File: name}, New: !edit.Before.Exists()}
	if !edit.After.Exists() {
		return described
	}
	described.At = firstDifference(name, before.text, after.text)
	described.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256(after.text))
	problem := after.problem
	switch {
	case problem != nil:
		described.Digest = "unread:" + edit.After.ID
	case control == scan.PolicyControl:
		_, problem = ParsePolicy(name, after.text)
	case control == scan.LockControl:
		var proposed *pin.Lock
		if proposed, problem = pin.Parse(after.text); problem == nil {
			old, _ := pin.Parse(before.text) // an absent or broken lock pins nothing
			described.Summary = summarizePins(pinEdits(pinsOf(old), proposed.Pins))
		}
	}
	if problem != nil {
		described.Problem = problem.Error()
	}
	return described
}

func firstDifference(name string, before, after []byte) scan.Location {
	old, lines := bytes.Split(before, []byte("\n")), bytes.Split(bytes.TrimSuffix(after, []byte("\n")), []byte("\n"))
	i := 0
	for i < len(old) && i < len(lines)-1 && bytes.Equal(old[i], lines[i]) {
		i++
	}
	at := scan.Location{File: name, Line: i + 1}
	if len(lines[i]) <= source.LongestLine {
		at.Source = string(lines[i])
	}
	return at
}
