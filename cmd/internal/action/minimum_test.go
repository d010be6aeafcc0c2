package action

import (
	"path/filepath"
	"testing"

	"mcplatch/cmd/internal/exit"
)

func TestAnOrganisationsMinimumHolds(t *testing.T) {
	const denying = `deny: [{package: "npm:notes"}]`
	w, workspace := newWorld(t), t.TempDir()
	pull := w.fromStranger(files{".mcp.json": `{"mcpServers": {"notes": {"command": "npx", "args": ["notes@1.0.0"]}}}`})
	for _, variable := range []string{"INPUT_MINIMUM-POLICY", "MCPLATCH_MINIMUM_POLICY"} {
		w.on("pull_request_target", pull, variables{"INPUT_POLICY": "audit", variable: denying}).exits(exit.Findings).logs("deny list")
	}
	inside := filepath.Join(workspace, "minimum.yml")
	write(t, inside, denying)
	w.on("pull_request_target", pull, variables{"GITHUB_WORKSPACE": workspace, "INPUT_MINIMUM-POLICY": inside}).exits(exit.Usage).logs("under review")
}
