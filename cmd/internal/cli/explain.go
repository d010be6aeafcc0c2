package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"mcplatch/internal/spell"
	"mcplatch/scan/render"
	"mcplatch/scan/rules"
)

func explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [RULE]",
		Short: "Explain a rule, or list them all",
		Args:  cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return ruleIDs(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
				for _, rule := range rules.All() {
					fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, rule.Severity, rule.Summary)
				}
				return table.Flush()
			}
			for _, rule := range rules.All() {
				if strings.EqualFold(rule.ID, args[0]) {
					return render.Rule(cmd.OutOrStdout(), rule)
				}
			}
			if nearest, ok := spell.Nearest(args[0], ruleIDs()); ok {
				return fmt.Errorf("there is no rule %q; did you mean %q?", args[0], nearest)
			}
			return fmt.Errorf("there is no rule %q; `mcplatch explain` lists them", args[0])
		},
	}
}

func ruleIDs() []string {
	var ids []string
	for _, rule := range rules.All() {
		ids = append(ids, rule.ID)
	}
	return ids
}
