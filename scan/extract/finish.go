package extract

import (
	"cmp"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

// finish works out all that follows from a draft's fields, and records it.
func (d *draft) finish() {
	if d.refusal != "" {
		return
	}
	ref := &d.ref
	d.unwrapProxy()
	command, argv := d.commandLine()
	url := d.chosen(scan.RoleURL, cmp.Or(d.urlKey(), "url"))
	ref.URL, ref.Command = url.Value, command.Value
	ref.At = cmp.Or(url.At, command.At, ref.At)
	d.settleTransport()
	if size := len(strings.Join(argv, " ")); size > maxCommand {
		d.refuse("a command in it is longer than %d KiB", maxCommand>>10)
	} else if !d.spend(size) {
		return
	}
	var started launch.Result
	if d.refusal == "" && command.Value != "" {
		ref.Args, started = argv[1:], launch.Command(argv)
	} else if ref.Launch.Package == nil {
		d.namedPackage()
	}
	if started.TooDeep {
		d.refuse("a command in it has more than %d wrappers", launch.MaxWrappers)
	}
	started.Package = cmp.Or(started.Package, ref.Launch.Package)
	ref.Launch = started.Launch
	if namesNothing(*ref, d.inCode) {
		return
	}
	d.bridgeTo(started)
	d.assignedValues()
	d.followLaunch(scan.ServerSubject, started)
	d.identify(started)
	if started.URL != "" && started.URL != ref.URL { // a bridge beside a url: its address is in the identity as an argument
		d.add(scan.RoleURL, bridgedURL, started.URL, command.At)
	}
	d.record()
}

func (d *draft) urlKey() string {
	if d.client == nil {
		return ""
	}
	return d.client.urlKey
}

// chosen returns the field of a role that has the client's own key, or else
// the last one.
func (d *draft) chosen(role scan.Role, key string) (chosen scan.Field) {
	for _, field := range d.ref.Fields {
		if field.Role == role && (chosen.Name != key || field.Name == key) && (chosen.Name != "url" || field.Name == key) {
			chosen = field
		}
	}
	return chosen
}

// commandLine returns the command, and it with its arguments. Those given in a
// list with the command come before any others.
func (d *draft) commandLine() (scan.Field, []string) {
	command := d.chosen(scan.RoleCommand, "command")
	argv, rest := []string{command.Value}, []string(nil)
	args := d.ref.FieldsOf(scan.RoleArg)
	exact := slices.ContainsFunc(args, func(arg scan.Field) bool { return arg.Name == "args" })
	for _, arg := range args {
		if arg.Name == command.Name {
			argv = append(argv, arg.Value)
		} else if !exact || arg.Name == "args" {
			rest = append(rest, arg.Value)
		}
	}
	return command, append(argv, rest...)
}

// settleTransport keeps the written transport as a field only where it decides
// something: between a command and a URL, or for an unusual protocol.
func (d *draft) settleTransport() {
	ref := &d.ref
	scheme, _, _ := strings.Cut(strings.ToLower(ref.URL), "://")
	switch written := plainKey(d.transport); {
	case oneOf(written, "stdio", "local") && ref.Command != "", ref.URL == "" && ref.Command != "":
		ref.Transport = scan.Stdio
	case oneOf(scheme, "ws", "wss", "unix", "pipe"):
		ref.Transport = scan.OtherTransport
	case written == "sse":
		ref.Transport = scan.LegacySSE
	case oneOf(written, "http", "streamablehttp", "streamable", "httpstream"),
		written == "" && slices.ContainsFunc(ref.Fields, func(f scan.Field) bool { return plainKey(f.Name) == "httpurl" }):
		ref.Transport = scan.StreamableHTTP
	case written == "stdio" && ref.URL == "":
		ref.Transport = scan.Stdio
	case !oneOf(written, "", "remote", "url", "mcp", "stdio", "local"):
		ref.Transport = scan.OtherTransport
	}
	if d.transport != "" && (ref.URL != "" && ref.Command != "" || ref.Transport == scan.OtherTransport) {
		d.add(scan.RoleOther, "type", d.transport, ref.At)
	}
}

const bridgedURL = "bridged url"

// bridgeTo notes the remote that a command hides. It is already part of the
// identity, as an argument.
func (d *draft) bridgeTo(started launch.Result) {
	if started.URL == "" || d.ref.URL != "" && d.ref.Transport != scan.Stdio {
		return
	}
	d.ref.URL, d.ref.Transport = started.URL, started.Transport
	for _, field := range d.ref.Fields {
		if strings.Contains(field.Value, started.URL) && (field.Role == scan.RoleArg || field.Role == scan.RoleCommand) {
			d.ref.At = field.At
		}
	}
	d.add(scan.RoleURL, bridgedURL, started.URL, d.ref.At)
}

// namedPackage reads an entry that names an image, a connector or a hub's
// block in place of a command.
func (d *draft) namedPackage() {
	for _, field := range d.ref.FieldsOf(scan.RoleOther) {
		switch field.Name {
		case "container":
			d.ref.Launch.Package, d.ref.At = imageOf(field.Value), field.At
		case "connector_id", "connectorId":
			d.ref.Launch.Package, d.ref.At = &scan.Package{Registry: "connector", Name: field.Value}, field.At
		case "uses":
			name, version, _ := strings.Cut(field.Value, "@")
			d.ref.Launch.Package, d.ref.At = &scan.Package{Registry: "continue", Name: name, Version: version}, field.At
		}
	}
}

func (d *draft) record() {
	if d.ref.Live() {
		d.live++
	}
	if d.live > maxLive {
		d.refuse("it declares more than %d servers", maxLive)
	} else if len(d.refs) >= maxMentions {
		d.refuse("it names more than %d servers", maxMentions)
	} else if !d.repo.keep(subjectCost) {
		d.refuse("%v", errFull)
	}
	d.refs = append(d.refs, found{Ref: d.ref, as: d.as, root: d.root})
}

func imageOf(name string) *scan.Package {
	return launch.Command([]string{"docker", "run", "--", name}).Package
}
