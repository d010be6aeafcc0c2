// Package loose reads a skill's folder, or one file, that need not lie in a repository.
package loose

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract"
)

// IsConfig reports whether a client is known to read a file at such a path.
func IsConfig(name string) bool {
	full, err := filepath.Abs(name)
	return err == nil && len(extract.Configs([]scan.File{{Path: strings.TrimPrefix(filepath.ToSlash(full), "/")}})) > 0
}

// Read returns what a folder or a file would hand to an agent, as subjects that need no
// approval. Locations start as name does. A SKILL.md or a plugin's manifest stands for its folder.
// In a folder where no client would load anything, each document and script is taken for an instruction.
func Read(ctx context.Context, name string) (scan.Inventory, error) {
	t, err := treeAround(wholeOf(name))
	if err != nil {
		return scan.Inventory{}, err
	}
	var found scan.Inventory
	if t.folder {
		found, err = t.readFolder(ctx)
	} else {
		found, err = t.readFile(ctx, t.target, IsText(name))
	}
	if err == nil && !t.folder && isScript(name) {
		var output []scan.Subject
		output, err = t.hookOutput(ctx)
		found.Subjects = append(found.Subjects, output...)
	}
	switch {
	case err != nil || slices.ContainsFunc(found.Subjects, IsLive):
	case !t.folder && !IsConfig(name):
		found, err = t.readAsSettings(ctx, found)
	case t.folder:
		if paths := t.documents(); len(paths) > 0 {
			var texts scan.Inventory
			texts, err = extract.Instructions(ctx, t, extract.Scope{Paths: paths, Named: true})
			found.Subjects = slices.DeleteFunc(found.Subjects, func(s scan.Subject) bool { return s.Kind == scan.InstructionSubject })
			found = joined(found, texts)
		}
	}
	if err == nil {
		found, err = t.readAsPages(ctx, found)
	}
	found.Gaps = slices.Concat(found.Gaps, t.gaps, absentScripts(found.Subjects))
	for i := range found.Subjects {
		// What a skill keeps among its samples is installed with it.
		ref := &found.Subjects[i].Ref
		ref.Fixture = ref.Fixture && found.Subjects[i].Kind != scan.InstructionSubject
	}
	return onDisk(found, t.shown), err
}

// wholeOf returns the folder that a path stands for, or else the path.
func wholeOf(name string) string {
	full, _ := filepath.Abs(name) // treeAround reports a failure
	isManifests := func(dir string) bool {
		return slices.Contains([]string{".claude-plugin", ".codex-plugin", ".cursor-plugin"}, filepath.Base(dir)) && isFile(filepath.Join(dir, "plugin.json"))
	}
	switch base := filepath.Base(full); {
	case strings.EqualFold(base, "SKILL.md") && isFile(name), isManifests(full):
		return filepath.Join(name, "..")
	case base == "plugin.json" && isManifests(filepath.Dir(full)):
		return filepath.Join(name, "..", "..")
	}
	return name
}

// readFolder lists the project around the folder only if something in it may start a file there.
func (t *tree) readFolder(ctx context.Context) (scan.Inventory, error) {
	found, err := extract.Read(ctx, t, t.files)
	if err == nil && len(found.Subjects) > 0 && t.inProject() {
		found, err = extract.Read(ctx, t.withNeighbours(), t.files)
	}
	if err != nil {
		return found, err
	}
	texts, err := extract.Instructions(ctx, t, extract.Scope{Elsewhere: t.nearDocument})
	return joined(found, texts), err
}

// readFile takes a text for an instruction whatever its name, unless it is a hook's program.
func (t *tree) readFile(ctx context.Context, name string, isText bool) (scan.Inventory, error) {
	found, err := extract.Read(ctx, t, []scan.File{{Path: name}})
	if err != nil {
		return found, err
	}
	isProgram := func(s scan.Subject) bool {
		return s.Kind == scan.AutorunSubject && s.Ref.Command+s.Ref.URL == "" && !isDocument(name)
	}
	texts, err := extract.Instructions(ctx, t, extract.Scope{Paths: []string{name}, Named: isText && !slices.ContainsFunc(found.Subjects, isProgram)})
	return joined(found, texts), err
}

func joined(a, b scan.Inventory) scan.Inventory {
	all := scan.Inventory{Subjects: slices.Concat(a.Subjects, b.Subjects)}
	seen := map[scan.Gap]bool{}
	for _, gap := range slices.Concat(a.Gaps, b.Gaps) {
		if !seen[gap] {
			seen[gap], all.Gaps = true, append(all.Gaps, gap)
		}
	}
	return all
}

// absentScripts lists the scripts that autoruns start, and that did not come with them.
func absentScripts(subjects []scan.Subject) (gaps []scan.Gap) {
	for _, subject := range subjects {
		for _, file := range subject.Ref.Launch.Files {
			// One that is named by its place in the home directory may have been found beside the settings.
			isCopy := func(other scan.Launcher) bool {
				return other.Content != "" && path.Base(other.Path) == path.Base(file.Path)
			}
			if file.Outside && slices.ContainsFunc(subject.Ref.Launch.Files, isCopy) {
				continue
			}
			if at := subject.Ref.At.File; subject.Kind == scan.AutorunSubject && file.Digest+file.Content == "" && isScript(file.Path) {
				why := fmt.Sprintf("starts %q, which was not there to be read", path.Base(file.Path))
				gaps = append(gaps, scan.Gap{What: at, Why: why, At: scan.Location{File: at}, Expected: true})
			}
		}
	}
	return slices.Compact(gaps)
}

// IsLive reports whether a client would load a subject.
func IsLive(subject scan.Subject) bool { return subject.Ref.Live() }

// shown returns a path of the tree as the user would type it.
func (t *tree) shown(name string) string {
	within, err := filepath.Rel(t.target, name)
	if err != nil || name == "" {
		return name
	}
	return path.Join(filepath.ToSlash(t.typed), filepath.ToSlash(within))
}

// onDisk marks what was found as inspected, and gives its places as shown says.
func onDisk(found scan.Inventory, shown func(string) string) scan.Inventory {
	for i := range found.Subjects {
		subject := &found.Subjects[i]
		subject.Status, subject.Inspected = scan.Present, true
		relocate(&subject.Ref, shown)
	}
	for i := range found.Gaps {
		gap := &found.Gaps[i]
		if gap.What == gap.At.File {
			gap.What = shown(gap.What)
		}
		gap.At.File = shown(gap.At.File)
	}
	return found
}

func relocate(ref *scan.Ref, shown func(string) string) {
	ref.At.File, ref.Via = shown(ref.At.File), shown(ref.Via)
	for _, fields := range [][]scan.Field{ref.Fields, ref.Surroundings} {
		for i := range fields {
			fields[i].At.File = shown(fields[i].At.File)
		}
	}
	for i := range ref.Texts {
		ref.Texts[i].At.File = shown(ref.Texts[i].At.File)
	}
	for i, file := range ref.Launch.Files {
		if !file.Outside {
			ref.Launch.Files[i].Path = shown(file.Path)
		}
	}
}
