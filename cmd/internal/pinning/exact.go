package pinning

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcplatch/cmd/internal/localprobe"
	"mcplatch/internal/artifact"
	"mcplatch/scan"
	"mcplatch/scan/text"
)

// floats reports whether a server's package has a version that can be written into its entry.
func floats(subject *scan.Subject) bool {
	pkg := subject.Ref.Launch.Package
	if pkg == nil || subject.Kind != scan.ServerSubject || subject.Ref.Lineage == "" {
		return false
	}
	_, exact := artifact.Exact(*pkg)
	return !exact
}

// exactVersion is what a floating entry runs today, or "" if no registry has said.
func exactVersion(subject *scan.Subject) string {
	release := subject.Supply.Pinned()
	switch {
	case release == nil || !floats(subject):
		return ""
	case release.Registry == "oci":
		return release.Version + "@" + release.Digests[0] // the tag stays, for readers and update bots
	}
	return release.Version
}

// offerExact drafts exact versions for the floating entries, and reports whether
// the user wants them.
func (s *session) offerExact(ctx context.Context) (bool, error) {
	if s.Exact != nil && !*s.Exact || s.Exact == nil && s.Yes {
		return false, nil
	}
	var lines []string
	for _, it := range s.items {
		for _, server := range it.servers {
			version := exactVersion(server)
			if version == "" {
				continue
			}
			written, err := s.draftVersion(ctx, server.Ref, version)
			if err != nil {
				return false, err
			}
			outcome := server.Ref.Launch.Package.Name + " " + version
			if written {
				s.exact = append(s.exact, exactEntry{server.Ref, version})
			} else {
				outcome += " has to be written by hand"
			}
			lines = append(lines, "  "+localprobe.Label(server.Ref)+": "+text.Terminal(outcome))
		}
	}
	if len(lines) > 0 {
		fmt.Fprintf(s.Out, "These entries run whatever is newest. Their exact versions today:\n%s\n\n", strings.Join(lines, "\n"))
	}
	if len(s.draft.edited) == 0 || s.Exact != nil || s.Brief || s.DryRun {
		return len(s.draft.edited) > 0, nil
	}
	agreed, err := s.console().Confirm(ctx, "Write these versions into the entries, and pin those?")
	if !agreed {
		s.exact = nil
		clear(s.draft.edited)
	}
	if errors.Is(err, localprobe.ErrNoAnswer) {
		err = nil
	}
	return agreed, err
}

// An exactEntry is a floating entry, and the version that has been drafted for it.
type exactEntry struct {
	ref     scan.Ref
	version string
}

// withdrawExact drafts anew without the servers that get no pin. Their entries
// must not be tied to a release that was refused, or could not be read.
func (s *session) withdrawExact(ctx context.Context) error {
	entries := slices.DeleteFunc(slices.Clone(s.exact), func(entry exactEntry) bool {
		return slices.ContainsFunc(s.items, func(it *item) bool {
			return (it.action == refused || it.action == skipped) && isExactCopy(it.ref(), entry.ref, entry.version)
		})
	})
	if len(entries) == len(s.exact) {
		return nil
	}
	clear(s.draft.edited)
	for _, entry := range entries {
		if _, err := s.draftVersion(ctx, entry.ref, entry.version); err != nil {
			return err
		}
	}
	return nil
}

// filesToWrite names them for a question.
func (s *session) filesToWrite() string {
	if len(s.draft.edited) == 0 {
		return scan.LockPath
	}
	return "the exact versions and " + scan.LockPath
}

// writeExact comes before the lock file. Should that then fail, the old pins still follow their packages.
func (s *session) writeExact() error {
	for _, name := range slices.Sorted(maps.Keys(s.draft.edited)) {
		edit := s.draft.edited[name]
		if err := edit.replace(edit.content); err != nil {
			return fmt.Errorf("%s was not written: %w", text.Terminal(name), err)
		}
		fmt.Fprintf(s.Out, "Wrote exact versions into %s.\n", text.Terminal(name))
	}
	return nil
}
