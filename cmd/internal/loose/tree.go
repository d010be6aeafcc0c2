package loose

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcplatch/forge/git"
	"mcplatch/scan"
)

// maxEntries bounds a listing, since a file may lie in the home directory.
const maxEntries = 50_000

// A tree holds a folder whole, or a file with those near it that it may start or import.
// Unlike a repository's, it has caches and installed packages: they come with a skill.
type tree struct {
	scan.Tree        // reads from the root
	typed     string // the name that the user gave
	target    string // the same, from the root
	folder    bool
	root      string
	aliases   map[string]string // files, by the further paths under which a client would load them
	files     []scan.File
	gaps      []scan.Gap
}

// Loose makes it an [extract.LooseTree].
func (t *tree) Loose() {}

func (t *tree) Files(context.Context) ([]scan.File, error) { return t.files, nil }

func (t *tree) Read(ctx context.Context, file scan.File, limit int64) ([]byte, error) {
	file.Path = t.unaliased(file.Path)
	return t.Tree.Read(ctx, file, limit)
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

func treeAround(name string) (*tree, error) {
	full, err := filepath.Abs(name)
	if err == nil {
		full, err = filepath.EvalSymlinks(full)
	}
	if err != nil {
		return nil, err
	}
	root := rootOf(full)
	target, _ := filepath.Rel(root, full) // the root lies above it
	t := &tree{typed: name, target: filepath.ToSlash(target), folder: !isFile(full), root: root}
	if t.Tree, err = git.Dir(root); err != nil {
		return nil, err
	}
	if !t.folder {
		t.files = []scan.File{{Path: t.target}}
		return t.withNeighbours(), nil
	}
	t.list(root, t.target)
	t.sort()
	return t, nil
}

// withNeighbours returns the tree with the other files of its project.
func (t *tree) withNeighbours() *tree {
	wider := *t
	wider.files = slices.Clone(t.files)
	wider.list(t.root, ".")
	wider.gaps = t.gaps // the others were not asked about
	wider.sort()
	return &wider
}

// inProject reports whether the target is a client's own folder, or lies in one.
func (t *tree) inProject() bool {
	return strings.HasPrefix(t.target, ".") || strings.HasPrefix(t.target+"/", "hooks/")
}

// nearDocument finds a document of the project that a file in such a folder imports.
func (t *tree) nearDocument(importer, written string) scan.File {
	for _, name := range []string{path.Join(path.Dir(importer), written), path.Clean(written)} {
		if t.inProject() && isDocument(name) && filepath.IsLocal(name) && isFile(filepath.Join(t.root, name)) {
			return scan.File{Path: name}
		}
	}
	return scan.File{}
}

func (t *tree) sort() {
	slices.SortFunc(t.files, func(a, b scan.File) int { return strings.Compare(a.Path, b.Path) })
	t.files = slices.Compact(t.files)
}

// rootOf returns the project that a path belongs to: the directory above a client's own, or else the path's parent.
func rootOf(full string) string {
	const deepest = 3
	for dir, depth := filepath.Dir(full), 0; depth < deepest; dir, depth = filepath.Dir(dir), depth+1 {
		if base := filepath.Base(dir); strings.HasPrefix(base, ".") || base == "hooks" && depth == 0 && !strings.HasPrefix(filepath.Base(filepath.Dir(dir)), ".") {
			return filepath.Dir(dir)
		}
	}
	return filepath.Dir(full)
}

// list goes level by level, so that the nearest files are in before the limit is reached.
func (t *tree) list(root, top string) {
	unlisted := func(dir, why string) {
		t.gaps = append(t.gaps, scan.Gap{What: dir, Why: why, At: scan.Location{File: dir}})
	}
	seen := 0
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		if seen > maxEntries {
			unlisted(top, fmt.Sprintf("holds more than %d files, and the rest were not read; name a folder inside it", maxEntries))
			return
		}
		entries, err := os.ReadDir(filepath.Join(root, queue[0]))
		if seen += len(entries); err != nil {
			unlisted(queue[0], "could not be listed: "+err.Error())
		}
		for _, entry := range entries {
			switch name := path.Join(queue[0], entry.Name()); {
			case entry.Name() == ".git" || entry.Name() == "node_modules" && top == ".":
			case entry.IsDir():
				queue = append(queue, name)
			case entry.Type()&fs.ModeSymlink != 0:
				t.files = append(t.files, scan.File{Path: name, Mode: scan.Symlink})
			case entry.Type().IsRegular():
				t.files = append(t.files, scan.File{Path: name})
			}
		}
	}
}
