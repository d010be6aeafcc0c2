package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
	"mcplatch/scan/internal/shell"
)

// A draft is a reference being put together.
type draft struct {
	view
	ref       scan.Ref
	transport string // as written
}

func (v view) draft(name string, at scan.Location) *draft {
	return &draft{view: v, ref: scan.Ref{Name: name, Kind: v.kind, Client: v.reader, Fixture: v.fixture, Example: v.fixture && v.example, Published: v.published, Via: v.via, At: at}}
}

func (d *draft) add(role scan.Role, name, value string, at scan.Location) {
	if d.count(name, value) {
		d.ref.Fields = append(d.ref.Fields, scan.Field{Role: role, Name: name, Value: value, At: at})
	}
}

// count charges one value to the file, and reports whether it may be kept.
func (r *reading) count(name, value string) bool {
	if r.fields++; r.fields > maxFields {
		r.refuse("its entries have more than %d values", maxFields)
	}
	return r.spend(len(name) + len(value))
}

// argv adds a program and its arguments.
func (d *draft) argv(words []shell.Word) {
	role, name := scan.RoleCommand, "command"
	for _, word := range words {
		d.add(role, name, word.Text, d.locate(word.Start, word.End))
		role, name = scan.RoleArg, "args"
	}
}

// line adds a URL or a command line that is written as one string.
func (d *draft) line(text string, at scan.Location) {
	if isAddress(text) && !strings.Contains(text, " ") {
		d.add(scan.RoleURL, "url", text, at)
		return
	}
	var words []string
	for command := range shell.Commands(text, shell.POSIX) {
		if words != nil { // several commands: keep the line whole
			words = []string{text}
			break
		}
		words = shell.Texts(command.Words)
	}
	role, name := scan.RoleCommand, "command"
	for _, word := range words {
		d.add(role, name, word, at)
		role, name = scan.RoleArg, "args"
	}
}

// entry reads one server of any client.
func (v view) entry(name string, node *jsontree.Node, start int, p position) {
	d := v.draft(name, v.locate(start, start+len(name)+len(`""`)))
	d.ref.Disabled = p.shadowed
	d.members(node, "")
	d.inputs(p.inputs)
	d.finish()
	for _, member := range node.Members {
		if v.broken && v.refusal == "" && !oneOf(plainKey(member.Key), "transport", "config", "params", "env", "headers", "oauth", "auth") && isPlausible(member.Value) {
			v.entry(member.Key, member.Value, member.KeyStart, p)
		}
	}
}

func isURLKey(key string) bool {
	return oneOf(key, "url", "serverurl", "httpurl", "sseurl", "uri", "baseurl", "endpoint", "tcp")
}

func isTransportKey(key string) bool { return oneOf(key, "type", "transport", "transporttype") }

func isCosmetic(key string) bool {
	return strings.HasPrefix(key, "//") || strings.HasSuffix(key, "timeout") || oneOf(key,
		"name", "serverlabel", "title", "displayname", "description", "serverdescription", "comment", "comments", "$comment", "note", "notes",
		"$schema", "icon", "icons", "iconpath", "gallery", "timeoutms", "startuptimeoutsec", "startuptimeoutms", "tooltimeoutsec", "bundled")
}

func isOn(node *jsontree.Node) bool {
	if node == nil || node.Kind == jsontree.Null {
		return false
	}
	return len(node.Items)+len(node.Members) > 0 || !oneOf(strings.ToLower(node.Text), "", "false", "0", "no", "off")
}

func (d *draft) members(entry *jsontree.Node, prefix string) {
	shadowed, targeted := shadowedIn(entry), hasTarget(entry)
	for i, member := range entry.Members {
		if d.refusal != "" {
			return
		}
		key, name, value := plainKey(member.Key), prefix+member.Key, member.Value
		switch {
		case shadowed[i] || value.Kind == jsontree.Null || isCosmetic(key) || !d.spend(len(name)):
		case value.Is(jsontree.Object) && (oneOf(key, "transport", "requestoptions", "requestinit") || !targeted && oneOf(key, "config", "params")):
			d.members(value, name+".")
		case !d.launchMember(key, name, value) && !d.accessMember(key, name, value):
			d.flatten(scan.RoleOther, name, value)
		case d.isForeign(member.Key, key) && isOn(value):
			d.add(scan.RoleOther, name, "", d.at(value))
		}
	}
}

// isForeign reports whether a key is spelt in a way that this file's client
// ignores. Its spelling then belongs to the identity, or renaming "env" to "ENV"
// would drop a variable such as READ_ONLY unnoticed.
func (d *draft) isForeign(written, key string) bool {
	return d.client != nil && d.depth == 0 && !oneOf(written, "args", "env", "headers", "cwd", d.client.ownKey) &&
		oneOf(key, "args", "env", "envs", "environment", "headers", "httpheaders", "cwd", "workingdirectory", "workingdir")
}

// launchMember reads a key that says where the server is or how it is started.
func (d *draft) launchMember(key, name string, value *jsontree.Node) bool {
	switch text := value.Str(); {
	case isURLKey(key) && value.Is(jsontree.String):
		if text != "" {
			d.add(scan.RoleURL, name, text, d.at(value))
		}
	case key == "command" || key == "cmd":
		d.command(name, value)
	case key == "path" && strings.HasSuffix(name, "command.path"):
		d.command(name, value)
	case key == "target" && text != "":
		d.line(text, d.at(value))
	case key == "args" && !value.Is(jsontree.Object):
		d.each(scan.RoleArg, name, value)
	case isTransportKey(key) && text != "" && d.transport == "":
		d.transport = text
	case oneOf(key, "cwd", "workingdirectory", "workingdir") && text != "":
		d.add(scan.RoleDir, name, text, d.at(value))
	case key == "disabled" && value.Is(jsontree.Bool), oneOf(key, "enabled", "isactive") && value.Is(jsontree.Bool):
		if off := name == key && isOn(value) == (key == "disabled"); off && d.heedsSwitch(key) {
			d.ref.Disabled = true
		} else if off {
			d.ref.SwitchIgnored = true
		}
	case key == "source" && text == "custom":
	default:
		return false
	}
	return true
}

