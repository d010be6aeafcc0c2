package cli

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/dump"
	"mcplatch/cmd/internal/localprobe"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/pin"
	"mcplatch/scan/probe"
	"mcplatch/scan/text"
)

// heapBallast is memory that inspect reserves and never touches. It spares a small heap
// most of its collections, without multiplying a large one as a higher GOGC would.
const heapBallast = 16 << 20

type inspectFlags struct {
	output             outputFlags
	policy             policyFlags
	against            string
	headers            []string
	discover, trustAll bool

	secrets []string // the user's values that a live server was given, and may echo
}

func inspectCommand() *cobra.Command {
	var flags inspectFlags
	cmd := &cobra.Command{
		Use:   "inspect PATH... | URL | --discover | -- COMMAND [ARG...]",
		Short: "Judge skills, agent files, saved tool lists, or one live server",
		Long: `Judge files, each on its own, or probe one live server.

A path is a skill's or a plugin's folder, an instruction, hook or settings file,
or a saved tool list: a list of tools, a tools/list result or a whole JSON-RPC
answer, for which "-" is standard input. Nothing in a file is run.

A command is started as you, with your environment, so it is only listed unless
you add --probe calls.`,
		Example: `  mcplatch inspect https://notes.example/mcp
  mcplatch inspect -- npx -y @modelcontextprotocol/server-everything
  mcplatch inspect ~/Downloads/pdf-skill
  mcplatch inspect today.json --against yesterday.json
  mcplatch inspect --discover`,
		RunE: flags.run,
	}
	cmd.Flags().StringVar(&flags.against, "against", "", "report drift from the tool list saved in `FILE`")
	cmd.Flags().StringArrayVarP(&flags.headers, "header", "H", nil, "send this `\"Name: value\"` to the URL; it is then only listed unless you add --probe calls")
	cmd.Flags().BoolVar(&flags.discover, "discover", false, "judge the servers, hooks and skills that your own clients are set up with")
	cmd.Flags().BoolVar(&flags.trustAll, "trust-all", false, "with --discover, start their commands and send their credentials without asking")
	flags.output.register(cmd)
	flags.policy.register(cmd)
	return cmd
}

func (f *inspectFlags) run(cmd *cobra.Command, args []string) error {
	policy, err := f.policy.load(cmd.Context(), gate.Input{})
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(make([]byte, heapBallast))
	if f.discover {
		return f.inspectDiscovered(cmd, args, policy)
	}
	evidence, err := f.gather(cmd, args, policy)
	if err != nil {
		return err
	}
	if f.against != "" {
		if err := compareWithDump(cmd, evidence, f.against); err != nil {
			return err
		}
	}
	report := gate.Decide(evidence, policy)
	localprobe.Conceal(report.Findings, []localprobe.Result{{Secrets: f.secrets}})
	return f.output.finish(cmd, report)
}

func (f *inspectFlags) gather(cmd *cobra.Command, args []string, policy *policies.Policy) (*scan.Evidence, error) {
	isURL := func(arg string) bool { return strings.Contains(arg, "://") }
	dash := cmd.ArgsLenAtDash()
	switch {
	case dash == 0 && len(args) > 0:
		ref := scan.Ref{Name: commandName(args), Transport: scan.Stdio, Command: args[0], Args: args[1:]}
		return f.probeOwn(cmd, policy, ref, probe.Own{Command: args, Env: os.Environ()})
	case dash < 0 && len(args) == 1 && isURL(args[0]):
		header, err := parseHeaders(f.headers)
		if err != nil {
			return nil, err
		}
		return f.probeOwn(cmd, policy, scan.Ref{Name: text.RedactURL(args[0]), URL: args[0]}, probe.Own{URL: args[0], Header: header})
	case dash >= 0 || slices.ContainsFunc(args, isURL):
		return nil, errors.New("inspect takes files, or one URL, or a command after `--`; choose one")
	case len(args) > 0:
		return readFiles(cmd, args)
	}
	if stdin, ok := cmd.InOrStdin().(*os.File); ok && isTerminal(stdin) {
		return nil, errors.New("name a file, a URL, or a command after `--`; see `mcplatch inspect --help`")
	}
	return readFiles(cmd, []string{"-"})
}

// commandName picks the word of a command line that says most about the server.
func commandName(command []string) string {
	runners := []string{"npx", "uvx", "bunx", "node", "python", "python3"}
	if slices.Contains(runners, filepath.Base(command[0])) {
		if i := slices.IndexFunc(command[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") }); i >= 0 {
			return command[1+i]
		}
	}
	return filepath.Base(command[0])
}

func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for _, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return nil, errors.New(`write a header as "Name: value"`)
		}
		header.Add(name, strings.TrimSpace(value))
	}
	return header, nil
}

func (f *inspectFlags) probeOwn(cmd *cobra.Command, policy *policies.Policy, ref scan.Ref, own probe.Own) (*scan.Evidence, error) {
	mode := policy.Probe.Mode
	if mode == policies.ProbeOff {
		return nil, errors.New("a live server cannot be inspected with the probe off; use --probe list")
	}
	// Calls made with the user's own rights can do more than a stranger's.
	if f.policy.overrides.Probe == "" && (own.Command != nil || len(own.Header) > 0) {
		mode = policies.ProbeList
	}
	prober, endProgress, err := newProber(cmd.ErrOrStderr(), policy)
	if err != nil {
		return nil, err
	}
	observation := prober.ProbeOwn(cmd.Context(), ref.Name, own, mode)
	endProgress()
	f.secrets = localprobe.SecretsOf(own)
	seen := len(observation.Definitions) > 0 || observation.Listed
	for i := range observation.Gaps {
		gap := &observation.Gaps[i]
		// Looking at this one server was the whole job.
		gap.Why, gap.Expected = text.Redact(gap.Why, f.secrets...), gap.Expected && seen
	}
	ref.Kind = scan.KindConfig
	return &scan.Evidence{Servers: []scan.Server{inspected(ref, observation)}}, nil
}

func inspected(ref scan.Ref, observation *scan.Observation) scan.Server {
	return scan.Server{Ref: ref, Status: scan.Present, Observation: observation, Inspected: true, Alone: true}
}

// compareWithDump treats an earlier dump as each server's pin.
func compareWithDump(cmd *cobra.Command, evidence *scan.Evidence, name string) error {
	earlier, err := dump.Load(name, cmd.InOrStdin())
	if err != nil {
		return fmt.Errorf("--against %s: %w", name, err)
	}
	saved := map[scan.DefinitionKind]bool{scan.Tool: true}
	for _, definition := range earlier {
		saved[definition.Kind] = true
	}
	for i := range evidence.Servers {
		server := &evidence.Servers[i]
		server.Pin = &scan.Pin{Name: server.Ref.Name, Definitions: earlier}
		server.Drift = pin.Drift(server.Pin, server.Observation)
		if server.Ref.At.File == "" {
			// A live server also has prompts, of which a saved tool list says nothing.
			server.Drift = slices.DeleteFunc(server.Drift, func(difference scan.Difference) bool { return !saved[difference.Kind] })
		}
	}
	return nil
}
