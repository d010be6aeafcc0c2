package pinning

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"regexp"
	"slices"

	"mcplatch/scan"
	"mcplatch/scan/extract"
)

// A draft is the working tree with exact versions written into some of its
// files. It reaches the disk only together with the lock file.
type draft struct {
	scan.Tree
	edited map[string]*editedFile
}

type editedFile struct {
	diskFile
	content []byte
}

// Files drops the ids of edited files, which stand for their old content.
func (d draft) Files(ctx context.Context) ([]scan.File, error) {
	files, err := d.Tree.Files(ctx)
	files = slices.Clone(files)
	for i, file := range files {
		if d.edited[file.Path] != nil {
			files[i].ID = ""
		}
	}
	return files, err
}

func (d draft) Read(ctx context.Context, file scan.File, limit int64) ([]byte, error) {
	if edit := d.edited[file.Path]; edit != nil {
		return edit.content, nil
	}
	return d.Tree.Read(ctx, file, limit)
}

// draftVersion changes nothing but the version, so it needs to know no format. It tries
// each mention of the package, and reads the file again to see whether that was the one.
func (s *session) draftVersion(ctx context.Context, ref scan.Ref, version string) (bool, error) {
	const mostMentions = 200
	name := ref.At.File
	current := s.draft.edited[name]
	if current == nil {
		file, err := openFile(filepath.Join(s.Dir, filepath.FromSlash(name)))
		if err != nil {
			return false, fmt.Errorf("%s: %w", name, err)
		}
		current = &editedFile{file, file.data}
	}
	read := func(content []byte) ([]scan.Ref, error) {
		trial := draft{s.draft.Tree, map[string]*editedFile{name: {content: content}}}
		files, err := trial.Files(ctx)
		if err != nil {
			return nil, err
		}
		found, err := extract.Read(ctx, trial, []scan.File{scan.Lookup(files, cmp.Or(ref.Via, name))})
		return found.Refs, err
	}
	before, err := read(current.content)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(before, func(r scan.Ref) bool {
		return isExactCopy(r, ref, version) && r.Name == ref.Name && r.At.Line == ref.At.Line
	}) {
		return true, nil // it shares its text with an entry that came before, as through a YAML anchor
	}
	for content := range rewrites(current.content, *ref.Launch.Package, version, mostMentions) {
		after, err := read(content)
		if err != nil {
			return false, err
		}
		if onlyVersionDiffers(before, after, ref, version) {
			s.draft.edited[name] = &editedFile{current.diskFile, content}
			return true, nil
		}
	}
	return false, nil
}

func isExactCopy(r, floating scan.Ref, version string) bool {
	return r.Lineage == floating.Lineage && r.Launch.Package != nil && r.Launch.Package.Version == version
}

// onlyVersionDiffers reports whether the wanted entry now has the version, and the others are as they were.
func onlyVersionDiffers(before, after []scan.Ref, wanted scan.Ref, version string) bool {
	done := false
	same := slices.EqualFunc(before, after, func(old, now scan.Ref) bool {
		made := old.Identity == wanted.Identity && isExactCopy(now, wanted, version)
		done = done || made && old.Name == wanted.Name && old.At.Line == wanted.At.Line
		return old.Name == now.Name && (made || old.Identity == now.Identity)
	})
	return same && done
}

// rewrites yields content with the version put into each of the package's first mentions in turn.
func rewrites(content []byte, pkg scan.Package, version string, most int) iter.Seq[[]byte] {
	usual := map[string]string{"npm": "@", "pypi": "==", "oci": ":"}[pkg.Registry]
	mention := regexp.MustCompile(regexp.QuoteMeta(pkg.Name) + `(?:\[[\w, -]*\])?((@|==|:)?` + regexp.QuoteMeta(pkg.Version) + `)`)
	return func(yield func([]byte) bool) {
		for _, at := range mention.FindAllSubmatchIndex(content, most) {
			from, to, separator := at[2], at[3], usual
			if pkg.Version == "" {
				to = from
			} else if at[4] >= 0 {
				separator = string(content[at[4]:at[5]])
			}
			if !yield(slices.Concat(content[:from], []byte(separator+version), content[to:])) {
				return
			}
		}
	}
}
