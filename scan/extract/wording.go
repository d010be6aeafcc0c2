package extract

import (
	"fmt"

	"mcplatch/scan"
)

// A LooseTree holds files that lie in no repository, such as a skill that is about to be
// installed. Its gaps do not tell the reader to commit anything.
type LooseTree interface {
	scan.Tree
	Loose()
}

// A wording puts a gap in the words that suit its tree.
type wording struct{ loose bool }

func wordingFor(tree scan.Tree) wording {
	_, loose := tree.(LooseTree)
	return wording{loose}
}

func (w wording) either(inRepository, loose string) string {
	if w.loose {
		return loose
	}
	return inRepository
}

// commit is the advice on something that is named, and is not there to be read.
func (w wording) commit(what string) string { return w.either("; commit "+what, "; inspect that too") }

// unlessKnown is the advice on a file that is there, and cannot be read.
func (w wording) unlessKnown() string {
	return w.either("commit it as text, remove it, or have a maintainer open it and approve the change", "remove it, unless you know what it is")
}

// place says why nothing can be read at a destination.
func (w wording) place(d destination) string {
	switch {
	case d.outside:
		return fmt.Sprintf("%q, outside %s", d.path, w.either("the repository", "what was read"))
	case d.tangled:
		return "a loop of symlinks, or a path too long to follow"
	case d.submodule.Exists():
		return fmt.Sprintf("the submodule %q at commit %s", d.submodule.Path, d.submodule.ID)
	}
	return fmt.Sprintf("%q, which is not %s", d.path, w.either("in the repository", "among what was read"))
}

// obstacle is the same for any tree, since digests hold it.
func (d destination) obstacle() string { return wording{}.place(d) }

func (w wording) inLFS() error { return fmt.Errorf("%w%s", errInLFS, w.commit("the file itself")) }
