package action

import (
	"strings"
	"testing"

	"mcplatch/internal/registrytest"
)

func TestPackagesAreAskedAboutWhereTheInputsSay(t *testing.T) {
	services := registrytest.Start(t)
	services.Publish("npm:notes", registrytest.Release{Version: "1.0.0"})
	services.Advise(registrytest.Advisory{ID: "MAL-1", Package: "npm:notes", Versions: []string{"1.0.0"}})
	w := newWorld(t)
	pull := w.fromStranger(files{".mcp.json": `{"mcpServers": {"notes": {"command": "npx", "args": ["notes@1.0.0"]}}}`})
	inputs := variables{"INPUT_PACKAGES": "true", "INPUT_REGISTRY": strings.Join(services.Registries(), "\n"), "INPUT_ADVISORIES": services.OSV}
	w.on("pull_request_target", pull, inputs).exits(1)
	contains(t, "the comment", w.report(pull), "reported as malware")
	w.on("pull_request_target", pull, variables{"INPUT_REGISTRY": services.NPM}).exits(2).logs("write npm=URL")
}
