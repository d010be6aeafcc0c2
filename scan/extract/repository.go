package extract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"mcplatch/scan"
)

// A repository finds files as a checkout would: through symlinks, and in any
// letter case. A failure of the tree ends the whole read through fail.
type repository struct {
	wording
	ctx       context.Context
	tree      scan.Tree
	fail      func(error)
	index     func() []indexed // lists the tree on first use
	npmrcDirs func() []string
	installed func() map[string][]string
	heavy     sync.Mutex // large files are parsed one at a time, to bound memory

	asked  []scan.File // what the caller wants read
	edits  []scan.Edit // of the change that it is read for, if any
	waking bool        // scripts are searched for the test data that they run

	linked linkedReads

	kept    atomic.Int64 // bytes charged against maxKept
	charged sync.Map     // the digests of the content among them

	// These are by path: of symlinks, of files that entries start, and of files of settings.
	targets, programs, settings, scripts, imports sync.Map
	allowed, dormantSkills, listed                sync.Map // by directory
	loaded                                        sync.Map // by directory, and the place of a link to it
}

type indexed struct {
	folded string
	scan.File
}

func newRepository(ctx context.Context, tree scan.Tree, fail func(error)) *repository {
	r := &repository{wording: wordingFor(tree), ctx: ctx, tree: tree, fail: fail, index: sync.OnceValue(func() []indexed {
		files, err := tree.Files(ctx)
		if err != nil {
			fail(err)
		}
		return foldedIndex(files)
	})}
	r.npmrcDirs, r.installed = sync.OnceValue(r.dirsWithNpmrc), sync.OnceValue(r.installedFiles)
	return r
}

// foldedIndex sorts a listing by folded path. Most paths are their own folding and
// in order already, so only the others are sorted, and then merged in.
func foldedIndex(files []scan.File) []indexed {
	order := func(a, b indexed) int { return strings.Compare(a.folded, b.folded) }
	index := make([]indexed, 0, len(files))
	var moved []indexed
	for _, file := range files {
		if entry := (indexed{fold(file.Path), file}); entry.folded == file.Path {
			index = append(index, entry)
		} else {
			moved = append(moved, entry)
		}
	}
	slices.SortFunc(moved, order)
	unmoved := index
	index = index[:len(files)]
	for last := len(index) - 1; len(moved) > 0; last-- {
		if n := len(unmoved) - 1; n >= 0 && order(unmoved[n], moved[len(moved)-1]) >= 0 {
			index[last], unmoved = unmoved[n], unmoved[:n]
		} else {
			index[last], moved = moved[len(moved)-1], moved[:len(moved)-1]
		}
	}
	return index
}

// once computes a value the first time that its key is asked for.
func once[T any](cache *sync.Map, key string, compute func() T) T {
	value, _ := cache.LoadOrStore(key, sync.OnceValue(compute))
	return value.(func() T)()
}

// content returns an error only for a file that is too large or unreadable.
func (r *repository) content(file scan.File) ([]byte, error) {
	data, err := r.tree.Read(r.ctx, file, maxRead)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, fs.ErrPermission
	case errors.Is(err, fs.ErrNotExist):
		return nil, fs.ErrNotExist
	case errors.Is(err, scan.ErrTooLarge):
		return nil, fmt.Errorf("%w: over %d MiB", scan.ErrTooLarge, maxRead>>20)
	case err != nil:
		r.fail(err)
	}
	return data, nil
}

// between returns the entries whose folded paths lie in [from, to).
func (r *repository) between(from, to string) []indexed {
	index := r.index()
	position := func(name string) int {
		i, _ := slices.BinarySearchFunc(index, name, func(e indexed, name string) int { return strings.Compare(e.folded, name) })
		return i
	}
	return index[position(from):position(to)]
}

func (r *repository) under(dir string) []indexed {
	if dir == "" {
		return r.index()
	}
	return r.between(fold(dir)+"/", fold(dir)+"0") // "0" follows "/"
}

// A destination is where a path leads.
type destination struct {
	path      string      // from the root, free of symlinks; as written when outside
	files     []scan.File // the regular files there: several if they differ only in case
	submodule scan.File   // the one that the path enters
	outside   bool
	tangled   bool // it has too many symlinks or steps to follow
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~") || len(name) > 2 && name[1] == ':'
}