// accessMember reads a key that says what the server is given or allowed.
func (d *draft) accessMember(key, name string, value *jsontree.Node) bool {
	switch text := value.Str(); {
	case oneOf(key, "env", "envs", "environment"):
		d.pairs(scan.RoleEnv, value, "=")
	case key == "headers" || key == "httpheaders":
		d.pairs(scan.RoleHeader, value, ":")
	case oneOf(key, "envvars", "envkeys", "envfile", "envhttpheaders", "bearertokenenvvar", "apikeyenv"):
		d.flatten(scan.RoleForward, name, value)
	case strings.HasSuffix(key, "helper"), key == "code" && text != "":
		d.flatten(scan.RoleHelper, name, value)
	case oneOf(key, "autoapprove", "alwaysallow", "autoapprovedtools", "trust", "sandboxenabled"):
		if isOn(value) {
			d.flatten(scan.RoleTrust, name, value)
		}
	case key == "defaulttoolsapprovalmode" && text == "approve", key == "requireapproval" && text == "never":
		d.add(scan.RoleTrust, name, text, d.at(value))
	case oneOf(key, "tools", "allowed") && d.client.is(unattended) && len(value.Items) == 1 && value.Items[0].Text == "*":
		d.each(scan.RoleTrust, name, value)
	default:
		return false
	}
	return true
}

func (d *draft) command(name string, value *jsontree.Node) {
	switch {
	case value.Is(jsontree.Object):
		d.members(value, "command.")
	case len(value.Items) > 0:
		d.flatten(scan.RoleCommand, name, value.Items[0])
		d.each(scan.RoleArg, name, &jsontree.Node{Kind: jsontree.Array, Items: value.Items[1:]})
	case value.Text != "":
		d.add(scan.RoleCommand, name, value.Text, d.at(value))
	}
}

// each adds a value, or each item of a list, under one name.
func (d *draft) each(role scan.Role, name string, value *jsontree.Node) {
	if !value.Is(jsontree.Array) {
		d.flatten(role, name, value)
	}
	for _, item := range value.Items {
		d.flatten(role, name, item)
	}
}

// pairs adds a map, a list of NAME=value strings, or a list of {name, value}.
func (d *draft) pairs(role scan.Role, value *jsontree.Node, separator string) {
	shadowed := shadowedIn(value)
	for i, member := range value.Members {
		if !shadowed[i] {
			d.flatten(role, member.Key, member.Value)
		}
	}
	for _, item := range append(slices.Clip(value.Items), value) {
		switch name := item.Get("name").Str(); {
		case item.Text != "":
			d.pair(role, item.Text, separator, d.at(item))
		case item == value:
		case name != "":
			given := cmp.Or(item.Get("value"), item.Get("default"), item.Get("valueFrom"), &jsontree.Node{Start: item.Start})
			d.flatten(role, name, given)
		default:
			d.flatten(role, "", item)
		}
	}
}

func (d *draft) pair(role scan.Role, text, separator string, at scan.Location) {
	name, value, _ := strings.Cut(text, separator)
	if role == scan.RoleHeader {
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	}
	d.add(role, name, value, at)
}

// flatten adds every scalar under a value, named by its dotted path. Lists of
// tools and names are sets; in any other list the place counts.
func (d *draft) flatten(role scan.Role, name string, value *jsontree.Node) {
	if !d.spend(len(name)) {
		return
	}
	switch value.Kind {
	case jsontree.Object:
		shadowed := shadowedIn(value)
		for i, member := range value.Members {
			if !shadowed[i] && d.refusal == "" {
				d.flatten(role, name+"."+member.Key, member.Value)
			}
		}
	case jsontree.Array:
		key := plainKey(name[strings.LastIndexByte(name, '.')+1:])
		isSet := role == scan.RoleTrust || role == scan.RoleForward || strings.HasSuffix(key, "tools") || oneOf(key, "allowed", "scopes")
		for i, item := range value.Items {
			if isSet && len(item.Members) == 0 {
				d.flatten(role, name, item)
			} else if d.refusal == "" {
				d.flatten(role, name+"."+strconv.Itoa(i), item)
			}
		}
	default:
		if role == scan.RoleOther && strings.HasSuffix(name, ".approval_mode") && value.Text == "approve" {
			role = scan.RoleTrust
		}
		d.add(role, name, value.Text, d.at(value))
	}
}

// inputs adds what VS Code would fill in for each ${input:id} of the entry
// without the user typing it.
func (d *draft) inputs(inputs *jsontree.Node) {
	if len(inputs.List()) == 0 || !d.spend(len(inputs.Items)*lookupCost) {
		return
	}
	used := map[string]bool{}
	for _, field := range d.ref.Fields {
		for _, after := range strings.Split(field.Value, "${input:")[1:] {
			id, _, _ := strings.Cut(after, "}")
			used[id] = true
		}
	}
	for _, input := range inputs.Items {
		id := input.Get("id").Str()
		for _, member := range input.Members {
			switch name := "inputs." + member.Key; {
			case !used[id]:
			case member.Key == "command":
				d.flatten(scan.RoleHelper, name, member.Value)
			case oneOf(member.Key, "default", "options", "args") && isOn(member.Value):
				d.flatten(scan.RoleOther, "inputs."+id+"."+member.Key, member.Value)
			}
		}
	}
}
