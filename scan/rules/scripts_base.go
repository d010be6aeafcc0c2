package rules

import (
	"mcplatch/scan"
	"mcplatch/scan/internal/script"
)

// baseRuns says what the files that the base starts would do. Each is read only when it is asked about.
type baseRuns struct {
	in     *input
	starts map[startedBy][]baseStart
	deeds  map[startedBy]map[baseDeed]script.Confidence
}

// startedBy picks files: by their path whatever starts them, or all those of one subject of the base.
type startedBy struct {
	path string
	ref  *scan.Ref
}

type baseStart struct {
	ref       *scan.Ref
	file      *scan.Launcher
	contained bool
}

type baseDeed struct {
	key       string
	contained bool
}

// had reports whether the subject had a behaviour before the change, or another had it from the same file.
// What ran only in a container excuses nothing outside one.
func (r *baseRuns) had(subject *scan.Subject, name string, b script.Behaviour) bool {
	for _, files := range []startedBy{{path: name}, {ref: subject.Before}} {
		for _, contained := range []bool{false, inContainer(subject.Kind, subject.Ref)} {
			if old, found := r.deedsOf(files)[baseDeed{b.Key, contained}]; found && old >= b.Confidence {
				return true
			}
		}
	}
	return false
}

func (r *baseRuns) deedsOf(files startedBy) map[baseDeed]script.Confidence {
	if r.starts == nil {
		r.index()
	}
	deeds, known := r.deeds[files]
	if !known {
		deeds = map[baseDeed]script.Confidence{}
		for _, start := range r.starts[files] {
			for _, b := range r.in.scripts.fileBehaviours(*start.ref, *start.file) {
				deed := baseDeed{b.Key, start.contained}
				deeds[deed] = max(deeds[deed], b.Confidence)
			}
		}
		r.deeds[files] = deeds
	}
	return deeds
}

func (r *baseRuns) index() {
	r.starts, r.deeds = map[startedBy][]baseStart{}, map[startedBy]map[baseDeed]script.Confidence{}
	for _, subject := range r.in.Subjects() {
		before := subject.Before
		if !subject.Judged() {
			before = &subject.Ref
		}
		if before == nil || !before.Live() {
			continue
		}
		for i, file := range before.Launch.Files {
			start := baseStart{before, &before.Launch.Files[i], inContainer(subject.Kind, *before)}
			for _, files := range []startedBy{{path: file.Path}, {ref: before}} {
				r.starts[files] = append(r.starts[files], start)
			}
		}
	}
}
