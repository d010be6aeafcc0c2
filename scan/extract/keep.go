package extract

import (
	"fmt"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// What one thing is charged against maxKept, besides its text. That covers the
// copies which the gate and a report make of it.
const (
	subjectCost = 3 << 10
	valueCost   = 192
)

// errFull ends a read that would keep more than maxKept.
var errFull = fmt.Errorf("what they declare and start comes to more than %d MiB", maxKept>>20)

// keep charges bytes to the whole read, and reports whether it may go on. The
// sum is the same in any order, so the same files always pass or fail.
func (r *repository) keep(size int) bool {
	if r.kept.Add(int64(size)) > maxKept {
		r.fail(errFull)
		return false
	}
	return true
}

// keepOnce charges content that many subjects may share.
func (r *repository) keepOnce(key string, size int) bool {
	_, charged := r.charged.LoadOrStore(key, true)
	return charged || r.keep(size)
}

// keepFindings charges what one file gave. Each server has paid subjectCost as it
// was found, which stops a flood before it fills the memory.
func (r *repository) keepFindings(f *findings) {
	if f == nil {
		return
	}
	size, live := (len(f.further)+len(f.switchedOff))*valueCost, len(f.others) > 0
	for i := range f.refs {
		size += r.sizeOf(&f.refs[i].Ref)
		if f.refs[i].Live() {
			live = true
		} else {
			detach(&f.refs[i].Ref)
		}
	}
	for i := range f.others {
		size += subjectCost + r.sizeOf(&f.others[i].Ref)
	}
	for _, gap := range f.gaps {
		size += valueCost + len(gap.Why)
	}
	if live {
		size += f.textSize
	}
	r.keep(size)
}

func (r *repository) sizeOf(ref *scan.Ref) int {
	size := 0
	for _, field := range slices.Concat(ref.Fields, ref.Surroundings) {
		size += valueCost + len(field.Name) + len(field.Value)
	}
	for _, file := range ref.Launch.Files {
		size += valueCost
		r.keepOnce(file.Digest, len(file.Content))
	}
	for _, text := range ref.Texts {
		size += valueCost + len(text.Content)
	}
	return size
}

// detach copies a reference's strings, each of which would keep the whole text
// of its file alive. Most references are a few bytes in a long page.
func detach(ref *scan.Ref) {
	own := func(texts ...*string) {
		for _, text := range texts {
			*text = strings.Clone(*text)
		}
	}
	own(&ref.Name, &ref.URL, &ref.Command, &ref.At.Source, &ref.Launch.Program)
	for i := range ref.Fields {
		own(&ref.Fields[i].Name, &ref.Fields[i].Value, &ref.Fields[i].At.Source)
	}
	for i := range ref.Launch.Files {
		own(&ref.Launch.Files[i].Path)
	}
	lists := [][]string{ref.Args, ref.Launch.Args, ref.Launch.Shell}
	if pkg := ref.Launch.Package; pkg != nil {
		own(&pkg.Registry, &pkg.Name, &pkg.Version, &pkg.Program)
		lists = append(lists, pkg.Args)
	}
	for _, list := range lists {
		for i := range list {
			own(&list[i])
		}
	}
}

// overflow is the gap of a read that passed a limit on the whole. It names no file, so the
// base cannot excuse it, and it is bound to all that was to be read.
func overflow(files []scan.File, limit error, read string) scan.Gap {
	var all []byte
	for _, file := range files {
		all = fmt.Appendf(all, "%q %s\n", file.Path, file.ID)
	}
	return scan.Gap{What: "the files of this scan", Subject: digest(all),
		Why: fmt.Sprintf("%v, so %s; split the change, or list the largest under `ignore` in the policy", limit, read)}
}

func countValues(node *jsontree.Node) (count int) {
	for _, item := range node.List() {
		count += countValues(item)
	}
	for _, member := range node.Pairs() {
		count += countValues(member.Value)
	}
	return count + 1
}
