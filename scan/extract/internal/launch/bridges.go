package launch

import (
	"slices"
	"strings"

	"mcplatch/scan"
)

func isURL(word string) bool {
	scheme, _, found := strings.Cut(word, "://")
	return found && among("http https ws wss", strings.ToLower(scheme))
}

func isBridge(name string) bool {
	return among("mcp-remote mcp-remote-client supergateway mcp-proxy mcp-proxy-for-aws", name)
}

// bridge finds the remote that a program turns into a stdio server.
func bridge(p place, r *Result, name string, args []string) {
	const valued = "--header -H --transport --host --resource --ignore-tool --auth-timeout --static-oauth-client-metadata " +
		"--static-oauth-client-info --sse --streamableHttp --stdio --baseUrl --port --sse-port --sse-host --allow-origin --cwd " +
		"--client-id --client-secret --token-url --service --region --profile --metadata --log-level --oauth2Bearer"
	flags, operands := options{}, []string(nil)
	for len(args) > 0 {
		if name == "mcp-proxy" && among("--headers -H --env -e", args[0]) {
			args = args[min(3, len(args)):]
			continue
		}
		flag, value, attached := strings.Cut(args[0], "=")
		switch {
		case args[0] == "--":
			operands, args = append(operands, args[1:]...), args[len(args)-1:]
		case !strings.HasPrefix(flag, "-"):
			operands = append(operands, args[0])
		case !attached && len(args) > 1 && among(valued, flag):
			flags[flag], args = append(flags[flag], args[1]), args[1:]
		default:
			flags[flag] = append(flags[flag], value)
		}
		args = args[1:]
	}
	remote := slices.IndexFunc(operands, func(word string) bool { return isURL(word) || strings.IndexAny(word, "${%<") == 0 && !IsScript(word) })
	switch {
	case name == "supergateway":
		r.URL = flags.last("--sse", "--streamableHttp")
		if flags["--streamableHttp"] == nil && r.URL != "" {
			r.Transport = scan.LegacySSE
		}
		if local := flags.last("--stdio"); local != "" {
			p.passOn(r, []string{local})
		}
	case remote == 0 || remote > 0 && name != "mcp-proxy":
		r.URL = operands[remote]
	default:
		r.absorb(p.run(operands))
	}
}

// smithery names the hosted server as the package, since no URL is written.
func smithery(r *Result, args []string) {
	if _, args = parseOptions(args, ""); len(args) > 1 && args[0] == "run" {
		r.Package = &scan.Package{Registry: "smithery", Name: args[1], Args: args[2:]}
		r.Spec, r.Unversioned = "", ""
	}
}
