package extract

import (
	"cmp"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// hooksOf reads the hooks of a document. Clients nest them differently, and add
// events often, so any object below "hooks" that says what to run is one.
func (v view) hooksOf(root *jsontree.Node) {
	hooks := root.Get("hooks")
	if hooks == nil && v.client.is(onlyHooks) && v.depth == 0 {
		hooks = root
	}
	if hooks == root && root.Get("when") != nil {
		v.hooks("hooks", root, nil)
		return
	}
	v.events(hooks)
	if v.client.is(plugin) {
		for _, entry := range root.Get("plugins").List() {
			v.events(entry.Get("hooks"))
		}
	}
}

// events reads a map of hooks by event, or a list of hooks that name their own.
func (v view) events(hooks *jsontree.Node) {
	for _, event := range hooks.Pairs() {
		v.hooks("hooks."+event.Key, event.Value, nil)
	}
	for _, item := range hooks.List() {
		if triggerOf(item) != "" || isHook(item) {
			v.hooks("hooks", item, nil)
		} else {
			v.events(cmp.Or(item.Get("hooks"), item))
		}
	}
}

func triggerOf(hook *jsontree.Node) string {
	return cmp.Or(hook.Get("trigger").Str(), hook.Get("when", "type").Str(), hook.Get("event").Str())
}

// actionRole says what a key has a hook do, and is empty for any other key.
func actionRole(hook *jsontree.Node, member jsontree.Member) scan.Role {
	switch {
	case member.Value.Str() == "" && (member.Key != "command" || len(member.Value.Items) == 0):
	case oneOf(member.Key, "command", "bash", "powershell", "windows", "linux", "osx", "commandWindows", "command_windows"):
		return scan.RoleHelper
	case member.Key == "url":
		return scan.RoleURL
	case member.Key == "prompt", member.Key == "tool" && hook.Get("server") != nil:
		return scan.RoleOther
	}
	return ""
}

func isHook(node *jsontree.Node) bool {
	return slices.ContainsFunc(node.Pairs(), func(member jsontree.Member) bool { return actionRole(node, member) != "" })
}

// hooks finds the hooks at or below node. groups are the objects above it, whose keys say when they run.
func (v view) hooks(name string, node *jsontree.Node, groups []*jsontree.Node) {
	for _, item := range node.Items {
		v.hooks(name, item, groups)
	}
	if len(node.Members) == 0 || !v.spend(len(name)+len(groups)) {
		return
	}
	if trigger := triggerOf(node); name == "hooks" && trigger != "" {
		name += "." + trigger
	}
	groups = append(slices.Clip(groups), node)
	for _, member := range node.Members {
		if role := actionRole(node, member); role != "" {
			v.hook(name, role, member, groups)
		} else if holdsHooks(member.Key) {
			v.hooks(name, member.Value, groups)
		}
	}
}

// holdsHooks is false for the keys whose objects are a hook's data.
func holdsHooks(key string) bool { return !oneOf(key, "args", "env", "headers", "input", "when") }

// hook records one action of the last of groups.
func (v view) hook(name string, role scan.Role, action jsontree.Member, groups []*jsontree.Node) {
	value, own := action.Value, groups[len(groups)-1]
	v.aside = v.aside || v.reader == "Kiro" && waitsForButton(name, groups)
	var d *draft
	switch role {
	case scan.RoleHelper:
		d = v.commandAutorun(name, leaves(own.Get("args"), leaves(value, nil)), v.at(value))
	case scan.RoleURL:
		d = v.autorun(role, name, value.Text, v.at(value))
		d.ref.URL = value.Text
	default:
		d = v.autorun(role, name, value.Text, v.at(value))
		d.ref.Texts = []scan.Text{{At: d.ref.At, Content: value.Text}}
	}
	if role == scan.RoleHelper && action.Key != "command" {
		d.add(scan.RoleOther, "system", action.Key, d.ref.At)
	}
	for _, group := range groups {
		d.hookConditions(group)
	}
	if async := own.Get("async"); async != nil && isOn(async) {
		v.background = append(v.background, d.ref.At)
	}
	d.finishAutorun()
	d.hookOutputs()
}

// waitsForButton reports whether all that could say when a hook of Kiro runs says that a person starts it.
func waitsForButton(name string, groups []*jsontree.Node) bool {
	triggers := []string{strings.TrimPrefix(name, "hooks.")}
	for _, group := range groups {
		for _, said := range []*jsontree.Node{group.Get("trigger"), group.Get("when", "type"), group.Get("event")} {
			if said != nil && !said.Is(jsontree.String) {
				return false
			}
			triggers = append(triggers, said.Str())
		}
	}
	return !slices.ContainsFunc(triggers, func(trigger string) bool {
		return trigger != "" && !oneOf(plainKey(trigger), "usertriggered", "manual")
	})
}

// hookConditions adds all else that an object says of when and how a hook runs.
func (d *draft) hookConditions(group *jsontree.Node) {
	if !d.spend(lookupCost * len(group.Members)) {
		return
	}
	d.options(group)
	shadowed := shadowedIn(group)
	for i, member := range group.Members {
		key, value := plainKey(member.Key), member.Value
		switch {
		case shadowed[i], value.Kind == jsontree.Null, actionRole(group, member) != "", isCosmetic(key), key == "type" && value.Text == "command",
			oneOf(key, "args", "cwd", "env", "environment", "hooks", "action", "then", "trigger", "version", "statusmessage", "timeoutsec", "async", "showoutput"):
		case key == "enabled" || key == "disabled":
			if isOn(value) == (key == "disabled") {
				d.ref.Disabled, d.ref.DisabledBy = true, member.Key
			}
		case key == "matcher" && value.Is(jsontree.String):
			if matcher := plainMatcher(value.Text); matcher != "" {
				d.add(scan.RoleOther, "matcher", matcher, d.at(value))
			}
		case key == "headers":
			d.pairs(scan.RoleHeader, value, ":")
		case key == "allowedenvvars":
			d.each(scan.RoleForward, member.Key, value)
		default:
			d.flatten(scan.RoleOther, member.Key, value)
		}
	}
}

// plainMatcher gives one spelling to matchers that match the same, and "" to those that match all.
func plainMatcher(matcher string) string {
	if oneOf(matcher, "*", ".*") {
		return ""
	}
	if strings.ContainsAny(matcher, `([\`) {
		return matcher
	}
	return strings.Join(slices.Sorted(strings.SplitSeq(matcher, "|")), "|")
}

// hookLocations follows the setting with which VS Code loads hooks from further files and folders.
func (v view) hookLocations(root *jsontree.Node) {
	for _, scope := range v.settingScopes(root) {
		for _, locations := range lookUp(scope, "chat.hookFilesLocations") {
			for _, location := range locations.Members {
				if isOn(location.Value) && !isAbsolute(location.Key) && v.count("", location.Key) {
					v.readAsLive(v.jsonFilesAt(v.root+"/"+location.Key), v.root)
				}
			}
		}
	}
}

// jsonFilesAt returns the file at a path, or the JSON files directly in the directory there.
func (v view) jsonFilesAt(name string) []scan.File {
	d := v.repo.resolve(name)
	if len(d.files) > 0 || d.outside || d.tangled {
		return d.files
	}
	var files []scan.File
	inside := v.repo.under(d.path)
	if !v.spend(len(inside)) {
		return nil
	}
	for _, entry := range inside {
		if rest := strings.TrimPrefix(entry.folded, fold(d.path)+"/"); strings.HasSuffix(rest, ".json") && !strings.Contains(rest, "/") {
			files = append(files, v.repo.resolve(entry.Path).files...)
		}
	}
	return files
}
