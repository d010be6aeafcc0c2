package loose

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/internal/safefile"
	"mcplatch/scan"
)

// settingsPlaces are tried in turn for a downloaded file, which has lost the folder that says what it is.
var settingsPlaces = []string{
	".vscode/tasks.json", ".vscode/settings.json", ".devcontainer/devcontainer.json", ".cursor/hooks.json", ".cursor/environment.json",
	".cursor/worktrees.json", ".opencode/opencode.json", ".codex/config.toml", ".gemini/commands/command.toml", ".codex/rules/default.rules",
}

// IsNamedAsSettings reports whether a file has the name of a client's settings, wherever it lies.
// Broken JSON and a server's refusal are no settings, whatever name they were saved under.
func IsNamedAsSettings(name string) bool {
	if hasExtension(name, ".rules") {
		return MayBeSettings(name)
	}
	if !slices.ContainsFunc(settingsPlaces, func(place string) bool { return path.Base(place) == filepath.Base(name) }) || !MayBeSettings(name) {
		return false
	}
	root, err := jsontree.ParseString(contentOf(name))
	return hasExtension(name, ".toml") || err == nil && root.Is(jsontree.Object) && root.Get("error") == nil
}

// MayBeSettings reports whether a file is in a format of settings, and shows no sign of a tool list.
func MayBeSettings(name string) bool {
	if hasExtension(name, ".rules") {
		return strings.Contains(contentOf(name), "prefix_rule")
	}
	if !hasExtension(name, ".json", ".jsonc", ".toml") {
		return false
	}
	text := contentOf(name)
	return text != "" && !strings.Contains(text, "inputSchema") && !strings.Contains(text, `"jsonrpc"`)
}

// IsArchive reports whether a file starts as a zip or a compressed tar file does.
func IsArchive(name string) bool {
	if !isFile(name) {
		return false
	}
	start, _ := safefile.Read(name, 8) // an unreadable file is reported as that
	return slices.ContainsFunc([]string{"PK\x03\x04", "\x1f\x8b", "\xfd7zXZ", "7z\xbc\xaf", "Rar!", "\x28\xb5\x2f\xfd"}, func(magic string) bool {
		return strings.HasPrefix(string(start), magic)
	})
}

// readAsSettings adds to found what the target would declare in each place that suits its format.
func (t *tree) readAsSettings(ctx context.Context, found scan.Inventory) (scan.Inventory, error) {
	if !MayBeSettings(t.typed) {
		return found, nil
	}
	type declaration struct {
		kind         scan.SubjectKind
		line, column int
	}
	seen := map[declaration]bool{}
	for _, place := range settingsPlaces {
		if !suits(place, t.typed) {
			continue
		}
		alias := path.Join(path.Dir(t.target), place)
		placed := t.withAliases(map[string]string{alias: t.target})
		one, err := placed.readFile(ctx, alias, false)
		if err != nil {
			return found, err
		}
		one.Subjects = slices.DeleteFunc(one.Subjects, func(s scan.Subject) bool {
			return s.Kind == scan.ServerSubject || seen[declaration{s.Kind, s.Ref.At.Line, s.Ref.At.Column}]
		})
		if len(one.Subjects) == 0 && path.Base(place) != path.Base(t.target) {
			continue
		}
		for i, s := range one.Subjects {
			if seen[declaration{s.Kind, s.Ref.At.Line, s.Ref.At.Column}] = true; s.Ref.Name == alias {
				one.Subjects[i].Ref.Name = t.target
			}
		}
		found = joined(found, onDisk(one, placed.unaliased))
	}
	return found, nil
}

// suits reports whether a file could have come from one of the settingsPlaces.
func suits(place, name string) bool {
	switch {
	case hasExtension(place, ".toml") != hasExtension(name, ".toml"), hasExtension(place, ".rules") != hasExtension(name, ".rules"):
		return false
	case strings.Contains(place, "commands/"):
		return strings.Contains("\n"+contentOf(name), "\nprompt")
	case path.Base(place) == "environment.json": // any JSON may have its keys, "install" and "start"
		return strings.Contains(strings.ToLower(filepath.Base(name)), "env")
	}
	return true
}

// withAliases returns the tree with some of its files under a further path each.
func (t *tree) withAliases(aliases map[string]string) *tree {
	placed := *t
	placed.aliases = aliases
	placed.files = slices.DeleteFunc(slices.Clone(t.files), func(f scan.File) bool { return aliases[f.Path] != "" })
	for alias := range aliases {
		placed.files = append(placed.files, scan.File{Path: alias})
	}
	placed.sort()
	return &placed
}

func (t *tree) unaliased(name string) string { return cmp.Or(t.aliases[name], name) }
