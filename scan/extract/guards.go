package extract

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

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
	off             bool // a switch that is there, and turned off
}

// Lifted returns a grant for each deny rule or sandbox that the edits take out
// of a client's settings. A rule that is moved to a file beside its own, respelt
// or replaced by a wider one still stands. So does one that moves with its project's
// folder, and a project that is deleted needs none.
func Lifted(ctx context.Context, base, head scan.Tree, edits []scan.Edit) ([]scan.Subject, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	before, after := newRepository(ctx, base, fail), newRepository(ctx, head, fail)
	var had []guard
	for _, edit := range edits {
		had = append(had, before.guardsIn(edit.Before)...)
	}
	if len(had) == 0 {
		return nil, context.Cause(ctx)
	}
	standing, renamed := guardSet{exact: map[guard]bool{}}, map[string]string{}
	for _, edit := range edits {
		renamed[edit.Before.Path] = edit.After.Path
		standing.add(after.guardsIn(edit.After))
	}
	moved := settingsOfNewFolders(before, edits)
	var lifted []scan.Subject
	for _, g := range had {
		places, shown := []string{g.file}, cmp.Or(renamed[g.file], g.file)
		if root := classify(g.file).root; root != "" && len(after.under(root)) == 0 {
			if places = moved[g.file[len(root):]]; len(places) == 0 {
				continue
			}
			shown = places[0]
		}
		if !g.off && !slices.ContainsFunc(places, func(file string) bool { return standing.covers(guard{file: file, key: g.key, rule: g.rule}) }) {
			lifted = append(lifted, g.lifted(shown))
		}
	}
	return lifted, context.Cause(ctx)
}

// settingsOfNewFolders lists the clients' files in folders that the base lacks, by their path within the folder.
func settingsOfNewFolders(base *repository, edits []scan.Edit) map[string][]string {
	const most = 100 // of one path, since each is tried for every rule
	files := map[string][]string{}
	for _, edit := range edits {
		name := edit.After.Path
		if f := classify(name); f.client != nil && f.root != "" && len(base.under(f.root)) == 0 && len(files[name[len(f.root):]]) < most {
			files[name[len(f.root):]] = append(files[name[len(f.root):]], name)
		}
	}
	return files
}

// guardsIn reads one file. What makes it unreadable is reported by [Read].
func (r *repository) guardsIn(file scan.File) (guards []guard) {
	if !file.Exists() || !formatOf(fold(path.Base(file.Path))).isData() {
		return nil
	}
	f, name := classify(file.Path), file.Path
	if f.fixture || f.template || f.client.is(numerous|dedicated) || f.client == nil && !mayDeclareAutorun(name) {
		return nil
	}
	if file.Mode != scan.Regular {
		behind := r.resolve(name).files
		if len(behind) == 0 {
			return nil
		}
		file = behind[0]
	}
	text := r.program(file).text
	root, _ := parseLeniently(text[:min(len(text), maxParse)], f.format)
	for _, scope := range []*jsontree.Node{root, root.Get("settings")} {
		eachSetting(scope, denyLists, func(key string, list *jsontree.Node) {
			for _, item := range list.Items {
				guards = append(guards, guard{file: name, key: key, rule: item.Text})
			}
		})
		eachSetting(scope, denyMaps, func(key string, rules *jsontree.Node) {
			for _, member := range rules.Members {
				if oneOf(member.Value.Text, "deny", "false") {
					guards = append(guards, guard{file: name, key: key, rule: member.Key})
				}
			}
		})
		eachSetting(scope, sandboxSwitches, func(key string, value *jsontree.Node) {
			guards = append(guards, guard{file: name, key: key, off: !isOn(value)})
		})
	}
	return guards
}

// plain is a guard less its spelling, and with the directory in place of the file.
func (g guard) plain() guard {
	rule := strings.NewReplacer(":*)", "*)", " *)", "*)", "(./", "(").Replace(strings.TrimSpace(g.rule))
	return guard{file: fold(path.Dir(g.file)), key: g.key, rule: rule}
}

// lifted is the grant that removing the guard makes.
func (g guard) lifted(file string) scan.Subject {
	at := scan.Location{File: file}
	field := scan.Field{Role: scan.RoleGuard, Name: g.key, Value: strings.TrimSpace("removed " + g.rule), At: at}
	if slices.Contains(strings.Fields(sandboxSwitches), g.key) {
		field.Role = scan.RoleSandbox
	}
	ref := scan.Ref{Name: g.key, Kind: scan.KindConfig, Fields: []scan.Field{field}, At: at}
	if c := classify(g.file).client; c != nil {
		ref.Client = c.name
	}
	ref.Identity = identity(ref.Fields, []string{fmt.Sprintf("removed from %q", g.file)})
	return scan.Subject{Kind: scan.GrantSubject, Ref: ref, Status: scan.Added}
}

// A guardSet holds the guards that stand after a change, in their plain form.
type guardSet struct {
	exact map[guard]bool
	wide  []guard // those that may cover others
}

// maxWideGuards bounds the cost of comparing. Past it, a rule that was widened counts as removed.
const maxWideGuards = 1000

func (s *guardSet) add(guards []guard) {
	for _, g := range guards {
		g = g.plain()
		s.exact[g] = true
		if len(s.wide) < maxWideGuards && g.rule != "" && (strings.HasSuffix(strings.TrimSuffix(g.rule, ")"), "*") || !strings.Contains(g.rule, "(")) {
			s.wide = append(s.wide, g)
		}
	}
}

func (s *guardSet) covers(g guard) bool {
	g = g.plain()
	if g.key == askList && s.covers(guard{file: g.file + "/_", key: "permissions.deny", rule: g.rule}) {
		return true
	}
	return s.exact[g] || slices.ContainsFunc(s.wide, func(wider guard) bool {
		start, wild := strings.CutSuffix(strings.TrimSuffix(wider.rule, ")"), "*")
		if start = strings.TrimRight(start, "*"); !wild {
			start += "(" // a whole tool
		}
		return wider.file == g.file && wider.key == g.key && strings.HasPrefix(g.rule, start)
	})
}
