package discover

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"mcplatch/cmd/internal/loose"
	"mcplatch/scan"
)

// These are below the home directory. Each entry of a folder of skills may be a link to anywhere.
const (
	skillFolders = ".claude/skills .agents/skills .codex/skills .cursor/skills .gemini/skills .copilot/skills .kiro/skills .config/opencode/skills .openclaw/skills"
	ownTexts     = ".claude/CLAUDE.md .claude/rules .claude/commands .claude/agents .codex/AGENTS.md .codex/prompts .gemini/GEMINI.md .gemini/commands .cursor/commands"
)

// Instructions reads the user's own skills and instruction files, each once however many clients link to it.
func Instructions(ctx context.Context) (found scan.Inventory, err error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return found, err
	}
	seen := map[string]bool{}
	for _, name := range instructionPlaces(home, os.Getenv) {
		target, err := filepath.EvalSymlinks(name)
		if err != nil || seen[target] {
			continue // most clients are not installed
		}
		seen[target] = true
		one, err := loose.Read(ctx, name)
		if err != nil {
			one.Gaps = append(one.Gaps, scan.Gap{What: name, Why: err.Error(), At: scan.Location{File: name}})
		}
		found.Subjects, found.Gaps = append(found.Subjects, one.Subjects...), append(found.Gaps, one.Gaps...)
	}
	return found, ctx.Err()
}

func instructionPlaces(home string, getenv func(string) string) (names []string) {
	below := func(name string) string {
		if rest, ok := strings.CutPrefix(name, ".claude/"); ok {
			return filepath.Join(cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), rest)
		}
		return filepath.Join(home, name)
	}
	for folder := range strings.FieldsSeq(skillFolders) {
		entries, _ := os.ReadDir(below(folder))
		for _, entry := range entries {
			if !entry.Type().IsRegular() {
				names = append(names, filepath.Join(below(folder), entry.Name()))
			}
		}
	}
	for name := range strings.FieldsSeq(ownTexts) {
		names = append(names, below(name))
	}
	return names
}
