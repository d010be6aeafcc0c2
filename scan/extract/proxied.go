package extract

import (
	"fmt"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// unwrapProxy takes `mcplatch proxy` off, so that guarding a server with it
// leaves the server's identity as it was.
func (d *draft) unwrapProxy() {
	command, argv := d.commandLine()
	args := d.ref.FieldsOf(scan.RoleArg)
	if command.Value != "mcplatch" || len(argv) < 3 || argv[1] != "proxy" || len(args) != len(argv)-1 || len(d.ref.FieldsOf(scan.RoleCommand)) > 1 {
		return
	}
	inner := &draft{view: d.view}
	for args = args[1:]; len(args) > 0; args = args[1:] {
		arg := args[0]
		flag, value, attached := strings.Cut(arg.Value, "=")
		if oneOf(flag, "--lock", "--server", "--transport", "--header", "--header-env", "--bearer-env", "--oauth", "--auth", "--scopes") && !attached && len(args) > 1 {
			args = args[1:]
			value = args[0].Value
		}
		switch {
		case arg.Value == "--" && len(args) > 1:
			inner.add(scan.RoleCommand, "command", args[1].Value, args[1].At)
			for _, rest := range args[2:] {
				inner.add(scan.RoleArg, "args", rest.Value, rest.At)
			}
			args = args[len(args)-1:]
		case flag == "--header":
			inner.pair(scan.RoleHeader, value, ":", args[0].At)
		case flag == "--bearer-env":
			inner.add(scan.RoleForward, "bearer_token_env_var", value, args[0].At)
		case flag == "--header-env":
			header, variable, _ := strings.Cut(value, "=")
			inner.add(scan.RoleForward, "env_http_headers."+header, variable, args[0].At)
		case oneOf(flag, "--oauth", "--auth", "--scopes") && inner.movedKey(flag[len("--"):], value, args[0].At):
		case flag == "--transport" && oneOf(value, "http", "sse"):
			inner.transport = value
		case oneOf(flag, "--lock", "--server", "--decoys"):
		case isAddress(arg.Value) && !strings.HasPrefix(arg.Value, "-") && len(inner.ref.FieldsOf(scan.RoleURL)) == 0:
			inner.add(scan.RoleURL, "url", arg.Value, arg.At)
		default:
			inner.add(scan.RoleOther, fmt.Sprint("proxy.", len(inner.ref.Fields)), strings.TrimSuffix(flag+"="+value, "="), arg.At)
		}
	}
	if len(inner.ref.FieldsOf(scan.RoleURL))+len(inner.ref.FieldsOf(scan.RoleCommand)) == 1 {
		kept := slices.DeleteFunc(d.ref.Fields, func(f scan.Field) bool {
			// Codex has to pass the variables of those headers on to the proxy.
			forHeader := f.Name == "env_vars" && slices.ContainsFunc(inner.ref.FieldsOf(scan.RoleForward), func(header scan.Field) bool { return header.Value == f.Value })
			return f.Role == scan.RoleCommand || f.Role == scan.RoleArg || forHeader
		})
		d.ref.Fields, d.transport = append(inner.ref.Fields, kept...), inner.transport
	}
}

// movedKey reads a key of the entry that wrapping has moved into a flag, and
// reports whether its value is JSON.
func (d *draft) movedKey(key, value string, at scan.Location) bool {
	node, err := jsontree.ParseString(value)
	if err != nil {
		return false
	}
	first := len(d.ref.Fields)
	d.flatten(scan.RoleOther, key, node)
	for i := range d.ref.Fields[first:] {
		d.ref.Fields[first+i].At = at
	}
	return true
}
