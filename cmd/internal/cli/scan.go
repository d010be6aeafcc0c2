package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"mcplatch/forge/git"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/supply"
)

type scanFlags struct {
	output        outputFlags
	policy        policyFlags
	floor         *policies.Policy
	base, head    string
	trustHeadPins bool
	insider       bool
}

func scanCommand() *cobra.Command {
	var flags scanFlags
	cmd := &cobra.Command{
		Use:   "scan [DIR]",
		Short: "Judge what a change or a whole tree hands to an agent",
		Long: `With --base, judge what has changed since the merge base, by the base's policy and
pins. Without it, judge the whole tree against its own lock file.

Nothing in the tree is run or expanded, and probes carry no credentials.`,
		Example: "  mcplatch scan --base origin/main\n  mcplatch scan --format sarif --output mcplatch.sarif",
		Args:    cobra.MaximumNArgs(1),
		RunE:    flags.run,
	}
	cmd.Flags().StringVar(&flags.base, "base", "", "judge the change since the merge base with `REV`")
	cmd.Flags().StringVar(&flags.head, "head", "", "judge `REV` instead of the working tree")
	cmd.Flags().BoolVar(&flags.trustHeadPins, "trust-head-pins", false, "let pins in the change itself approve its servers")
	cmd.Flags().BoolVar(&flags.insider, "insider", false, "the author has write access, and works on a branch of this repository; implies --trust-head-pins")
	flags.output.register(cmd)
	flags.policy.register(cmd)
	minimumFlag(cmd)
	packageFlags(cmd, &flags.policy.overrides)
	return cmd
}

// directory returns the DIR argument, or the top of the current repository.
func directory(ctx context.Context, args []string) string {
	if len(args) > 0 {
		return args[0]
	}
	return git.Root(ctx, ".")
}

func (f *scanFlags) run(cmd *cobra.Command, args []string) (err error) {
	ctx := cmd.Context()
	// An unset variable in `--base "$BASE"` must not turn the gate into a whole-tree scan.
	if cmd.Flags().Changed("base") && f.base == "" {
		return errors.New("--base is empty; name a revision, or leave the flag out to scan the whole tree")
	}
	if f.floor, err = loadMinimum(cmd, append(args, ".")[0]); err != nil {
		return err
	}
	if f.base == "" && f.head == "" {
		tree, err := git.WorkTree(ctx, directory(ctx, args))
		if err != nil {
			return err
		}
		return f.judge(cmd, gate.Input{Head: tree})
	}
	repository, err := git.Open(ctx, append(args, ".")[0])
	if err != nil {
		return err
	}
	defer repository.Close()
	in, err := f.input(ctx, repository)
	switch {
	case errors.Is(err, git.ErrNoRevision):
		return err
	case err != nil:
		return f.output.abandon(cmd, "the change", err)
	}
	return f.judge(cmd, in)
}

func (f *scanFlags) input(ctx context.Context, repository *git.Repository) (gate.Input, error) {
	if f.base == "" {
		tree, err := repository.Tree(ctx, f.head)
		return gate.Input{Head: tree}, err
	}
	in, err := repository.Change(ctx, f.base, f.head)
	if _, preset := policies.Preset(f.policy.source); err != nil || preset || f.policy.source == "" {
		return in, err
	}
	// A policy that the repository holds is read from the base, wherever it is kept.
	path, inside := repository.PathOf(f.policy.source)
	files, err := in.Base.Files(ctx)
	edited := slices.ContainsFunc(in.Edits, func(edit scan.Edit) bool { return edit.After.Path == path })
	if inside && (edited || scan.Lookup(files, path).Exists()) {
		in.PolicyPath = path
	}
	return in, err
}

func (f *scanFlags) judge(cmd *cobra.Command, in gate.Input) error {
	ctx := cmd.Context()
	policy, err := f.policy.load(ctx, in)
	if err != nil {
		return err
	}
	if f.floor != nil {
		policy = policy.AtLeast(f.floor)
		noteOverruled(cmd.ErrOrStderr(), policy)
	}
	packages, err := supply.New(policy, nil)
	if err != nil {
		return err
	}
	prober, endProgress, err := newProber(cmd.ErrOrStderr(), policy)
	if err != nil {
		return err
	}
	report, err := gate.Run(ctx, in, gate.Options{Policy: policy, Prober: prober, Packages: packages, TrustHeadPins: f.trustHeadPins, Insider: f.insider})
	endProgress()
	if err != nil {
		return f.output.abandon(cmd, "the repository's files", err)
	}
	return f.output.finish(cmd, report)
}
