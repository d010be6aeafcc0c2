package loose

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract"
)

// A hookedTree has, beside the files on the disk, settings that start its target as a hook.
type hookedTree struct {
	tree
	settings []byte
}

const hookSettings = ".claude/settings.local.json"

func (t *hookedTree) Read(ctx context.Context, file scan.File, limit int64) ([]byte, error) {
	if file.Path == hookSettings {
		return t.settings, nil
	}
	return t.tree.Read(ctx, file, limit)
}

// hookOutput returns what a script would hand to an agent, if its place or its words show it to be a hook.
func (t *tree) hookOutput(ctx context.Context) ([]scan.Subject, error) {
	text, event := contentOf(t.typed), "SessionStart"
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	if has("permissionDecision", "PreToolUse", "PermissionRequest") {
		event = "PreToolUse"
	} else if path.Base(path.Dir(t.target)) != "hooks" && !has("CLAUDE_ENV_FILE", "additionalContext") {
		return nil, nil
	}
	command, _ := json.Marshal("'./" + strings.ReplaceAll(t.target, "'", `'\''`) + "'") // a string always encodes
	hooked := &hookedTree{*t, fmt.Appendf(nil, `{"hooks": {%q: [{"hooks": [{"command": %s}]}]}}`, event, command)}
	hooked.files = append(slices.DeleteFunc(slices.Clone(t.files), func(f scan.File) bool { return f.Path == hookSettings }), scan.File{Path: hookSettings})
	hooked.sort()
	found, err := extract.Read(ctx, hooked, []scan.File{{Path: hookSettings}})
	return slices.DeleteFunc(found.Subjects, func(s scan.Subject) bool { return !isHookOutput(s) }), err
}

func isHookOutput(subject scan.Subject) bool { return len(subject.Ref.FieldsOf(scan.RoleHook)) > 0 }
