package artifact

import (
	"testing"

	"mcplatch/scan"
)

func TestExact(t *testing.T) {
	for want, cases := range map[bool][][2]string{
		true: {{"npm", "1.2.3"}, {"npm", "v1.2.3-beta.1"}, {"pypi", "==1.2"}, {"oci", "latest@sha256:ab"}, {"oci", "v0.20.1"}, {"git", "3f2a9c1"}},
		false: {
			{"npm", ""}, {"npm", "latest"}, {"npm", "1.2"}, {"npm", "^1.2.3"}, {"npm", "1.2.x"}, {"npm", "1.x.1"}, {"npm", "1.2.3 || 2.0.0"},
			{"pypi", ">=1.2"}, {"pypi", "==1.*"}, {"oci", "1"}, {"git", "main"},
		},
	} {
		for _, c := range cases {
			if _, got := Exact(scan.Package{Registry: c[0], Version: c[1]}); got != want {
				t.Errorf("Exact(%q) = %v", c, got)
			}
		}
	}
}

func TestName(t *testing.T) {
	if got := Name("pypi", "Notes__MCP.server[cli]"); got != "notes-mcp-server" {
		t.Errorf("got %q", got)
	}
}
