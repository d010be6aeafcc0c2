package cyclonedx

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"mcplatch/internal/memtree"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
)

var imageDigest = "sha256:" + strings.Repeat("ab", 32)

// written returns the bill for a tree with every sort of entry, whose first server is pinned.
func written(t *testing.T) []byte {
	t.Helper()
	notes := `"notes": {"command": "npx", "args": ["-y", "@team/notes"]}`
	tree := memtree.Of(map[string]string{
		".mcp.json": `{"mcpServers": {` + notes + `,
			"bridge": {"command": "npx", "args": ["mcp-remote@0.1.16", "https://wiki.example/a b?token=ghp_0123456789abcdefghijABCDEFGHIJ012345"]},
			"time": {"command": "uvx", "args": ["Time_MCP[all]==1.0+local"]},
			"loose": {"command": "uvx", "args": ["loose>=1"]},
			"image": {"command": "docker", "args": ["run", "mcp/fetch:1.2@` + imageDigest + `"]},
			"source": {"command": "npx", "args": ["github:team/source#main"]},
			"own": {"command": "node", "args": ["server.js"]},
			"gateway": {"url": "https://${GATEWAY}/mcp"}}}`,
		".vscode/mcp.json": `{"servers": {"again": {"command": "npx", "args": ["mcp-remote@0.1.16", "https://other.example/mcp"]}}}`,
		".cursor/mcp.json": `{"mcpServers": `,
		"README.md":        "```json\n" + `{"mcpServers": {"sample": {"command": "npx", "args": ["sample"]}}}` + "\n```\n",
	})
	policy, _ := policies.Preset("default")
	evidence, err := gate.Collect(t.Context(), gate.Input{Head: tree}, policy)
	if err != nil {
		t.Fatal(err)
	}
	pinned := slices.IndexFunc(evidence.Servers, func(s scan.Server) bool { return s.Ref.Name == "notes" })
	integrity := "sha512-" + base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{0xcd}, 64))
	evidence.Servers[pinned].Pin = &scan.Pin{Package: &scan.PinnedPackage{Registry: "npm", Name: "@team/notes", Version: "1.4.2", Digests: []string{integrity, "sha1:short"}}}
	var out bytes.Buffer
	if err := Write(&out, gate.Inventory(evidence)); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestEachThingIsListedOnce(t *testing.T) {
	data := written(t)
	var b bom
	if err := json.Unmarshal(data, &b); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, it := range slices.Concat(b.Components, b.Services) {
		words := slices.Concat([]string{it.Type, it.Name, it.Version, it.PURL}, it.Endpoints)
		for _, h := range it.Hashes {
			words = append(words, h.Algorithm, h.Content)
		}
		got = append(got, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	want := []string{
		"application @team/notes 1.4.2 pkg:npm/%40team/notes@1.4.2 SHA-512 " + strings.Repeat("cd", 64),
		"application mcp-remote 0.1.16 pkg:npm/mcp-remote@0.1.16",
		"application Time_MCP 1.0+local pkg:pypi/time-mcp@1.0%2Blocal",
		"application loose pkg:pypi/loose",
		"container mcp/fetch 1.2 pkg:oci/fetch@" + imageDigest + "?repository_url=docker.io/mcp/fetch&tag=1.2 SHA-256 " + strings.Repeat("ab", 32),
		"application github:team/source", "application own",
		"bridge https://wiki.example/a%20b", "gateway", "again https://other.example/mcp",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	if len(b.Components[1].Properties) != 2 || b.Compositions == nil || bytes.Contains(data, []byte("ghp_0123")) {
		t.Errorf("a place or the broken config is left out, or a token is in:\n%s", data)
	}
}
