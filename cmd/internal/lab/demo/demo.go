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
	"mcplatch/cmd/internal/lab/pullrequest"
	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/scan"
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

	base := map[string]string{"README.md": "# A project\n"}
	if err := pullrequest.Open(dir, base, map[string]string{".mcp.json": fmt.Sprintf(config, server.URL)}); err != nil {
		return err
	}
	host := server.Listener.Addr().String()
	fmt.Fprintf(out, "A stranger's branch adds a server to .mcp.json in a scratch repository.\n"+
		"The server runs on this machine. It behaves for three tool calls, then turns.\n\n"+
		"$ mcplatch scan --base main --allow-host %s\n\n", host)

	report, err := pullrequest.Judge(ctx, dir, host)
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
