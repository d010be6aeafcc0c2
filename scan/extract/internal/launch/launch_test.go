package launch_test

import (
	"fmt"
	"strings"
	"testing"

	"mcplatch/scan/extract/internal/launch"
	"mcplatch/scan/internal/shell"
)

// Each line maps to its innermost program, package and bridged remote.
var lines = map[string]string{
	`npx --registry https://r.example -y @a/b@^1 c`:                      "npx npm:@a/b:^1[c]",
	`NPX.CMD -p a@1 b c`:                                                 "NPX.CMD npm:a:1 b[c]",
	`npx npm:@a/b@2`:                                                     "npx npm:@a/b:2[]",
	`pnpm dlx a@npm:b@2`:                                                 "pnpm npm:b:2[]",
	`npm exec --yes -- github:a/b#c`:                                     "npm git:github:a/b:c[]",
	`uvx --python 3.12 a[b]==1 c`:                                        "uvx pypi:a:1[c]",
	`uvx --from git+https://g.example/a@v1 b`:                            "uvx git:git+https://g.example/a:v1 b[]",
	`deno run -A jsr:@a/b@1`:                                             "deno jsr:@a/b:1[]",
	`go run g.example/a@latest b`:                                        "go go:g.example/a:latest[b]",
	`docker run -e A=https://a.example --rm r:5000/a:1 b`:                "docker oci:r:5000/a:1[b]",
	`npx @smithery/cli run @a/b --key c`:                                 "npx smithery:@a/b:[--key c]",
	`env -u A B=c timeout 5 wsl -d d bash -lc "cd e && exec f; exit 1"`:  "f",
	`bash -c '"$@"' _ uvx a`:                                             "uvx pypi:a:[]",
	`npx dotenv-cli -e .env -- npx a`:                                    "npx npm:a:[]",
	`pwsh -ExecutionPolicy Bypass -c "npx a"`:                            "npx npm:a:[]",
	`powershell -enc bgBwAHgAIABhAA==`:                                   "npx npm:a:[]",
	`npx mcp-remote --resource https://r.example https://a.example 3334`: "npx npm:mcp-remote:[--resource https://r.example https://a.example 3334] https://a.example",
	`npx -p mcp-remote mcp-remote-client ${A}`:                           "npx npm:mcp-remote: mcp-remote-client[${A}] ${A}",
	`node node_modules/mcp-remote/dist/proxy.js https://a.example`:       "node https://a.example",
	`python -m mcp_proxy -H A https://h.example https://a.example`:       "python https://a.example",
	`./guard.sh --quiet mcp-remote https://a.example`:                    "./guard.sh https://a.example",
	`docker exec -i box sh -c "supergateway --sse=https://a.example"`:    "docker https://a.example",
	`mcp-proxy --port 80 -- server https://a.example`:                    "mcp-proxy",
	`supergateway --stdio server --baseUrl https://a.example`:            "supergateway",
	`npx @jetbrains/mcp-proxy https://a.example`:                         "npx npm:@jetbrains/mcp-proxy:[https://a.example]",
}

func TestCommand(t *testing.T) {
	for line, want := range lines {
		r := launch.Command(shell.Split(line, shell.POSIX))
		got := r.Program
		if p := r.Package; p != nil {
			got += strings.TrimSpace(fmt.Sprintf(". %s:%s:%s %s", p.Registry, p.Name, p.Version, p.Program))[1:] + fmt.Sprint(p.Args)
		}
		if got = strings.TrimSpace(got + " " + r.URL); got != want {
			t.Errorf("%s:\n got %s\nwant %s", line, got, want)
		}
	}
}

func FuzzCommand(f *testing.F) {
	for line := range lines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, r := range []launch.Result{launch.Command(strings.Split(line, " ")), launch.Command([]string{line}), launch.Script(line, shell.Windows)} {
			if !strings.HasPrefix(r.Spec, r.Unversioned) {
				t.Errorf("%q is not %q without its version", r.Unversioned, r.Spec)
			}
		}
	})
}
