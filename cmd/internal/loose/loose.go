// Package loose reads a skill's folder, or one file, that need not lie in a repository.
package loose

import (
	"context"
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
// approval. Locations start as name does. A SKILL.md stands for its folder.
// In a folder where no client would load anything, each document and script is taken for an instruction.
func Read(ctx context.Context, name string) (scan.Inventory, error) {
	if strings.EqualFold(filepath.Base(name), "SKILL.md") && isFile(name) {
		name = filepath.Dir(name)
	}
	t, err := treeAround(name)
	if err != nil {
		return scan.Inventory{}, err
	}
	asked, scope := t.files, extract.Scope{}
	if !t.folder {
		asked, scope = []scan.File{{Path: t.target}}, extract.Scope{Paths: []string{t.target}, Named: IsText(name)}
	}
	found, err := extract.Read(ctx, t, asked)
	if err != nil {
		return found, err
	}
	texts, err := extract.Instructions(ctx, t, scope)
	if err == nil && t.folder && !slices.ContainsFunc(slices.Concat(found.Subjects, texts.Subjects), IsLive) {
		if paths := t.documents(); len(paths) > 0 {
			texts, err = extract.Instructions(ctx, t, extract.Scope{Paths: paths, Named: true})
		}
	}
	all := scan.Inventory{Subjects: append(found.Subjects, texts.Subjects...), Gaps: slices.Concat(found.Gaps, texts.Gaps, t.gaps)}
	for i := range all.Subjects {
		subject := &all.Subjects[i]
		subject.Status, subject.Inspected = scan.Present, true
		// What a skill keeps among its samples is installed with it.
		subject.Ref.Fixture = subject.Ref.Fixture && subject.Kind != scan.InstructionSubject
		relocate(&subject.Ref, t.shown)
	}
	for i := range all.Gaps {
		gap := &all.Gaps[i]
		if gap.What == gap.At.File {
			gap.What = t.shown(gap.What)
		}
		gap.At.File = t.shown(gap.At.File)
	}
	return all, err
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
