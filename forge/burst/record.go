package burst

import (
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// A record keeps this many endpoints of this length, so that it stays small.
const (
	maxAdds     = 5
	maxEndpoint = 200
)

// CompareSubjects is [PullRequest.Compare] for the subjects that count: servers, and unless
// serversOnly is set, whatever else runs or reaches something on a contributor's own machine.
// All of the latter are recorded as autoruns.
func (p *PullRequest) CompareSubjects(before, after []scan.Subject, serversOnly bool) {
	p.Compare(serverRefs(before), serverRefs(after))
	if serversOnly {
		return
	}
	was, is := otherRefs(before), otherRefs(after)
	var autoruns PullRequest
	autoruns.Compare(was, is)
	p.Autorun = p.Autorun || autoruns.Live
	p.Compare(was, is)
}

func serverRefs(subjects []scan.Subject) (refs []scan.Ref) {
	for _, subject := range subjects {
		if subject.Kind == scan.ServerSubject {
			refs = append(refs, subject.Ref)
		}
	}
	return refs
}

func otherRefs(subjects []scan.Subject) (refs []scan.Ref) {
	for _, subject := range subjects {
		ref := subject.Ref
		if subject.Kind == scan.ServerSubject || ref.Kind != scan.KindConfig {
			continue
		}
		if key, ok := subject.Setting(); ok && subject.Kind == scan.AutorunSubject && ref.Command+ref.URL == "" {
			ref.Command = key.Value // a plugin's source, or a file that is the program
		}
		refs = append(refs, ref)
	}
	return refs
}

// Compare records the references that after has and before lacks, if they reach an
// endpoint or start a command. Another version of a package, or other settings
// for an endpoint, add nothing.
func (p *PullRequest) Compare(before, after []scan.Ref) {
	active := func(ref scan.Ref) bool { return ref.Live() && !ref.Disabled }
	had := map[string]bool{} // by target: was it active?
	for _, ref := range before {
		had[target(ref)] = had[target(ref)] || active(ref)
	}
	for _, ref := range after {
		wasActive, existed := had[target(ref)]
		if target(ref) == "" || wasActive || existed && !active(ref) {
			continue
		}
		p.Live = p.Live || active(ref)
		if shown := endpoint(ref); len(p.Adds) < maxAdds && !slices.Contains(p.Adds, shown) {
			p.Adds = append(p.Adds, shown)
		}
	}
}

// target names what a reference reaches or starts, whatever its version.
func target(ref scan.Ref) string {
	switch pkg := ref.Launch.Package; {
	case ref.URL != "":
		return ref.URL
	case pkg != nil:
		return pkg.Registry + ":" + pkg.Name
	}
	return strings.Join(append([]string{ref.Command}, ref.Args...), " ")
}

func endpoint(ref scan.Ref) string {
	if ref.URL != "" {
		return text.Truncate(text.RedactURL(ref.URL), maxEndpoint)
	}
	words := text.RedactArgs(append([]string{ref.Command}, ref.Args...))
	return text.Truncate(strings.Join(words, " "), maxEndpoint)
}
