package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/basepolicy"
	"mcplatch/cmd/internal/site"
	"mcplatch/forge"
	"mcplatch/forge/git"
	"mcplatch/forge/github"
	"mcplatch/policies"
	"mcplatch/scan/text"
)

type reviewFlags struct {
	output                    outputFlags
	policy                    policyFlags
	forge, apiURL, repository string
	pull                      int
	head, detailsURL          string
	publish                   forge.Publish
}

func reviewCommand() *cobra.Command {
	var f reviewFlags
	cmd := &cobra.Command{
		Use:   "review --forge WORD --api-url URL --repository OWNER/NAME --pull N",
		Short: "Review a pull request on GitHub or Gitea, and publish the result there",
		Long: `Judge one pull request through the forge's API, by its base branch's policy and pins.
Then publish the comment, the line comments, the commit status and the label.

It needs no checkout, and runs in any CI. The token is taken from ` + tokenVariable + `.
Run it again after a push or an approval: it keeps one comment up to date.`,
		Example: "  mcplatch review --forge gitea --api-url https://git.example/api/v1 --repository acme/app --pull 7",
		Args:    cobra.NoArgs,
		RunE:    f.run,
	}
	flags := cmd.Flags()
	choiceFlag(cmd, &f.forge, "forge", "the kind of forge (Forgejo counts as gitea)", "github", "gitea")
	flags.StringVar(&f.apiURL, "api-url", "", "the API's `URL`: Gitea's ends in /api/v1, and github.com needs none")
	flags.StringVar(&f.repository, "repository", "", "the repository, as `OWNER/NAME`")
	flags.IntVar(&f.pull, "pull", 0, "the pull request's `NUMBER`")
	flags.StringVar(&f.head, "head", "", "also judge the `COMMIT` that this job stands for, if the pull request has moved on")
	flags.StringVar(&f.detailsURL, "details-url", "", "link the commit status to `URL` instead of the pull request")
	flags.BoolVar(&f.publish.Comment, "comment", true, "publish the comment and the line comments")
	flags.BoolVar(&f.publish.Label, "label", true, "label a blocked pull request")
	flags.BoolVar(&f.publish.Status, "status", true, "set the commit status")
	flags.BoolVar(&f.publish.SARIF, "upload-sarif", true, "upload the findings to code scanning, where the forge has it")
	f.output.register(cmd)
	f.policy.register(cmd)
	cmd.Flag("policy").Usage = "the policy `FILE` on the base branch, or a preset: default, strict, audit"
	minimumFlag(cmd)
	packageFlags(cmd, &f.policy.overrides)
	return cmd
}

func (f *reviewFlags) run(cmd *cobra.Command, _ []string) error {
	ctx, token := cmd.Context(), strings.TrimSpace(os.Getenv(tokenVariable))
	if err := f.check(token); err != nil {
		return err
	}
	reviewer, err := f.reviewer(cmd, token)
	if err != nil {
		return err
	}
	result, err := reviewer.PullRequest(ctx, forge.Request{Number: f.pull, Head: strings.ToLower(f.head)})
	if err != nil {
		return err
	}
	if result.Pull.Base == "" && result.Fault != nil {
		return f.output.abandon(cmd, fmt.Sprintf("pull request %d", f.pull), f.whyUnread(ctx, reviewer.Repository, result.Fault))
	}
	if !result.Pull.Open {
		result.Notices = append(result.Notices, "The pull request is closed, so nothing was published.")
	}
	for _, line := range slices.Concat(result.Warnings, result.Notices) {
		fmt.Fprintln(cmd.ErrOrStderr(), "mcplatch:", text.Terminal(text.Redact(line, token)))
	}
	return f.output.finish(cmd, result.Report)
}

var fullCommit = regexp.MustCompile(`^(?i:[0-9a-f]{40}|[0-9a-f]{64})$`)

// check finds wrong usage before the token is sent anywhere.
func (f *reviewFlags) check(token string) error {
	switch {
	case f.forge == "":
		return errors.New("say which forge it is, with --forge github or --forge gitea")
	case f.apiURL == "" && f.forge == "gitea":
		return errors.New("say where Gitea is, with --api-url https://HOST/api/v1")
	case f.forge == "github" && strings.HasSuffix(strings.TrimRight(f.apiURL, "/"), "/api/v1"):
		return errors.New("an address that ends in /api/v1 is Gitea's; use --forge gitea")
	case f.repository == "":
		return errors.New("name the repository, with --repository OWNER/NAME")
	case f.pull <= 0:
		return errors.New("give the pull request's number, with --pull N")
	case f.head != "" && !fullCommit.MatchString(f.head):
		return fmt.Errorf("--head %q is not a commit's whole id", f.head)
	case token == "":
		return errors.New(tokenVariable + " is not set; put the token of the account that is to comment there")
	}
	defaults, _ := policies.Preset("default")
	_, err := defaults.With(f.policy.overrides)
	return err
}

func (f *reviewFlags) reviewer(cmd *cobra.Command, token string) (*forge.Reviewer, error) {
	open := githubRepository
	if f.forge == "gitea" {
		open = giteaRepository
	}
	repository, err := open(f.apiURL, token, f.repository)
	if err != nil {
		return nil, err
	}
	reviewer := &forge.Reviewer{
		Repository: repository, Overrides: f.policy.overrides, Publish: f.publish,
		DetailsURL: cmp.Or(f.detailsURL, f.site().Pull(repository.Name, f.pull)),
		// Only the job's own flag lets a stranger's code run beside a token that can write.
		NoSandboxForForks: !f.policy.overrides.Sandbox,
	}
	checkout, _ := filepath.Abs(git.Root(cmd.Context(), "."))
	if reviewer.Preset, reviewer.PolicyPath, err = basepolicy.Choose(f.policy.source, checkout); err != nil {
		return nil, fmt.Errorf("--policy %w", err)
	}
	reviewer.Floor, err = loadMinimum(cmd, ".")
	return reviewer, err
}

func (f *reviewFlags) site() site.Site {
	if f.forge == "gitea" {
		return site.Gitea(f.apiURL)
	}
	return site.GitHub(f.apiURL)
}

func githubRepository(apiURL, token, name string) (forge.Repository, error) {
	client, err := github.New(github.Options{APIURL: apiURL, Token: token})
	if err != nil {
		return forge.Repository{}, fmt.Errorf("--api-url: %w", err)
	}
	return client.Repository(name)
}

// whyUnread tells apart the mistakes that a forge answers alike.
func (f *reviewFlags) whyUnread(ctx context.Context, repository forge.Repository, cause error) error {
	host := repository.Host
	switch {
	case errors.Is(cause, forge.ErrDenied):
		return fmt.Errorf("%w; check that the token in %s has %s", cause, tokenVariable, host.Permissions.Read)
	case !errors.Is(cause, forge.ErrNotFound):
		return fmt.Errorf("pull request %d could not be read with --api-url and %s as they are: %w", f.pull, tokenVariable, cause)
	}
	if _, err := repository.Pulls.Open(ctx, 1); err == nil {
		return fmt.Errorf("%s has no pull request %d; check --pull", repository.Name, f.pull)
	}
	return fmt.Errorf("%s at %s shows no repository %s; check --repository and --api-url, and that the token has %s",
		host.Name, f.site().URL, repository.Name, host.Permissions.Read)
}
