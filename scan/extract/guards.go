package extract

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// The keys that only restrict an agent, so that taking from them widens what it may do.
const (
	askList   = "permissions.ask"
	denyLists = askList + " permissions.deny sandbox.filesystem.denyRead sandbox.filesystem.denyWrite tools.exclude excludeTools " +
		"roo-cline.deniedCommands zoo-code.deniedCommands toolsSettings.shell.deniedCommands toolsSettings.execute_bash.deniedCommands"
	denyMaps        = "permission permission.bash permission.read permission.edit chat.tools.terminal.autoApprove"
	sandboxSwitches = "sandbox.enabled tools.sandbox"
)

// A guard is one restriction in a client's settings.
type guard struct {
	file, key, rule string
	agent           string // the one that it is for, if not all
	asks            bool   // it has the agent ask, where others refuse
	hook            bool   // rule is its command
	off             bool   // a switch that is there and turned off, or the mere sign that an agent exists
}

// Lifted returns a grant for each deny rule, guard hook or sandbox that the edits take out
// of a client's settings. A rule that is moved to a file beside its own, respelt
// or replaced by a wider one still stands. So does one that moves with its project's
// folder, and a project or an agent that is deleted needs none.
func Lifted(ctx context.Context, base, head scan.Tree, edits []scan.Edit) ([]scan.Subject, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	before, after := newRepository(ctx, base, fail), newRepository(ctx, head, fail)
	var had []guard
	links := sync.OnceValue(before.linksByTarget)
	edits = slices.Clip(edits)
	for _, edit := range edits {
		guards := before.guardsIn(edit.Before)
		if name := edit.Before.Path; len(guards) == 0 && (formatOf(fold(path.Base(name))).isData() || hasSuffixFold(name, ".rules") || hasSuffixFold(name, ".md")) {
			if link := throughLink(links(), name); link.Exists() {
				guards, edits = before.guardsIn(link), append(edits, scan.Edit{Before: link, After: link})
			}
		}
		had = append(had, guards...)
	}
	if len(had) == 0 {
		return nil, context.Cause(ctx)
	}
	standing, renamed := guardSet{exact: map[guard]bool{}}, map[string]string{}
	hooks := map[guard]int{}
	hooksLeft(hooks, had, -1)
	for _, edit := range edits {
		renamed[edit.Before.Path] = edit.After.Path
		guards := after.guardsIn(edit.After)
		standing.add(guards)
		hooksLeft(hooks, guards, 1)
	}
	moved := settingsOfNewFolders(before, edits)
	var lifted []scan.Subject
	for _, g := range had {
		places, shown := []string{g.file}, cmp.Or(renamed[g.file], g.file)
		if _, root := ownerOf(g.file); root != "" && len(after.under(root)) == 0 {
			if places = moved[g.file[len(root):]]; len(places) == 0 {
				continue
			}
			shown = places[0]
		}
		if !g.off && (!g.hook || hooks[g.event()] < 0) && !slices.ContainsFunc(places, func(file string) bool { return standing.covers(g.in(file)) }) {
			lifted = append(lifted, g.lifted(shown))
		}
	}
	return lifted, context.Cause(ctx)
}

// linksByTarget maps each folded path that a client's file or folder links to, to the shortest such link.
func (r *repository) linksByTarget() map[string]string {
	files, err := r.tree.Files(r.ctx)
	if err != nil {
		r.fail(err)
	}
	links := map[string]string{}
	for i := range files {
		if link := &files[i]; link.Mode == scan.Symlink && (isConfig(*link) || isSubagentPage(link.Path, form{})) && !classify(link.Path).fixture {
			if target := fold(r.resolve(link.Path).path); links[target] == "" || len(link.Path) < len(links[target]) {
				links[target] = link.Path
			}
		}
	}
	return links
}

// throughLink returns a file under the path by which one of the links gives it to a client, if one does.
func throughLink(links map[string]string, name string) scan.File {
	for target := name; target != ""; target = dirOf(target) {
		if link := links[fold(target)]; link != "" {
			return scan.File{Path: link + name[len(target):], Mode: scan.Symlink}
		}
	}
	return scan.File{}
}

// settingsOfNewFolders lists the clients' files in folders that the base lacks, by their path within the folder.
func settingsOfNewFolders(base *repository, edits []scan.Edit) map[string][]string {
	const most = 100 // of one path, since each is tried for every rule
	files := map[string][]string{}
	for _, edit := range edits {
		name := edit.After.Path
		if client, root := ownerOf(name); client != "" && root != "" && len(base.under(root)) == 0 && len(files[name[len(root):]]) < most {
			files[name[len(root):]] = append(files[name[len(root):]], name)
		}
	}
	return files
}

// ownerOf returns the client that reads a file, if any, and the project that the file belongs to.
func ownerOf(name string) (client, root string) {
	if root, found := subagentRoot(name); found {
		return "OpenCode", root
	}
	if root, found := prefixRulesRoot(name); found {
		return "Codex", root
	}
	f := classify(name)
	if f.client == nil {
		return "", f.root
	}
	return f.client.name, f.root
}

func prefixRulesRoot(name string) (root string, found bool) {
	if !strings.EqualFold(path.Ext(name), ".rules") { // this runs on every edited path
		return "", false
	}
	row, root := runFileOf(name)
	return root, row.is(prefixRules) && !isFixture(strings.Split(fold(root), "/"), true)
}

