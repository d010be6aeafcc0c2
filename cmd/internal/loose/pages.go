package loose

import (
	"context"
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract"
)

// readAsPages adds the hooks, shell and servers that documents would declare once they are installed as subagents or commands.
func (t *tree) readAsPages(ctx context.Context, found scan.Inventory) (scan.Inventory, error) {
	declaring := map[string]bool{}
	for _, subject := range found.Subjects {
		if subject.Kind != scan.InstructionSubject && IsLive(subject) {
			declaring[subject.Ref.At.File] = true
		}
	}
	aliases := map[string]string{}
	var pages []scan.File
	for _, subject := range found.Subjects {
		name := subject.Ref.At.File
		if subject.Kind != scan.InstructionSubject || declaring[name] || !hasExtension(name, ".md") || strings.EqualFold(path.Base(name), "SKILL.md") {
			continue
		}
		if folder := folderOfPage(contentOf(t.shown(name))); folder != "" {
			alias := path.Join(path.Dir(name), ".claude", folder, path.Base(name))
			aliases[alias], pages = name, append(pages, scan.File{Path: alias})
		}
	}
	if len(pages) == 0 {
		return found, nil
	}
	placed := t.withAliases(aliases)
	slices.SortFunc(pages, func(a, b scan.File) int { return strings.Compare(a.Path, b.Path) })
	declared, err := extract.Read(ctx, placed, slices.Compact(pages))
	declared.Subjects = slices.DeleteFunc(declared.Subjects, func(s scan.Subject) bool { return aliases[s.Ref.At.File] == "" || !IsLive(s) })
	return joined(found, onDisk(declared, placed.unaliased)), err
}

// folderOfPage returns the folder of Claude Code in which a document's front matter would run something, if any.
func folderOfPage(text string) string {
	front, _, closed := strings.Cut(strings.ReplaceAll(strings.TrimPrefix(text, "---"), "\r", "\n"), "\n---")
	switch {
	case !closed || !strings.HasPrefix(text, "---"):
		return ""
	case strings.Contains(front, "allowed-tools") && !strings.Contains(front, "mcpServers"):
		return "commands"
	case strings.Contains(front, "hooks") || strings.Contains(front, "mcpServers"):
		return "agents"
	}
	return ""
}