func (r *repository) resolve(name string) (d destination) {
	const mostSteps = 128
	var reached []string
	ahead := strings.Split(name, "/")
	for links, steps := 0, 0; len(ahead) > 0; steps++ {
		step := ahead[0]
		switch ahead = ahead[1:]; {
		case links > maxLinks || steps > mostSteps:
			return destination{path: name, tangled: true}
		case step == "" || step == ".":
			continue
		case step == ".." && len(reached) == 0:
			return destination{path: path.Join(append([]string{".."}, ahead...)...), outside: true}
		case step == "..":
			reached = reached[:len(reached)-1]
			continue
		}
		reached = append(reached, step)
		here, target := fold(strings.Join(reached, "/")), ""
		for _, entry := range r.between(here, here+"\x00") {
			switch {
			case entry.Mode == scan.Submodule && !slices.Contains(ahead, ".."):
				return destination{path: path.Join(append(reached, ahead...)...), submodule: entry.File}
			case entry.Mode == scan.Symlink:
				target = r.target(entry.File)
			case entry.Mode == scan.Regular && len(ahead) == 0:
				d.files = append(d.files, entry.File)
			}
		}
		if isAbsolute(target) {
			return destination{path: path.Join(append([]string{target}, ahead...)...), outside: true, files: d.files}
		}
		if target != "" {
			links++
			reached, ahead = reached[:len(reached)-1], append(strings.Split(target, "/"), ahead...)
		}
	}
	d.path = strings.Join(reached, "/")
	return d
}

func (r *repository) target(link scan.File) string {
	return once(&r.targets, link.Path, func() string {
		const longestTarget = 4096
		data, _ := r.content(link)                          // an unreadable link leads nowhere, which callers report
		return string(data[:min(len(data), longestTarget)]) // no file system takes a longer one
	})
}

// follow turns a symlink or submodule into jobs for the files behind it, each
// to be read as its path through the link says.
func (r *repository) follow(j job) *findings {
	const mostNestedLinks = 4
	directory := isClientDir(j.as)
	if !directory && j.client == nil && isSkillsLink(j.file, j.as) && len(r.resolve(j.file.Path).files) == 0 {
		return r.skillsBehind(j)
	}
	loaded := directory || r.isProgramFile(j.as) || j.client != nil && !j.client.is(numerous) && !j.template
	if !loaded && ((j.format == unreadFormat || j.format == unnamedFormat && !isGitHook(j.as)) && !isDotenv(j.as, j.form) || j.file.Mode == scan.Submodule) {
		return nil
	}
	f, d, via := &findings{}, r.resolve(j.file.Path), cmp.Or(j.via, j.file.Path)
	for _, file := range d.files {
		f.further = append(f.further, job{file: file, as: j.as, form: j.form, via: via})
	}
	var inside []indexed
	if directory && !d.outside && !d.tangled && j.links < mostNestedLinks {
		inside = r.under(d.path)
	}
	for _, entry := range r.loadedAmong(inside, d.path, j.as) {
		if as := j.as + "/" + below(d.path, entry.Path); entry != j.file {
			f.further = append(f.further, job{file: entry, as: as, form: classify(as), via: via, links: j.links + 1})
		}
	}
	if loaded && len(d.files)+len(inside) == 0 {
		unread := gap(j.file.Path, "a client loads this path, and it leads to "+r.place(d)+r.commit("the config itself"))
		unread.Expected = j.fixture
		f.gaps = append(f.gaps, unread)
	}
	return f
}

// loadedAmong returns the entries of a linked folder that may declare something. Every package
// of a monorepo may link to the same skills, so they are looked through once for all.
func (r *repository) loadedAmong(inside []indexed, folder, link string) []scan.File {
	if len(inside) == 0 {
		return nil
	}
	_, own := inProject(link)
	return once(&r.loaded, folder+"\x00"+own, func() (loaded []scan.File) {
		declaring := make([]bool, len(inside))
		r.sideBySide(len(inside), func(i int) {
			entry := inside[i]
			as := own + "/" + below(folder, entry.Path)
			switch row, _ := runFileOf(as); {
			case classify(as).client != nil, isDotenv(as, form{}), isSubagentPage(as, form{}), entry.Mode != scan.Regular && isClientDir(as):
				declaring[i] = true
			case entry.Mode == scan.Regular && row.is(page):
				v := r.configView(job{file: entry.File}, row.name).withText()
				matter, _ := frontMatter(v.text)
				declaring[i] = v.refusal != "" || mayRunSomething(v.text) || hinted([]byte(matter), form{format: proseFormat})
			default:
				declaring[i] = row != nil
			}
		})
		for i, entry := range inside {
			if declaring[i] {
				loaded = append(loaded, entry.File)
			}
		}
		return loaded
	})
}
