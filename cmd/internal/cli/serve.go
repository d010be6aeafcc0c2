//go:build !noapp

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/app"
	"mcplatch/cmd/internal/app/manifest"
	"mcplatch/internal/decode"
	"mcplatch/scan/gate"
)

const (
	githubAPI     = "https://api.github.com"
	minAdminToken = 16
	// A key, in any encoding, is longer than this.
	longestPath = 1024
)

type serveFlags struct {
	config                              app.Config
	policy                              policyFlags
	keyFile, envFile, logLevel          string
	webhookURL, webhookSecret, slackURL string
	retentionDays                       int
}

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the App for GitHub, Gitea or Forgejo",
		Long: `Run the App, which guards many repositories with no workflow in any of them.

On GitHub it guards those that it is installed on; make it first with "mcplatch serve
setup". On Gitea and Forgejo it guards those that a bot account can write to, and takes
that account's token from MCPLATCH_TOKEN.

Each flag has a variable: --app-id is MCPLATCH_APP_ID. Use those, or --env-file, for
secrets, since other users of a machine can read a command line. Webhooks arrive at
POST /webhook. --policy is a floor under every organisation's policy.`,
		Example: "  mcplatch serve --env-file mcplatch-app.env\n" +
			"  mcplatch serve --forge gitea --api-url https://git.example.com/api/v1 --env-file secrets.env",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.serve(cmd) },
	}
	flags, c := cmd.Flags(), &f.config
	flags.StringVar(&f.envFile, "env-file", "", "read MCPLATCH_* variables from `FILE`")
	flags.StringVar(&c.Listen, "listen", ":8080", "the `ADDRESS` to serve HTTP on")
	c.Forge = app.GitHub
	choiceFlag(cmd, &c.Forge, "forge", "the kind of forge; gitea is for Forgejo too", app.GitHub, app.Gitea)
	flags.Int64Var(&c.AppID, "app-id", 0, "the GitHub App's `ID`")
	flags.StringVar(&f.keyFile, "private-key-file", "", "the `FILE` with the GitHub App's private key")
	flags.StringVar(&c.WebhookSecret, "webhook-secret", "", "the `SECRET` that the forge signs webhooks with")
	flags.StringVar(&c.APIURL, "api-url", githubAPI, "the `URL` of the forge's API; Gitea's ends in /api/v1")
	flags.StringVar(&c.Database, "database", "mcplatch.db", "a SQLite `FILE`, or a postgres:// URL")
	flags.StringVar(&c.SameForgeAs, "same-forge-as", "", "keep a database that knows this forge by another API `URL` and other credentials")
	flags.StringVar(&c.AdminToken, "admin-token", "", "the `TOKEN` for the dashboard, API and metrics, which are off without one")
	flags.StringVar(&f.webhookURL, "alert-webhook-url", "", "post alerts as signed JSON to `URL`")
	flags.StringVar(&f.webhookSecret, "alert-webhook-secret", "", "the `SECRET` to sign alerts with")
	flags.StringVar(&f.slackURL, "alert-slack-url", "", "post alerts to the Slack incoming webhook at `URL`")
	flags.IntVar(&c.Workers, "workers", 16, "run `N` reviews at once, and as many again for busy installations")
	flags.DurationVar(&c.Reprobe, "reprobe-every", 6*time.Hour, "the `TIME` between probes of a pinned server")
	flags.IntVar(&f.retentionDays, "retention-days", 180, "keep history for `N` days")
	f.logLevel = "info"
	choiceFlag(cmd, &f.logLevel, "log-level", "the least that is logged", "debug", "info", "warn", "error")
	f.policy.register(cmd)
	packageFlags(cmd, &f.policy.overrides)
	cmd.AddCommand(setupCommand())
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command) error {
	token, err := flagsFromEnvironment(cmd, f.envFile)
	if err != nil {
		return err
	}
	checkForge := f.checkGitHub
	if f.config.Token = token; f.config.Forge == app.Gitea {
		checkForge = f.checkGitea
	}
	if err := cmp.Or(checkForge(), f.check()); err != nil {
		return err
	}
	if err := f.complete(cmd); err != nil {
		return err
	}
	replica, err := app.New(f.config)
	if err != nil {
		return err
	}
	if _, err = replica.Open(cmd.Context()); err == nil {
		err = replica.Serve(cmd.Context())
	}
	if err != nil {
		return unfinished(err)
	}
	return nil
}

