package extract

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

// officialMarketplace is one that every user of Claude Code already has, under a reserved name.
const officialMarketplace = "claude-plugins-official"

// plugins finds the places outside the repository that a config takes plugins from.
func (v view) plugins(root *jsontree.Node) {
	known := map[string]bool{officialMarketplace: true}
	for _, marketplace := range root.Get("extraKnownMarketplaces").Pairs() {
		known[marketplace.Key] = true
		source := cmp.Or(marketplace.Value.Get("source"), marketplace.Value)
		d := v.autorun(scan.RoleOther, "marketplace "+marketplace.Key, v.sourceOf(source), v.at(source))
		if updates := marketplace.Value.Get("autoUpdate"); isOn(updates) {
			d.add(scan.RoleOther, "autoUpdate", updates.Text, v.at(updates))
		}
		d.enabledFromInside(marketplace.Key, source, root.Get("enabledPlugins"))
		d.finishAutorun()
		for _, entry := range source.Get("plugins").List() { // the settings hold the marketplace itself
			v.sourceCommand(entry)
		}
	}
	for _, enabled := range root.Get("enabledPlugins").Pairs() {
		if _, name, _ := strings.Cut(enabled.Key, "@"); isOn(enabled.Value) && !known[name] {
			known[name] = true
			v.autorun(scan.RoleOther, "marketplace "+name, name, v.locate(enabled.KeyStart, enabled.KeyEnd)).finishAutorun()
		}
	}
	for _, entry := range root.Get("plugin").List() {
		if len(entry.Items) > 0 { // a package with its options
			entry = entry.Items[0]
		}
		v.pluginPackage("plugin", entry.Str(), v.at(entry))
	}
	if v.client.is(plugin) {
		v.outsidePlugins(root)
	}
}

// enabledFromInside adds the sources of the outside plugins that are enabled from a marketplace in the
// repository. Those run for its own contributors, so a new source needs approval.
func (d *draft) enabledFromInside(marketplace string, source, enabled *jsontree.Node) {
	name := source.Get("path").Str()
	switch source.Get("source").Str() {
	case "directory":
		name += "/.claude-plugin/marketplace.json"
	case "file":
	default:
		return
	}
	on := map[string]bool{}
	for _, plugin := range enabled.Pairs() {
		on[plugin.Key] = isOn(plugin.Value)
	}
	for _, file := range d.repo.resolve(d.root + "/" + name).files {
		text := d.repo.program(file).text
		if !d.spend(len(text) + len(on)) {
			return
		}
		root, _ := jsontree.ParseString(text) // a broken one offers nothing
		for _, entry := range root.Get("plugins").List() {
			if plugin := entry.Get("name").Str(); on[plugin+"@"+marketplace] && isOutside(entry.Get("source")) {
				d.add(scan.RoleOther, "plugin "+plugin, d.sourceOf(entry.Get("source")), d.ref.At)
			}
		}
	}
}

// isOutside reports whether a plugin's source is another repository or a package.
func isOutside(source *jsontree.Node) bool {
	return (source.Is(jsontree.Object) || strings.Contains(source.Str(), "://")) && source.Get("source").Str() != "local"
}

// pluginPackage records an npm package, or a file, that OpenCode loads at start-up.
func (v view) pluginPackage(name, spec string, at scan.Location) {
	if len(spec) > maxCommand {
		v.refuse("a command in it is longer than %d KiB", maxCommand>>10)
		return
	}
	d := v.autorun(scan.RoleOther, name, spec, at)
	if strings.HasPrefix(spec, ".") || strings.HasPrefix(spec, "file:") || isAbsolute(spec) {
		d.finishAutorun(launch.Start{Target: launch.File, Name: spec})
		return
	}
	d.ref.Launch.Package = launch.Command([]string{"bunx", spec}).Package
	d.finishAutorun()
}

