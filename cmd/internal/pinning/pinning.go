// Package pinning is the flow of `mcplatch pin`: look at a repository's
// servers, show what would be approved, ask, and write the lock file.
package pinning

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/localprobe"
	"mcplatch/forge/git"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/supply"
)

// Options steer [Run]. Only Out must be set.
type Options struct {
	Dir string // the repository's root; empty for the one around the working directory
	// Policy is nil for the repository's own. Overrides are applied to either.
	Policy    *policies.Policy
	Overrides policies.Overrides
	Floor     *policies.Policy // an organisation's minimum, or nil

	Servers []string // NAME or FILE:NAME; when empty, all
	// Yes writes without asking. It starts a command or sends a credential
	// only for a server in Servers, or with TrustAll.
	Yes          bool
	TrustAll     bool
	IdentityOnly bool
	DryRun       bool
	// Exact says whether to write exact versions into floating entries. If it is
	// nil they are offered, unless Yes is set or no registry is to be asked.
	Exact *bool
	// Accept is the reason for accepting the doubtful and high findings in the texts of Servers.
	Accept string
	// Interactive says that a person gives the answers, and so can be asked for such a reason.
	Interactive bool
	// Brief asks one question in all, and gives each new pin one line.
	Brief bool
	// From holds saved definitions to pin in place of the server's answers.
	From        []scan.Definition
	Credentials localprobe.Credentials

	In    io.Reader
	Out   io.Writer
	Color bool
	// Progress and EndProgress keep a line up to date during the probes.
	Progress    func(server, step string)
	EndProgress func()
}

// An Error ends a run with an exit status.
type Error struct {
	Status int
	Cause  error
}

func (e *Error) Error() string { return e.Cause.Error() }

func (e *Error) Unwrap() error { return e.Cause }

// ErrDeclined is wrapped when the user says no to writing the lock file.
var ErrDeclined = errors.New("nothing was written")

func usage(format string, args ...any) error {
	return &Error{Status: exit.Usage, Cause: fmt.Errorf(format, args...)}
}

// A session is one run.
type session struct {
	Options
	evidence *scan.Evidence
	file     *lockFile
	draft    draft
	exact    []exactEntry
	packages *supply.Client
	items    []*item
}

// Run pins servers. It writes those that it can even when it has to leave out
// others. Any error is an [*Error].
func Run(ctx context.Context, o Options) error {
	err := (&session{Options: o}).run(ctx)
	if _, classified := errors.AsType[*Error](err); err == nil || classified {
		return err
	}
	if _, invalid := errors.AsType[*policies.Error](err); invalid {
		return &Error{Status: exit.Usage, Cause: err}
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted; nothing was written")
	}
	return &Error{Status: exit.Incomplete, Cause: err}
}

func (s *session) run(ctx context.Context) error {
	if err := s.load(ctx); err != nil {
		return err
	}
	if err := s.collect(ctx); err != nil {
		return err
	}
	exact, err := s.offerExact(ctx)
	if err == nil && exact {
		err = s.collect(ctx) // the entries have new identities
	}
	if err != nil {
		return err
	}
	if err := s.probe(ctx); err != nil {
		return err
	}
	if err := s.withdrawExact(ctx); err != nil {
		return err
	}
	s.prune()
	if err := s.show(); err != nil {
		return err
	}
	if err := s.write(ctx); err != nil {
		return err
	}
	return s.outcome()
}

func (s *session) load(ctx context.Context) (err error) {
	if s.Dir, err = filepath.Abs(cmp.Or(s.Dir, git.Root(ctx, "."))); err != nil {
		return err
	}
	tree, err := git.WorkTree(ctx, s.Dir)
	if err != nil {
		return usage("%w", err)
	}
	in := gate.Input{Head: tree}
	if s.Policy == nil {
		if s.Policy, err = gate.LoadPolicy(ctx, in); err != nil {
			return err
		}
	}
	s.Overrides.Packages = s.Overrides.Packages || s.Exact != nil && *s.Exact
	if s.Policy, err = s.Policy.With(s.Overrides); err != nil {
		return usage("%w", err)
	}
	s.Policy = s.Policy.AtLeast(s.Floor)
	if err := s.checkAccept(); err != nil {
		return err
	}
	if s.file, err = openLock(filepath.Join(s.Dir, scan.LockPath)); err != nil {
		return fmt.Errorf("%s: %w", scan.LockPath, err)
	}
	s.draft = draft{tree, map[string]*editedFile{}}
	s.packages, err = supply.New(s.Policy, nil)
	return err
}

// collect reads the draft, chooses what to pin, and asks registries about its packages.
func (s *session) collect(ctx context.Context) (err error) {
	if s.evidence, err = gate.Collect(ctx, gate.Input{Head: s.draft}, s.Policy); err != nil {
		return err
	}
	s.items = nil
	if err := s.choose(); err != nil {
		return err
	}
	var chosen []*scan.Subject
	for _, it := range s.items {
		chosen = append(chosen, it.servers...)
	}
	if s.Progress != nil && s.Policy.Packages.Enabled {
		s.Progress("registries", "looking up packages")
		defer s.EndProgress()
	}
	s.packages.Check(ctx, chosen)
	return ctx.Err()
}

func (s *session) console() localprobe.Console { return localprobe.Console{In: s.In, Out: s.Out} }

func (s *session) write(ctx context.Context) error {
	lock, changed := s.newLock()
	switch {
	case !changed && len(s.draft.edited) == 0:
		fmt.Fprintln(s.Out, s.nothingToWrite())
		return nil
	case s.DryRun:
		fmt.Fprintf(s.Out, "Would write %s: %s.\n", s.filesToWrite(), s.tally())
		return nil
	}
	data, err := lock.Marshal()
	if err != nil {
		return err
	}
	if !s.Yes {
		agreed, err := s.console().Confirm(ctx, fmt.Sprintf("Write %s (%s)?", s.filesToWrite(), s.tally()))
		switch {
		case errors.Is(err, localprobe.ErrNoAnswer):
			return usage("%w, so nothing was written; add --yes to write without asking", err)
		case err != nil:
			return err
		case !agreed:
			return ErrDeclined
		}
	}
	if err := s.writeExact(); err != nil || !changed {
		return err
	}
	if err := s.file.replace(data); err != nil {
		return fmt.Errorf("%s was not written: %w", scan.LockPath, err)
	}
	fmt.Fprintf(s.Out, "Wrote %s: %s. Commit it to approve the change.\n", scan.LockPath, s.tally())
	return nil
}
