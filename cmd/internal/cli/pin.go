package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/dump"
	"mcplatch/cmd/internal/pinning"
	"mcplatch/scan"
	"mcplatch/scan/gate"
)

type pinFlags struct {
	options pinning.Options
	policy  policyFlags
	from    string
	headers []string
	env     []string
}

func pinCommand() *cobra.Command {
	var f pinFlags
	cmd := &cobra.Command{
		Use:   "pin [DIR]",
		Short: "Approve a repository's servers and hooks by writing " + scan.LockPath,
		Long: `Probe a repository's servers, show what would be approved, ask, and write ` + scan.LockPath + `.

It asks before starting a command or sending a credential. --yes alone does
neither, so it is safe on a stranger's branch: name the server too, or add
--trust-all. A server that turns or is poisoned is not pinned, unless you read
the finding and accept it with a reason.`,
		Example: `  mcplatch pin
  mcplatch pin --sandbox --exact
  mcplatch pin --server notes --yes
  mcplatch pin --server notes --accept "it only names its own tools"
  mcplatch pin --server wiki --oauth
  mcplatch pin --server wiki --header 'Authorization: Bearer ${WIKI_TOKEN}'
  mcplatch pin --server billing --from tools.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	flags, o := cmd.Flags(), &f.options
	flags.StringArrayVar(&o.Servers, "server", nil, "pin only the server with this `NAME`, or FILE:NAME; may be repeated")
	flags.BoolVarP(&o.Yes, "yes", "y", false, "write without asking")
	flags.BoolVar(&o.TrustAll, "trust-all", false, "start every command and send every credential that the configs name, without asking")
	flags.BoolVar(&o.IdentityOnly, "identity-only", false, "approve the entries without reading or keeping their definitions")
	flags.StringVar(&o.Accept, "accept", "", "accept the doubtful and high findings in the named servers' texts, for this `REASON`")
	flags.BoolVar(&o.DryRun, "dry-run", false, "show what would change, and write nothing")
	flags.StringVar(&f.from, "from", "", "pin the definitions saved in `FILE` in place of the server's answers")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "send this `\"Name: value\"` to the server; ${VARIABLE} is filled in")
	flags.StringArrayVar(&f.env, "env", nil, "give the server the variable `NAME[=VALUE]`")
	flags.BoolVar(&o.Credentials.OAuth, "oauth", false, "sign in to the server in a browser")
	flags.StringVar(&o.Credentials.OAuthClientID, "oauth-client-id", "", "sign in as the registered client `ID`")
	flags.StringVar(&o.Credentials.OAuthClientSecret, "oauth-client-secret", "", "that client's `SECRET`; ${VARIABLE} is filled in")
	flags.Uint16Var(&o.Credentials.OAuthCallbackPort, "oauth-callback-port", 0, "have the browser come back to http://localhost:`PORT`/callback")
	f.policy.register(cmd)
	minimumFlag(cmd)
	packageFlags(cmd, &f.policy.overrides)
	exactFlag(cmd, o)
	cmd.MarkFlagsMutuallyExclusive("from", "identity-only")
	_ = flags.MarkHidden("fail-on") // accepted like the other shared flags, but it has no say in a pin
	return cmd
}

// exactFlag leaves the option nil unless the flag is given.
func exactFlag(cmd *cobra.Command, o *pinning.Options) {
	cmd.Flags().BoolFunc("exact", "write today's version into each entry that floats; implies --packages", func(value string) error {
		exact, err := strconv.ParseBool(value)
		o.Exact = &exact
		return err
	})
}

func (f *pinFlags) run(cmd *cobra.Command, args []string) error {
	o, err := f.resolve(cmd)
	if err != nil {
		return err
	}
	if len(args) > 0 {
		o.Dir = args[0]
	}
	if o.Floor, err = loadMinimum(cmd, append(args, ".")[0]); err != nil {
		return err
	}
	stdin, isFile := cmd.InOrStdin().(*os.File)
	o.Interactive = isFile && isTerminal(stdin)
	o.In, o.Out, o.Color = cmd.InOrStdin(), cmd.OutOrStdout(), wantsColor(cmd.OutOrStdout())
	o.Progress, o.EndProgress = progressOn(cmd.ErrOrStderr())
	err = pinning.Run(cmd.Context(), o)
	if failure, ok := errors.AsType[*pinning.Error](err); ok {
		return &exitError{status: failure.Status, cause: failure.Cause}
	}
	return err
}

func (f *pinFlags) resolve(cmd *cobra.Command) (o pinning.Options, err error) {
	o = f.options
	o.Overrides = f.policy.overrides
	if cmd.Flags().Changed("accept") && o.Accept == "" {
		return o, errors.New("--accept is empty; say why the findings are harmless")
	}
	o.Credentials.OAuth = o.Credentials.OAuth || o.Credentials.OAuthClientID+o.Credentials.OAuthClientSecret != "" || o.Credentials.OAuthCallbackPort != 0
	if f.policy.source != "" {
		if o.Policy, err = f.policy.choose(cmd.Context(), gate.Input{}); err != nil {
			return o, err
		}
	}
	if o.Credentials.Header, err = parseHeaders(f.headers); err != nil {
		return o, err
	}
	if o.Credentials.Env, err = parseVariables(f.env); err != nil || f.from == "" {
		return o, err
	}
	if o.From, err = dump.Load(f.from, cmd.InOrStdin()); err != nil {
		return o, fmt.Errorf("--from %s: %w", f.from, err)
	}
	if len(o.From) == 0 {
		return o, fmt.Errorf("--from %s holds no definitions; use --identity-only to pin without any", f.from)
	}
	return o, nil
}

func parseVariables(assignments []string) (map[string]string, error) {
	variables := map[string]string{}
	for _, assignment := range assignments {
		name, value, set := strings.Cut(assignment, "=")
		if !set {
			value, set = os.LookupEnv(name)
		}
		if !set {
			return nil, fmt.Errorf("--env %s: the variable is not set; set it, or write NAME=VALUE", name)
		}
		variables[name] = value
	}
	return variables, nil
}
