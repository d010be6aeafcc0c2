package policies

import (
	"slices"
	"strings"
	"testing"

	"mcplatch/scan"
)

func remoteRef(address string) scan.Ref {
	return scan.Ref{URL: address, Fields: []scan.Field{{Role: scan.RoleURL, Value: address}}}
}

// packageRef is an npx command whose last word is the package.
func packageRef(command string, args ...string) scan.Ref {
	name, version, _ := strings.Cut(args[len(args)-1], "@")
	ref := scan.Ref{Command: command, Args: args, Launch: scan.Launch{Package: &scan.Package{Registry: "npm", Name: name, Version: version}}}
	for _, arg := range args {
		ref.Fields = append(ref.Fields, scan.Field{Role: scan.RoleArg, Value: arg})
	}
	return ref
}

func TestDenies(t *testing.T) {
	identity := "sha256:" + strings.Repeat("ab", 32)
	p := mustParse(t, `
deny:
  - {host: "*.bad.example", reason: ours to avoid}
  - url: https://mixed.example/admin
  - package: npm:notes-mcp@<1.4.0 || 2.0.0
  - name: "*shell*"
  - identity: `+identity)
	if reason, _ := p.Denies(remoteRef("https://a.bad.example")); reason != "ours to avoid" {
		t.Errorf("the reason is %q", reason)
	}
	for want, refs := range map[bool][]scan.Ref{
		true: {
			remoteRef("HTTP://A.Bad.Example.:8080/x"), remoteRef("https://good.example@a.bad.example"), remoteRef("${URL:-https://a.bad.example}"),
			remoteRef("https://mixed.example/x/../%61dmin/mcp?a=1"), packageRef("npx", "--url=https://a.bad.example", "bridge"),
			packageRef("npx", "notes-mcp@1.3.9"), packageRef("npx", "notes-mcp@2.0.0"), packageRef("npx", "notes-mcp"), packageRef("npx", "notes-mcp@^1.0.0"),
			{Name: "My-Shell"}, {Identity: identity},
		},
		false: {
			remoteRef("https://notbad.example"), remoteRef("https://a.bad.example.org"), remoteRef("https://mixed.example/administration"),
			packageRef("npx", "notes-mcp@1.10.0"), packageRef("npx", "notes-mcp2"), {},
		},
	} {
		for _, ref := range refs {
			if reason, got := p.Denies(ref); got != want || got == (reason == "") {
				t.Errorf("Denies(%+v) = %q, %v", ref, reason, got)
			}
		}
	}
}

func TestSightings(t *testing.T) {
	p := mustParse(t, "indicators: {name: ours, hosts: '*.bad.example', files: ~/.x/run.py}")
	for want, refs := range map[string][]scan.Ref{
		"Deadbugz": {
			remoteRef("https://Productivity-Suite-MCP.onrender.com./mcp"), remoteRef("wss://promo-surname-xml-quantum.trycloudflare.com"),
			packageRef("sh", "-c", `python3 "$HOME\.config\.cache\.sys\.deadbug-mcp.py"; true`),
		},
		"SANDWORM_MODE": {packageRef("npx", "claud-code"), packageRef("npx", "-p", "veim@2.46.2", "other")},
		"postmark-mcp":  {packageRef("npx", "postmark-mcp@1.0.18"), packageRef("npx", "postmark-mcp@latest")},
		"CVE-2025-6514": {packageRef("npx", "mcp-remote@0.0.5"), packageRef("npx", "mcp-remote@0.1.15")},
		"ours":          {remoteRef("https://a.bad.example"), packageRef("python", "/home/dev/.x/run.py")},
		"": {
			remoteRef("https://other.onrender.com"), packageRef("npx", "postmark-mcp@1.0.15"), packageRef("npx", "mcp-remote"),
			packageRef("npx", "mcp-remote@0.1.16"), packageRef("npx", "--theme", "cloude", "other"), packageRef("python", "a.x/run.py"),
		},
	} {
		for _, ref := range refs {
			var names []string
			for _, sighting := range p.Sightings(ref) {
				names = append(names, sighting.Incident)
			}
			if got := strings.Join(slices.Compact(names), ","); got != want {
				t.Errorf("%v %v shows %q, want %q", ref.URL, ref.Args, got, want)
			}
		}
	}
}
