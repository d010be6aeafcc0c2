package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mcplatch/scan"
)

// A diskTree reads its files from a directory.
type diskTree struct {
	root  string
	files func() ([]scan.File, error)
}

// Dir returns the files under a directory, without those of git itself and of
// installed dependencies. It does not need git.
func Dir(dir string) (scan.Tree, error) {
	if err := checkDir(dir); err != nil {
		return nil, err
	}
	return &diskTree{root: dir, files: sync.OnceValues(func() ([]scan.File, error) {
		files, err := walk(dir, "", nil)
		return sorted(files), err
	})}, nil
}

// WorkTree returns the files under a directory that git tracks or would add:
// what a forge would see once they are pushed. Outside a repository, and in a
// directory that git ignores whole, it is [Dir].
func WorkTree(ctx context.Context, dir string) (scan.Tree, error) {
	if err := checkDir(dir); err != nil {
		return nil, err
	}
	files, err := workFiles(ctx, dir)
	if err != nil || len(files) == 0 {
		return Dir(dir)
	}
	return &diskTree{root: dir, files: func() ([]scan.File, error) { return files, nil }}, nil
}

func checkDir(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no directory %q", dir)
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%q is a file; name the directory that holds it", dir)
	}
	return nil
}

func walk(root, dir string, files []scan.File) ([]scan.File, error) {
	entries, err := os.ReadDir(filepath.Join(root, dir))
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		switch {
		case e.Name() == ".git":
		case e.IsDir() && isInstalled(e.Name()):
		case e.IsDir():
			if files, err = walk(root, name, files); err != nil {
				return nil, err
			}
		case e.Type()&fs.ModeSymlink != 0:
			files = append(files, scan.File{Path: name, Mode: scan.Symlink})
		case e.Type().IsRegular():
			files = append(files, scan.File{Path: name})
		}
	}
	return files, nil
}

func isInstalled(dirName string) bool {
	return dirName == "node_modules" || dirName == "site-packages" || dirName == "__pycache__"
}

func workFiles(ctx context.Context, dir string) ([]scan.File, error) {
	staged, err := run(ctx, dir, "ls-files", "-z", "--stage")
	if err != nil {
		return nil, err
	}
	files, err := untracked(ctx, dir)
	if err != nil {
		return nil, err
	}
	for record := range records(staged) {
		meta, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(meta)
		file := entry(fields[0], fields[1], name)
		if file.Mode != scan.Submodule {
			file = onDisk(dir, name)
		}
		if file.Exists() {
			files = append(files, file)
		}
	}
	// A file in conflict is staged several times.
	return slices.Compact(sorted(files)), nil
}

func untracked(ctx context.Context, dir string) ([]scan.File, error) {
	output, err := run(ctx, dir, "ls-files", "-z", "--others", "--exclude-standard")
	var files []scan.File
	for name := range records(output) {
		if file := onDisk(dir, name); file.Exists() {
			files = append(files, file)
		}
	}
	return files, err
}

// onDisk describes a path that git has named. A directory there is a nested repository.
func onDisk(root, name string) scan.File {
	info, err := os.Lstat(filepath.Join(root, name))
	switch {
	case errors.Is(err, fs.ErrPermission):
		return scan.File{Path: name} // reading it will say so
	case err != nil:
		return scan.File{}
	case info.Mode()&fs.ModeSymlink != 0:
		return scan.File{Path: name, Mode: scan.Symlink}
	case info.IsDir() && strings.HasSuffix(name, "/"):
		return scan.File{Path: strings.TrimSuffix(name, "/"), Mode: scan.Submodule}
	case info.Mode().IsRegular():
		return scan.File{Path: name}
	}
	return scan.File{}
}

func sorted(files []scan.File) []scan.File {
	if !slices.IsSortedFunc(files, byPath) {
		slices.SortFunc(files, byPath)
	}
	return files
}

func (t *diskTree) Files(context.Context) ([]scan.File, error) { return t.files() }

func (t *diskTree) Read(_ context.Context, file scan.File, limit int64) ([]byte, error) {
	return readDisk(t.root, file, limit)
}

func readDisk(root string, file scan.File, limit int64) ([]byte, error) {
	name := filepath.Join(root, file.Path)
	if file.Mode == scan.Symlink {
		target, err := os.Readlink(name)
		return []byte(filepath.ToSlash(target)), err
	}
	opened, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("%s: %w", file.Path, scan.ErrTooLarge)
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(opened, data)
	return data, err
}