// installedAtStart reads the dependencies that OpenCode installs for its plugins.
func (v view) installedAtStart(manifest *jsontree.Node) {
	for _, list := range []string{"dependencies", "devDependencies", "optionalDependencies"} {
		for _, dependency := range manifest.Get(list).Pairs() {
			// OpenCode writes its own library there, at its own version.
			if version := dependency.Value.Str(); dependency.Key != "@opencode-ai/plugin" || !launch.IsVersion(version) {
				v.pluginPackage("dependency "+dependency.Key, dependency.Key+"@"+version, v.at(dependency.Value))
			}
		}
	}
}

// outsidePlugins records the plugins that a marketplace offers from elsewhere.
// They run for those who install them, not for those who open the repository.
func (v view) outsidePlugins(marketplace *jsontree.Node) {
	for _, entry := range marketplace.Get("plugins").List() {
		source := entry.Get("source")
		if !isOutside(source) {
			continue
		}
		v.set(scan.SettingSubject, scan.RolePlugin, "plugin "+entry.Get("name").Str(), v.sourceOf(source), v.at(source))
		v.aside = true
		v.sourceCommand(entry)
	}
}

// lockedSkills records where `npx skills` restores and updates a project's skills from.
func (v view) lockedSkills(lock *jsontree.Node) {
	if v.reader != skillsCLI || v.depth > 0 {
		return
	}
	for _, skill := range lock.Get("skills").Pairs() {
		source, address := skill.Value.Get("source"), skill.Value.Get("sourceUrl")
		inside := source == nil || source.Str() == "." || strings.HasPrefix(source.Str(), "./")
		if inside && address == nil || skill.Value.Get("sourceType").Str() == "node_modules" {
			continue
		}
		words := leaves(skill.Value.Get("ref"), leaves(address, leaves(source, nil)))
		v.set(scan.SettingSubject, scan.RolePlugin, "skill "+skill.Key, v.joined(words), v.at(cmp.Or(address, source)))
	}
}

// sourceCommand records the command that gives a marketplace's plugin, if one does.
func (v view) sourceCommand(entry *jsontree.Node) {
	if command := entry.Get("source", "command"); command != nil {
		v.commandAutorun("plugin "+entry.Get("name").Str(), leaves(entry.Get("source", "args"), leaves(command, nil)), v.at(command)).finishAutorun()
	}
}

// isListedPlugin reports whether a marketplace in or above a directory offers it as a plugin, which then needs no manifest.
func (r *repository) isListedPlugin(dir string) bool {
	for root := dir; ; root = dirOf(root) {
		if r.listedAt(root)[fold(path.Join(".", dir))] {
			return true
		}
		if root == "" {
			return false
		}
	}
}

// listedAt returns the folded directories of the plugins of the marketplace in a directory.
func (r *repository) listedAt(root string) map[string]bool {
	return once(&r.listed, root, func() map[string]bool {
		dirs := map[string]bool{}
		for _, file := range r.resolve(root + "/" + marketplaceFile).files {
			marketplace, _ := parseLeniently(r.textBehind(file), jsonFormat) // its faults are reported where it is read as a config
			for _, entry := range marketplace.Get("plugins").List() {
				if source := entry.Get("source").Str(); source != "" {
					dirs[fold(path.Join(root, source))] = true
					dirs[fold(path.Join(root, marketplace.Get("metadata", "pluginRoot").Str(), source))] = true
				}
			}
		}
		return dirs
	})
}

// sourceOf words where a plugin or marketplace comes from, whatever the order of its keys.
func (v view) sourceOf(source *jsontree.Node) string {
	var words []string
	for _, member := range source.Members {
		if member.Key != "source" && !isCosmetic(plainKey(member.Key)) {
			words = append(words, member.Key+"="+v.joined(leaves(member.Value, nil)))
		}
	}
	slices.Sort(words)
	sort := cmp.Or(source.Get("source"), &jsontree.Node{Text: source.Text})
	if source.Get(sort.Text) != nil { // a key of the same name says it already
		return v.joined(words)
	}
	return v.joined(append(leaves(sort, nil), words...))
}
