package extract

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"mcplatch/internal/parallel"
	"mcplatch/scan"
)

// The limits on one instruction. Past one, the rest of it is a gap.
const (
	maxParts        = 2000     // files
	maxInstruction  = 64 << 20 // bytes of them all
	maxProjectParts = 200      // files of a repository that is taken whole for one skill
)

// A Scope says which instructions [Instructions] reads. The zero value is all of them.
type Scope struct {
	// Paths, unless nil, keeps to the instructions that have one of these files, or would if it existed.
	Paths []string
	// Added holds those of Paths that are new. A new manifest brings in the pages of its plugin.
	Added []string
	// Importers, if set, says whether to look for those that have one by an import, a link or a setting
	// too. That takes a read of every main file. It is not asked of a tree that has no instructions.
	Importers func() bool
	// Named takes each of Paths for an instruction, whether or not a client knows its name.
	Named bool
	// Ignores, if set, leaves files out. One that a heeded file imports is still read.
	Ignores func(path string) bool
	// Elsewhere, if set, finds an import that the tree does not list. The tree must be able to read the file.
	Elsewhere func(importer, written string) scan.File
}

// Instructions returns the skills, rules, commands and other texts that an agent
// obeys, each with its folder and imports. It is apart from [Read] because one
// spans many files, and so is read only when a change touches it.
func Instructions(ctx context.Context, tree scan.Tree, scope Scope) (scan.Inventory, error) {
	files, err := tree.Files(ctx)
	if err != nil {
		return scan.Inventory{}, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	s := &survey{
		Scope: scope, repository: newRepository(ctx, tree, fail), files: files, skills: skillsIn(files),
		touched: map[string]bool{}, owning: map[scan.File]bool{}, gone: map[way][]indexed{},
	}
	s.Paths = append(slices.Clip(s.Paths), s.pagesOfNewPlugins()...)
	for _, name := range s.Paths {
		s.touched[fold(name)] = true
		for _, main := range s.skills.owners(name) {
			s.owning[main] = true
		}
	}
	var all findings
	for _, one := range parallel.Map(s.starts(&all), func(_ *struct{}, from start) *findings { return s.read(from) }) {
		all.add(one)
	}
	if err := context.Cause(ctx); errors.Is(err, errFull) || errors.Is(err, errFar) {
		return scan.Inventory{Gaps: []scan.Gap{overflow(files, err, "no instruction was judged")}}, nil
	} else if err != nil {
		return scan.Inventory{}, err
	}
	return all.inventory(), nil
}

// A survey is one call of [Instructions].
type survey struct {
	Scope
	*repository
	files   []scan.File
	skills  skillFolders
	touched map[string]bool    // the folded Paths
	owning  map[scan.File]bool // the main files of the skills that they lie in

	nestedLinks int // how many links behind links have been followed
	// gone holds the ways that have been taken, each with the links and settings on it. Those depend on the very path.
	gone   map[way][]indexed
	walked int // charged against maxWalk

	documents sync.Map // Office files, by digest
}

// A start is the main file of an instruction.
type start struct {
	file    scan.File
	as      string // the path under which a client meets it
	via     string // the link or settings file that leads to it
	client  *client
	fixture bool
	prompts *scan.Text // all that counts of a settings file
}

func (s *survey) ignores(name string) bool { return s.Ignores != nil && s.Ignores(name) }

func (s *survey) touches(name string) bool { return s.Paths == nil || s.touched[fold(name)] }

// candidates returns the files that may be, or lead to, a main file in scope.
func (s *survey) candidates() []scan.File {
	if s.Paths == nil || s.Importers != nil && slices.ContainsFunc(s.files, s.mayStart) && s.Importers() {
		return s.files
	}
	var files []scan.File
	for _, name := range slices.Concat(s.Paths, s.skills.linksTo(s.files, s.Paths)) {
		files = append(append(files, scan.Lookup(s.files, name)), s.skills.owners(name)...)
	}
	slices.SortFunc(files, func(a, b scan.File) int { return cmp.Compare(a.Path, b.Path) })
	return slices.Compact(files)
}

func (s *survey) mayStart(file scan.File) bool {
	return file.Mode != scan.Regular || namesInstructions(file.Path) || s.startAt(file, file.Path, "") != nil
}

// starts finds each main file once, however many links lead to it.
func (s *survey) starts(found *findings) []start {
	var starts []start
	for _, file := range s.candidates() {
		var more []start
		var gaps []scan.Gap
		switch {
		case !file.Exists():
		case (file.Mode != scan.Regular || namesInstructions(file.Path)) && s.ignores(file.Path): // before it uses up a way
		case file.Mode != scan.Regular:
			more, gaps = s.behind(file, file.Path, file.Path, 0)
		case namesInstructions(file.Path):
			more, gaps = s.namedBy(file, file.Path, "")
		default:
			if more = s.startAt(file, file.Path, ""); more == nil && s.Named && s.touches(file.Path) {
				more = []start{{file: file, as: file.Path, client: &instructed[0]}}
			}
		}
		if len(more)+len(gaps) == 0 || s.ignores(file.Path) {
			continue
		}
		if starts = append(starts, more...); s.touches(file.Path) {
			found.gaps = append(found.gaps, gaps...)
		}
	}
	// A reading in sample data gives way to a live one, and one through a link to a direct one.
	rank := func(from start) (rank int) {
		for _, worse := range []bool{from.fixture, !s.touches(cmp.Or(from.via, from.as)), from.via != ""} {
			if rank *= 2; worse {
				rank++
			}
		}
		return rank
	}
	slices.SortStableFunc(starts, func(a, b start) int { return cmp.Or(cmp.Compare(a.file.Path, b.file.Path), rank(a)-rank(b)) })
	return slices.CompactFunc(starts, func(a, b start) bool {
		return a.file == b.file && isSkillFile(a.as) == isSkillFile(b.as) && (a.prompts == nil) == (b.prompts == nil)
	})
}

// behind returns the main files that a symlink or submodule stands for.
func (s *survey) behind(link scan.File, as, via string, depth int) (starts []start, gaps []scan.Gap) {
	const mostNestedLinks = 2
	folder := isInstructionDir(as)
	if !folder && !namesInstructions(as) && s.startAt(link, as, via) == nil {
		return nil, nil
	}
	add := func(file scan.File, as string) {
		more, unread := s.startAt(file, as, via), []scan.Gap(nil)
		switch {
		case !namesInstructions(as):
		case s.mayReadLinked(file):
			more, unread = s.namedBy(file, as, via)
		default:
			unread = []scan.Gap{tooManyLinks(as, file)}
		}
		starts, gaps = append(starts, more...), append(gaps, unread...)
	}
	d := s.resolve(link.Path)
	for _, file := range d.files {
		add(file, as)
	}
	var inside []indexed
	if folder && !d.outside && !d.tangled && d.path != "" {
		inside = s.under(d.path)
	}
	for _, entry := range s.notYetTaken(inside, d.path, as, via) {
		inner := as + "/" + below(d.path, entry.Path)
		if entry.Mode == scan.Regular {
			add(entry.File, inner)
		} else if s.nestedLinks++; depth < mostNestedLinks && s.nestedLinks < maxAliased {
			more, unread := s.behind(entry.File, inner, via, depth+1)
			starts, gaps = append(starts, more...), append(gaps, unread...)
		}
	}
	if len(d.files)+len(inside) == 0 && !isClientDir(as) && !namesInstructions(as) { // Read reports those
		unread := gap(link.Path, "an agent takes orders from this path, and it leads to "+s.place(d)+s.commit("the text itself"))
		unread.Expected = !d.outside && !d.tangled && !d.submodule.Exists()
		unread.Subject = digest([]byte(d.obstacle()))
		gaps = append(gaps, unread)
	}
	return starts, gaps
}