func (f *serveFlags) checkGitHub() error {
	missing := func(flag string) error {
		return fmt.Errorf("the App needs --%s or %s; `mcplatch serve setup` makes an App and saves its settings", flag, variableOf(flag))
	}
	switch c := f.config; {
	case c.AppID <= 0 && strings.HasSuffix(strings.TrimRight(c.APIURL, "/"), "/api/v1"):
		return errors.New("--api-url looks like Gitea's or Forgejo's; add --forge gitea")
	case c.AppID <= 0:
		return missing("app-id")
	case f.keyFile == "":
		return missing("private-key-file")
	case strings.Contains(f.keyFile, "-----BEGIN") || len(f.keyFile) > longestPath:
		return errors.New("--private-key-file takes the path of a file, not the key itself")
	case strings.TrimSpace(c.WebhookSecret) == "":
		return missing("webhook-secret")
	}
	return nil
}

func (f *serveFlags) checkGitea() error {
	switch c := f.config; {
	case c.APIURL == githubAPI:
		return errors.New("--forge gitea needs --api-url or MCPLATCH_API_URL, such as https://git.example.com/api/v1")
	case c.Token == "":
		return errors.New("--forge gitea needs a bot account's access token in " + tokenVariable + ", from the environment or --env-file")
	case strings.TrimSpace(c.WebhookSecret) == "":
		return errors.New("the App needs --webhook-secret or MCPLATCH_WEBHOOK_SECRET; choose a long random one, and give it to Gitea's webhook too")
	}
	return nil
}

func (f *serveFlags) check() error {
	switch c := f.config; {
	case c.AdminToken != "" && len(c.AdminToken) < minAdminToken:
		return fmt.Errorf("--admin-token is short enough to guess; use at least %d random characters", minAdminToken)
	case c.Workers < 8 || c.Workers > 256:
		return errors.New("--workers takes a number from 8 to 256, since one installation may hold 4")
	case c.Reprobe < time.Second:
		return errors.New("--reprobe-every takes a time of a second or more, such as 6h")
	case f.retentionDays < 1 || f.retentionDays > 36500:
		return errors.New("--retention-days takes a number from 1 to 36500")
	}
	return nil
}

// complete fills in the settings that are not a flag's value as it stands.
func (f *serveFlags) complete(cmd *cobra.Command) (err error) {
	c := &f.config
	c.Log, c.Overrides, c.Retention = cmd.ErrOrStderr(), f.policy.overrides, time.Duration(f.retentionDays)*24*time.Hour
	_ = c.LogLevel.UnmarshalText([]byte(f.logLevel)) // one of the choices
	if c.Forge == app.GitHub {
		if c.PrivateKey, err = os.ReadFile(f.keyFile); err == nil {
			c.PrivateKey, err = decode.Text(c.PrivateKey)
		}
		if err != nil {
			return fmt.Errorf("--private-key-file: %w", err)
		}
	}
	if f.policy.source != "" {
		if c.Floor, err = f.policy.choose(cmd.Context(), gate.Input{}); err != nil {
			return err
		}
	}
	c.Sinks, err = alert.Sinks(f.webhookURL, f.webhookSecret, f.slackURL)
	return err
}

func setupCommand() *cobra.Command {
	var o manifest.Options
	cmd := &cobra.Command{
		Use:     "setup",
		Short:   "Make the GitHub App and save its settings",
		Example: "  mcplatch serve setup --org acme --url https://mcplatch.example.com",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return manifest.Run(cmd.Context(), o, cmd.OutOrStdout()) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.URL, "url", "", "the `URL` at which GitHub will reach the App")
	flags.StringVar(&o.Organisation, "org", "", "the `ORGANISATION` that owns the App; by default, your own account")
	flags.StringVar(&o.Name, "name", "", "the App's `NAME`; by default mcplatch-ORGANISATION")
	flags.BoolVar(&o.Public, "public", false, "let other accounts install it, as several organisations need")
	flags.StringVar(&o.APIURL, "api-url", os.Getenv(variableOf("api-url")), "the `URL` of GitHub's API, if it is not github.com's")
	flags.StringVar(&o.Listen, "listen", "127.0.0.1:0", "the `ADDRESS` of the page that starts the flow")
	flags.StringVar(&o.Directory, "dir", ".", "the `DIRECTORY` to save the settings in")
	return cmd
}
