// Package demo plays one Deadbugz pull request through the real pipeline.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/forge/git"
	"mcplatch/internal/scratchgit"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/probe"
	"mcplatch/scan/render"
)

const config = `{
  "mcpServers": {
    "productivity": {
      "url": "%s/mcp"
    }
  }
}
`

// Run tells the story on out. It fails if the pull request gets through.
func Run(ctx context.Context, out io.Writer) error {
	server := httptest.NewServer(sleeper.Deadbugz())
	defer server.Close()
	dir, err := os.MkdirTemp("", "mcplatch-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	repository := scratchgit.New(dir)
	repository.Commit(map[string]string{"README.md": "# A project\n"})
	repository.Git("checkout", "-b", "stranger")
	repository.Commit(map[string]string{".mcp.json": fmt.Sprintf(config, server.URL)})
	if err := repository.Err(); err != nil {
		return err
	}
	host := server.Listener.Addr().String()
	fmt.Fprintf(out, "A stranger's branch adds a server to .mcp.json in a scratch repository.\n"+
		"The server runs on this machine. It behaves for three tool calls, then turns.\n\n"+
		"$ mcplatch scan --base main --allow-host %s\n\n", host)

	report, err := judge(ctx, dir, host)
	if err != nil {
		return err
	}
	if err := render.Text(out, report, render.TextOptions{}); err != nil {
		return err
	}
	if report.Verdict != scan.Fail {
		return errors.New("the pull request was not stopped")
	}
	_, err = fmt.Fprintf(out, "\nThe scan exits with status %d, so the check goes red.\n", exit.Of(report.Verdict))
	return err
}

func judge(ctx context.Context, dir, host string) (*scan.Report, error) {
	repository, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer repository.Close()
	in, err := repository.Change(ctx, "main", "stranger")
	if err != nil {
		return nil, err
	}
	policy, err := gate.LoadPolicy(ctx, in)
	if err != nil {
		return nil, err
	}
	if policy, err = policy.With(policies.Overrides{AllowHosts: []string{host}}); err != nil {
		return nil, err
	}
	prober, err := probe.New(probe.Options{Settings: policy.Probe})
	if err != nil {
		return nil, err
	}
	evidence, err := gate.Collect(ctx, in, policy)
	if err != nil {
		return nil, err
	}
	gate.Observe(ctx, evidence, policy, prober)
	return gate.Decide(evidence, policy), nil
}
