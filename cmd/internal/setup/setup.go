// Package setup is the flow of `mcplatch init`: write the workflows and a
// policy, pin the servers already there, and say what to do next.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"strings"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/localprobe"
	"mcplatch/cmd/internal/pinning"
	"mcplatch/forge"
	"mcplatch/forge/git"
	"mcplatch/internal/decode"
	"mcplatch/scan"
	"mcplatch/scan/text"
)

// Options steer [Run].
type Options struct {
	Action string // OWNER/REPO@REF; empty for the one in use, or else [Placeholder]
	Branch string // the default branch; empty to ask git
	Runner string // the jobs' labels, separated by commas; empty for those in use, or else GitHub's Ubuntu
	Force  bool   // replace workflows that differ, without asking
	// Pin steers the pinning, and gives the directory and the console for all of the run.
	Pin pinning.Options
}

// sandboxPolicy lets pull requests be read the way that the pins were made.
const sandboxPolicy = "probe:\n  sandbox: true # run npm and PyPI servers in isolation, a fork's too, to compare their tools\n"

type session struct {
	Options
	root *os.Root // no symlink leads out of it
	kept []string // workflows that differ, and were left alone
	// replaced is set once a workflow has been rewritten, which the gate guards.
	replaced bool
}

// Run sets a repository up. An error is a [*pinning.Error], or else wrong usage.
func Run(ctx context.Context, o Options) error {
	o.Pin.Dir = git.Root(ctx, cmp.Or(o.Pin.Dir, "."))
	root, err := os.OpenRoot(o.Pin.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	current, _ := root.ReadFile(mainWorkflow) // there is none on the first run
	o.Action = cmp.Or(o.Action, actionIn(current), Placeholder)
	if o.Branch == "" {
		o.Branch = defaultBranch(ctx, o.Pin.Dir)
	}
	files, err := workflows(o.Action, o.Branch, cmp.Or(o.Runner, runnerIn(current), defaultRunner))
	if err != nil {
		return err
	}
	s := &session{Options: o, root: root}
	if err := s.writeAll(ctx, files); err != nil {
		return &pinning.Error{Status: exit.Incomplete, Cause: err}
	}

	fmt.Fprintln(o.Pin.Out)
	o.Pin.Brief = true
	err = pinning.Run(ctx, o.Pin)
	s.nextSteps(err == nil)
	if errors.Is(err, pinning.ErrDeclined) || errors.Is(err, localprobe.ErrNoAnswer) {
		return nil // servers without a pin block nothing
	}
	return err
}

// defaultBranch prefers a usual name to the checked-out branch, which is often
// the one that will propose these files.
func defaultBranch(ctx context.Context, dir string) string {
	for _, question := range [][]string{
		{"for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/origin/HEAD"},
		{"for-each-ref", "--count=1", "--format=%(refname:lstrip=2)", "refs/heads/main", "refs/heads/master"},
		{"branch", "--show-current"},
	} {
		answer, _ := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, question...)...).Output()
		if name := strings.TrimSpace(string(answer)); name != "" {
			return name
		}
	}
	return "main"
}

func (s *session) writeAll(ctx context.Context, files []file) error {
	for _, f := range files {
		if err := s.writeWorkflow(ctx, f); err != nil {
			return err
		}
	}
	for _, name := range []string{scan.PolicyPath, strings.TrimSuffix(scan.PolicyPath, "yml") + "yaml"} {
		if _, err := s.root.Lstat(name); err == nil {
			s.say("Kept %s.", name)
			return nil
		}
	}
	if s.Pin.Overrides.Sandbox {
		return s.write(file{scan.PolicyPath, policy + sandboxPolicy})
	}
	return s.write(file{scan.PolicyPath, policy})
}

func (s *session) writeWorkflow(ctx context.Context, f file) error {
	old, err := s.root.ReadFile(f.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s.write(f)
	case err != nil:
		return err
	case sameText(old, f.contents):
		s.say("%s is up to date.", f.name)
		return nil
	case s.Force:
		s.replaced = true
		return s.write(f)
	}
	agreed, err := localprobe.Console{In: s.Pin.In, Out: s.Pin.Out}.Confirm(ctx, f.name+" exists and differs. Replace it?")
	switch {
	case agreed:
		s.replaced = true
		return s.write(f)
	case err != nil && !errors.Is(err, localprobe.ErrNoAnswer):
		return err
	}
	s.say("Kept %s.", f.name)
	s.kept = append(s.kept, path.Base(f.name))
	return nil
}

func sameText(old []byte, contents string) bool {
	old, err := decode.Text(old)
	return err == nil && strings.ReplaceAll(string(old), "\r\n", "\n") == contents
}

func (s *session) write(f file) error {
	err := s.root.MkdirAll(path.Dir(f.name), 0o755)
	if err == nil {
		err = s.root.WriteFile(f.name, []byte(f.contents), 0o644)
	}
	if err != nil {
		return fmt.Errorf("%s was not written: %w", f.name, err)
	}
	s.say("Wrote %s.", f.name)
	return nil
}

func (s *session) nextSteps(pinned bool) {
	var steps []string
	if len(s.kept) > 0 {
		steps = append(steps, "Check the workflows that were kept, or replace them by adding --force:\n     "+strings.Join(s.kept, ", "))
	}
	switch {
	case s.Action == Placeholder:
		steps = append(steps, "Say where the Action lives: `mcplatch init --force --action OWNER/mcplatch@COMMIT`.\n"+
			"     Until then the workflows hold a placeholder, and cannot run.")
	case !pinnedToCommit(s.Action):
		steps = append(steps, "Consider a full commit SHA for --action: a tag or a branch can be moved.")
	}
	if !pinned {
		steps = append(steps, "Run `mcplatch pin` for the servers that have no pin yet.")
	}
	commit := "Commit these files, and push or merge them to " + text.Terminal(s.Branch) + "."
	if s.replaced {
		commit += "\n     If that branch already runs mcplatch, a pull request that edits its workflows is blocked\n" +
			"     until a maintainer posts the `/mcplatch approve` line from its comment."
	}
	steps = append(steps, commit,
		fmt.Sprintf("Once a later pull request has run, require the status check %q in the branch's rule\n"+
			"     (not the job \"scan\").", forge.StatusContext))
	s.say("\nNext:")
	for i, step := range steps {
		s.say("  %d. %s", i+1, step)
	}
}

func (s *session) say(format string, args ...any) { fmt.Fprintf(s.Pin.Out, format+"\n", args...) }
