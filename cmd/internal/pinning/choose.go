package pinning

import (
	"cmp"
	"slices"
	"strings"

	"mcplatch/internal/spell"
	"mcplatch/scan"
	"mcplatch/scan/pin"
	"mcplatch/scan/rules"
)

// choose makes an item for each identity that this run is to pin.
func (s *session) choose() error {
	all := s.identities()
	for _, name := range s.Servers {
		if err := s.markNamed(all, name); err != nil {
			return err
		}
	}
	for _, it := range all {
		// Pinning a server that is switched off would approve switching it on.
		if it.named || len(s.Servers) == 0 && (!it.ref().Disabled || it.old != nil) {
			s.items = append(s.items, it)
		}
	}
	return s.checkSingle()
}

// pinnable returns the servers, and the other subjects that need approval. The
// rules know which those are: without a pin, they report them.
func (s *session) pinnable() []*scan.Subject {
	bare := &scan.Evidence{}
	for _, other := range s.evidence.Others {
		bare.Add(scan.Subject{Kind: other.Kind, Ref: other.Ref, Status: scan.Present})
	}
	guarded := map[scan.SubjectID]bool{}
	for _, finding := range rules.Check(bare, s.Policy) {
		guarded[finding.Other] = guarded[finding.Other] || finding.Category == scan.CategoryApproval && finding.Severity > scan.Info
	}
	onlyServers := s.serverFlag() != ""
	return slices.DeleteFunc(s.evidence.Subjects(), func(subject *scan.Subject) bool {
		return subject.Kind != scan.ServerSubject && (onlyServers || !guarded[subject.ID()])
	})
}

// identities groups the live references. Several clients often share a server.
func (s *session) identities() []*item {
	var items []*item
	byIdentity := map[string]*item{}
	pins := pin.NewIndex(s.file.Pins, s.evidence.Subjects())
	for _, server := range s.pinnable() {
		if !server.Ref.Live() {
			continue
		}
		it := byIdentity[server.Ref.Identity]
		if it == nil {
			it = &item{}
			byIdentity[server.Ref.Identity], items = it, append(items, it)
		}
		it.servers = append(it.servers, server)
		it.old = cmp.Or(it.old, pins.Match(*server).Pin())
	}
	for _, it := range items {
		slices.SortStableFunc(it.servers, func(a, b *scan.Server) int { return rank(b.Ref) - rank(a.Ref) })
	}
	return items
}

// rank orders the references that share an identity. The highest is the one that
// is probed and named in the lock file.
func rank(ref scan.Ref) int {
	switch {
	case ref.Disabled:
		return 0
	case ref.Kind == scan.KindConfig:
		return 2
	}
	return 1
}

func fullName(ref scan.Ref) string { return ref.At.File + ":" + pinName(ref) }

func (s *session) markNamed(all []*item, name string) error {
	var matches []*item
	var known []string
	for _, it := range all {
		known = append(known, pinName(it.ref()))
		if slices.ContainsFunc(it.servers, func(server *scan.Server) bool { return pinName(server.Ref) == name || fullName(server.Ref) == name }) {
			matches = append(matches, it)
		}
	}
	for _, it := range matches {
		// A name is consent to start a server only if it is unique: a branch could add a
		// second server under a name that the user knows.
		it.named, it.trusted = true, it.trusted || len(matches) == 1
	}
	if len(matches) > 0 || slices.ContainsFunc(s.file.Pins, func(p scan.Pin) bool { return p.Name == name }) {
		return nil
	}
	if nearest, ok := spell.Nearest(name, known); ok {
		return usage("no live server is named %q; did you mean %q?", name, nearest)
	}
	return usage("no live server is named %q; `mcplatch list` shows them", name)
}

// serverFlag names a flag that is given and is meant for one server, if any is.
func (s *session) serverFlag() string {
	switch {
	case s.From != nil:
		return "--from"
	case len(s.Credentials.Header) > 0:
		return "--header"
	case s.Credentials.OAuth:
		return "--oauth"
	case len(s.Credentials.Env) > 0:
		return "--env"
	}
	return ""
}

// checkSingle refuses credentials or saved definitions unless exactly one server
// is chosen, so that they cannot reach another.
func (s *session) checkSingle() error {
	flag := s.serverFlag()
	if flag == "" {
		return nil
	}
	var names []string
	for _, it := range s.items {
		names = append(names, fullName(it.ref()))
	}
	switch {
	case len(s.items) != 1 || len(s.Servers) == 0 && flag != "--from":
		return usage("%s is for one server; choose it with --server: %s", flag, strings.Join(names, ", "))
	case (flag == "--header" || flag == "--oauth") && s.items[0].ref().URL == "":
		return usage("%s is for a remote server, and %s is a command; use --env", flag, names[0])
	}
	return nil
}
