package discover

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mcplatch/internal/memtree"
	"mcplatch/scan"
	"mcplatch/scan/extract"
)

// A clientHome is a directory in which a client keeps what it runs for every project.
type clientHome struct {
	as    string // its name in a repository, which decides how its files are read
	dir   string
	files string // space-separated patterns
}

func clientHomes(home string, getenv func(string) string) []clientHome {
	in := func(name string) string { return filepath.Join(home, name) }
	return []clientHome{
		{".claude", cmp.Or(getenv("CLAUDE_CONFIG_DIR"), in(".claude")), "settings.json settings.local.json agents/*.md commands/*.md skills/*/SKILL.md " +
			"plugins/cache/*/*/*/hooks/hooks.json plugins/cache/*/*/*/.claude-plugin/plugin.json"},
		{".codex", cmp.Or(getenv("CODEX_HOME"), in(".codex")), "hooks.json config.toml"},
		{".cursor", in(".cursor"), "hooks.json"},
		{".gemini", in(".gemini"), "settings.json"},
		{".github", in(".copilot"), "hooks/*.json"},
		{".windsurf", in(".codeium/windsurf"), "hooks.json"},
		{".opencode", filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), in(".config")), "opencode"), "opencode.json opencode.jsonc plugin/*.[jt]s plugins/*.[jt]s"},
	}
}

// Autoruns reads the hooks, helper commands and plugins that the user's clients
// run in every project, with the scripts that they name. Locations are absolute paths.
func Autoruns(ctx context.Context) (scan.Inventory, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return scan.Inventory{}, err
	}
	return readAutoruns(ctx, home, clientHomes(home, os.Getenv))
}

func readAutoruns(ctx context.Context, home string, homes []clientHome) (found scan.Inventory, err error) {
	for _, h := range homes {
		tree, gaps := h.tree()
		files, _ := tree.Files(ctx) // a tree in memory cannot fail
		inventory, err := extract.Read(ctx, tree, files)
		if err != nil {
			return scan.Inventory{}, err
		}
		for _, subject := range inventory.Subjects {
			if subject.Kind == scan.AutorunSubject {
				subject.Status, subject.Inspected = scan.Present, true
				h.place(&subject.Ref, home)
				found.Subjects = append(found.Subjects, subject)
			}
		}
		for _, gap := range inventory.Gaps {
			if !gap.Expected {
				h.locate(&gap.At)
				gap.What = gap.At.File
				gaps = append(gaps, gap)
			}
		}
		found.Gaps = append(found.Gaps, gaps...)
	}
	return found, nil
}

// tree holds only the files named, since the rest of the directory is history and sign-ins.
func (h clientHome) tree() (memtree.Tree, []scan.Gap) {
	contents := map[string]string{}
	var gaps []scan.Gap
	for pattern := range strings.FieldsSeq(h.files) {
		names, _ := fs.Glob(os.DirFS(h.dir), pattern) // the patterns are valid
		for _, name := range names {
			file := filepath.Join(h.dir, name)
			if data, err := readText(file); err == nil {
				contents[h.as+"/"+name] = string(data)
			} else {
				gaps = append(gaps, scan.Gap{What: file, Why: err.Error(), At: scan.Location{File: file}})
			}
		}
	}
	return memtree.Of(contents), gaps
}

// locate moves a place from the tree to the disk. Its line is not quoted, since it may hold a key as well.
func (h clientHome) locate(at *scan.Location) {
	at.File, at.Source = filepath.Join(h.dir, strings.TrimPrefix(at.File, h.as+"/")), ""
}

// place moves an autorun to the disk, and reads the scripts that it names there.
func (h clientHome) place(ref *scan.Ref, home string) {
	h.locate(&ref.At)
	ref.Via, ref.Surroundings = "", nil
	for i := range ref.Fields {
		h.locate(&ref.Fields[i].At)
	}
	for i := range ref.Texts {
		h.locate(&ref.Texts[i].At)
	}
	for i := range ref.Launch.Files {
		script := &ref.Launch.Files[i]
		if name := h.onDisk(script.Path, home); script.Content == "" && filepath.IsAbs(name) {
			data, _ := readText(name) // a program that is absent or compiled has nothing to read
			script.Content = string(data)
		}
	}
}

// onDisk gives the place of a started file. It stays relative where it depends on the project.
func (h clientHome) onDisk(name, home string) string {
	if rest, found := strings.CutPrefix(name, h.as+"/"); found {
		return filepath.Join(h.dir, rest)
	}
	for _, start := range []string{"~/", "$HOME/", "${HOME}/", `%USERPROFILE%\`} {
		if rest, found := strings.CutPrefix(name, start); found {
			return filepath.Join(home, rest)
		}
	}
	return name
}