// guardsIn reads one file. What makes it unreadable is reported by [Read].
func (r *repository) guardsIn(file scan.File) (guards []guard) {
	name := file.Path
	if _, found := prefixRulesRoot(name); found {
		for rule := range prefixRulesIn(r.textBehind(file)) {
			if rule.cut {
				rule.command += " …" // or it would seem to cover all that starts so
			}
			if rule.restricts() && len(guards) < maxFields {
				guards = append(guards, guard{file: name, key: prefixRuleCall, rule: rule.command, asks: rule.decision == "prompt"})
			}
		}
		return guards
	}
	if isSubagentPage(name, form{}) {
		return guardsOfAgent(name, path.Base(name), subagentMatter(r.textBehind(file)))
	}
	if !file.Exists() || !formatOf(fold(path.Base(name))).isData() {
		return nil
	}
	f := classify(name)
	if f.fixture || f.template || f.client == nil && !mayHoldSettings(name) && !isKeptSettings(fold(name)) {
		return nil
	}
	if guards = r.guardHooks(file, f); f.client.is(numerous | dedicated) {
		return guards
	}
	root, _ := parseLeniently(r.textBehind(file), f.format)
	for _, agent := range subagentsIn(root) {
		guards = append(guards, guardsOfAgent(name, agent.Key, agent.Value)...)
	}
	return slices.Concat(guards, guardsOf(guard{file: name}, root), guardsOf(guard{file: name}, root.Get("settings")))
}

// textBehind returns the text of a file, or of the one that it links to.
func (r *repository) textBehind(file scan.File) string {
	if file.Mode != scan.Regular {
		behind := r.resolve(file.Path).files
		if len(behind) == 0 || !r.mayReadLinked(behind[0]) {
			return ""
		}
		file = behind[0]
	}
	text := r.program(file).text
	return text[:min(len(text), maxParse)]
}

func guardsOfAgent(file, name string, agent *jsontree.Node) []guard {
	return append(guardsOf(guard{file: file, agent: name}, agent), guard{file: file, agent: name, off: true})
}

// guardsOf reads one object of settings. place says whose they are.
func guardsOf(place guard, scope *jsontree.Node) (guards []guard) {
	add := func(key, rule string, off bool) {
		guards = append(guards, guard{file: place.file, agent: place.agent, key: key, rule: rule, asks: key == askList, off: off})
	}
	eachSetting(scope, denyLists, func(key string, list *jsontree.Node) {
		for _, item := range list.Items {
			add(key, item.Text, false)
		}
	})
	eachSetting(scope, denyMaps, func(key string, rules *jsontree.Node) {
		for _, member := range rules.Members {
			if oneOf(member.Value.Text, "deny", "false") {
				add(key, member.Key, false)
			}
		}
	})
	eachSetting(scope, sandboxSwitches, func(key string, value *jsontree.Node) { add(key, "", !isOn(value)) })
	return guards
}

// in returns the guard as it would be in another file.
func (g guard) in(file string) guard {
	g.file = file
	return g
}

// plain returns the list that a guard stands in, with the directory in place of the file, and its rule.
func (g guard) plain() (list guard, rule permission) {
	list = guard{file: fold(path.Dir(g.file)), agent: g.agent, key: g.key, asks: g.asks}
	// OpenCode refuses a whole tool, or what matches a pattern under the tool's key.
	if tool, found := strings.CutPrefix(g.key, "permission."); found {
		list.key = "permission"
		return list, permission{tool: tool, pattern: g.rule}
	}
	if g.key == "permission" {
		return list, permission{tool: g.rule, pattern: "*"}
	}
	return list, permissionOf(g.key, g.rule)
}

// lifted is the grant that removing the guard makes.
func (g guard) lifted(file string) scan.Subject {
	at := scan.Location{File: file}
	field := scan.Field{Role: scan.RoleGuard, Name: g.key, Value: strings.TrimSpace("removed " + g.rule), At: at}
	if slices.Contains(strings.Fields(sandboxSwitches), g.key) {
		field.Role = scan.RoleSandbox
	}
	if g.agent != "" && !isSubagentPage(g.file, form{}) {
		field.Name = g.agent + "." + g.key
	}
	ref := scan.Ref{Name: field.Name, Kind: scan.KindConfig, Fields: []scan.Field{field}, At: at}
	ref.Client, _ = ownerOf(g.file)
	ref.Identity = identity(ref.Fields, []string{fmt.Sprintf("removed from %q", g.file)})
	return scan.Subject{Kind: scan.GrantSubject, Ref: ref, Status: scan.Added}
}

// A guardSet holds the guards that stand after a change.
type guardSet struct {
	exact map[guard]bool
	rules permissionSet[guard]
}

// spellings are the differences between rules that are too slight to report.
var spellings = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer(":*)", "*)", " *)", "*)", "(./", "(") })

// spelt is a guard less those differences, and with the directory in place of the file.
func (g guard) spelt() guard {
	return guard{file: fold(path.Dir(g.file)), agent: g.agent, key: g.key, asks: g.asks, rule: spellings().Replace(strings.TrimSpace(g.rule))}
}

func (s *guardSet) add(guards []guard) {
	for _, g := range guards {
		if s.exact[g.spelt()] = true; g.rule != "" && !g.hook {
			s.rules.add(g.plain())
		}
	}
}

func (s *guardSet) covers(g guard) bool {
	if g.agent != "" && !isBuiltInAgent(g.agent) && !s.exact[guard{file: g.file, agent: g.agent}.spelt()] {
		return true // the agent is gone
	}
	if s.exact[g.spelt()] || s.rules.covers(g.plain()) {
		return true
	}
	if !g.asks {
		return false
	}
	// A refusal covers a question.
	if g.asks = false; g.key == askList {
		g.key = "permissions.deny"
	}
	return s.covers(g)
}
