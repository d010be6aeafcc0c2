package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/minimum"
	"mcplatch/forge/git"
	"mcplatch/policies"
)

const minimumFlagName = "minimum-policy"

func minimumFlag(cmd *cobra.Command) {
	cmd.Flags().String(minimumFlagName, "", "an organisation's minimum: a `FILE` outside the repository, a policy's text or a preset ("+minimum.Variable+")")
}

// loadMinimum returns the floor for the repository around dir, or nil. The flag
// adds to the variable, and cannot take its place.
func loadMinimum(cmd *cobra.Command, dir string) (*policies.Policy, error) {
	flag, variable := cmd.Flag(minimumFlagName), os.Getenv(minimum.Variable)
	switch {
	case flag.Changed && strings.TrimSpace(flag.Value.String()) == "":
		return nil, errors.New("--" + minimumFlagName + " is empty; name a policy, or leave the flag out")
	case !flag.Changed && variable == "":
		return nil, nil
	}
	return minimum.Load(git.Root(cmd.Context(), dir), variable, flag.Value.String())
}

// noteOverruled says which settings had no effect, and why.
func noteOverruled(w io.Writer, policy *policies.Policy) {
	if keys := policy.Overruled(); len(keys) > 0 {
		fmt.Fprintf(w, "mcplatch: a minimum policy overrules %s\n", strings.Join(keys, ", "))
	}
}
