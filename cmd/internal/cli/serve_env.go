//go:build !noapp

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcplatch/internal/decode"
	"mcplatch/internal/spell"
)

func variableOf(flag string) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// flagsFromEnvironment gives each flag that was not typed its variable's value:
// the environment's, or else the file's. It returns the token, which has no flag.
func flagsFromEnvironment(cmd *cobra.Command, file string) (token string, err error) {
	known := []string{tokenVariable}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, variableOf(flag.Name)) })
	var saved map[string]string
	if file = cmp.Or(file, os.Getenv(variableOf("env-file"))); file != "" {
		if saved, err = readVariables(file, known); err != nil {
			return "", err
		}
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		name := variableOf(flag.Name)
		// A value read from a mounted secret often ends in a line break.
		if value := strings.TrimRight(cmp.Or(os.Getenv(name), saved[name]), "\r\n"); value != "" && !flag.Changed {
			if flag.Value.Set(value) != nil {
				err = errors.Join(err, fmt.Errorf("%s is not a value that --%s takes; see `%s --help`", name, flag.Name, cmd.CommandPath()))
			}
		}
	})
	return strings.TrimSpace(cmp.Or(os.Getenv(tokenVariable), saved[tokenVariable])), err
}

// readVariables reads NAME=value lines. Nothing in a value is expanded, and no error quotes one.
func readVariables(file string, known []string) (map[string]string, error) {
	data, err := os.ReadFile(file)
	if err == nil {
		data, err = decode.Text(data)
	}
	if err != nil {
		return nil, fmt.Errorf("--env-file: %w", err)
	}
	variables := map[string]string{}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		name, value, found := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		if !found {
			return nil, fmt.Errorf("%s:%d: write the line as NAME=value", file, i+1)
		}
		name = strings.ToUpper(strings.TrimSpace(name))
		if !strings.HasPrefix(name, variablePrefix) {
			continue // another program's
		}
		if nearest, ok := spell.Nearest(name, known); !slices.Contains(known, name) && ok {
			return nil, fmt.Errorf("%s:%d: %s is not a setting; did you mean %s?", file, i+1, name, nearest)
		} else if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s:%d: %s is not a setting; `mcplatch serve --help` lists them", file, i+1, name)
		}
		variables[name] = unquoted(strings.TrimSpace(value))
	}
	return variables, nil
}

// unquoted takes off the quotes around a value, and a comment after it.
func unquoted(value string) string {
	for _, quote := range []string{`"`, `'`} {
		if rest, opened := strings.CutPrefix(value, quote); opened && strings.Contains(rest, quote) {
			inside, _, _ := strings.Cut(rest, quote)
			return inside
		}
	}
	value, _, _ = strings.Cut(value, " #")
	return strings.TrimSpace(value)
}
