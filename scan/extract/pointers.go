package extract

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// pointers follows a plugin's "mcpServers" where it names files.
// In a marketplace, they lie in the directory of the plugin's source.
func (v view) pointers(value *jsontree.Node, source string) {
	if !v.client.is(plugin) && path.Base(fold(v.as)) != "plugin.json" {
		return
	}
	for _, item := range append([]*jsontree.Node{value}, value.Items...) {
		if item.Str() != "" {
			v.pointAt(item.Text, path.Join(v.root, source), v.at(item), true)
		}
	}
}

// pointAt has the config at a written path read as a live one. If it cannot be,
// that is a gap: an expected one, unless a client is sure to load the path and
// it leads somewhere that others could fill.
func (v view) pointAt(written, root string, at scan.Location, certain bool) {
	if v.kind == scan.KindDocs || v.fixture || !v.count("", written) {
		return
	}
	name, start := anchorOf(written)
	d := destination{path: written, outside: true}
	if start != outside && !strings.Contains(written, "://") {
		if d = v.repo.resolve(root + "/" + name); len(d.files) == 0 && !certain {
			d = v.repo.resolve(name)
		}
	}
	bundle := oneOf(path.Ext(fold(name)), ".mcpb", ".dxt")
	if !bundle && len(d.files) > 0 {
		v.readAsServers(d.files, root)
		return
	}
	if !certain && len(v.refs) > 0 && v.spend(len(v.source.Text)) && containsAny(v.source.Text, "> "+written, ">"+written, `> "`+written) {
		return // the script writes it, and its servers have been read there
	}
	unread := scan.Gap{What: v.file.Path, At: at, Why: "takes servers from " + v.repo.place(d) + v.repo.commit("them as a file")}
	if bundle {
		unread.Why = fmt.Sprintf("takes servers from the bundle %q, which is not opened; declare them in JSON", written)
	}
	unread.Expected = !bundle && !d.submodule.Exists() && !strings.Contains(fold(written), "node_modules") && (!certain || !d.outside)
	v.gaps = append(v.gaps, unread)
}

// readAsServers is readAsLive for files that may be a map of servers with no key around it.
func (v view) readAsServers(files []scan.File, root string) {
	first := len(v.further)
	v.readAsLive(files, root)
	for i := first; i < len(v.further); i++ {
		v.further[i].serverMap = true
	}
}

// readAsLive has files read as configs that a client loads, wherever they lie.
func (v view) readAsLive(files []scan.File, root string) {
	for _, file := range files {
		f := classify(file.Path)
		if !f.format.isData() && (f.format != proseFormat || !strings.HasSuffix(fold(file.Path), ".md")) {
			f.format = jsonFormat
		}
		f.root, f.fixture, f.template = root, false, false
		if f.client == nil && v.client.is(plugin) {
			f.client = v.client
		}
		v.further = append(v.further, job{file: file, as: file.Path, form: f, via: cmp.Or(v.via, v.file.Path), pointed: true})
	}
}

// pluginSources follows a marketplace to its plugins in this repository, a
// plugin to its hooks, and an agentic workflow to its imports.
func (v view) pluginSources(root *jsontree.Node) {
	if v.kind == scan.KindDocs || v.fixture {
		return
	}
	if v.client.is(unattended) {
		for _, imported := range root.Get("imports").List() {
			if name := imported.Str(); strings.HasSuffix(name, ".md") && v.count("", name) {
				v.readAsLive(append(v.repo.resolve(path.Dir(v.as)+"/"+name).files, v.repo.resolve(name).files...), v.root)
			}
		}
	}
	if !v.client.is(plugin) {
		return
	}
	v.pluginParts(root, v.root)
	plugins := root.Get("plugins").List()
	if i := slices.IndexFunc(plugins, func(entry *jsontree.Node) bool { return entry.Get("source").Is(jsontree.Object) }); i >= 0 {
		v.gaps = append(v.gaps, scan.Gap{What: v.file.Path, At: v.at(plugins[i]), Why: "plugins from other repositories are not read", Expected: true})
	}
	for _, entry := range plugins {
		dir := entry.Get("source").Str()
		if dir == "" || !v.count("", dir) {
			continue
		}
		dir = path.Join(v.root, root.Get("metadata", "pluginRoot").Str(), dir)
		v.pluginParts(entry, dir)
		v.pluginPrograms(dir)
		for _, name := range []string{".mcp.json", "mcp.json", "plugin.json", ".claude-plugin/plugin.json", ".cursor-plugin/plugin.json", ".codex-plugin/plugin.json", ".plugin/plugin.json", ".github/plugin/plugin.json"} {
			d := v.repo.resolve(dir + "/" + name)
			v.readAsLive(d.files, dir)
			if d.submodule.Exists() {
				v.gaps = append(v.gaps, scan.Gap{What: v.file.Path, At: v.at(entry), Why: "takes a plugin from " + v.repo.place(d) + "; review it there"})
			}
		}
	}
}

// pluginPrograms has the programs of a listed plugin read. One that has a manifest is known by that.
func (v view) pluginPrograms(dir string) {
	if v.repo.hasClaudeManifest(dir) {
		return
	}
	for _, folder := range []string{"bin", "workflows"} {
		for _, entry := range v.repo.under(path.Join(dir, folder)) {
			if v.spend(lookupCost) && v.repo.isProgramFile(entry.Path) {
				v.further = append(v.further, job{file: entry.File, as: entry.Path, form: classify(entry.Path)})
			}
		}
	}
}

// pluginParts follows the keys of a plugin's manifest that name files of hooks, language servers or monitors.
func (v view) pluginParts(manifest *jsontree.Node, dir string) {
	for _, part := range []struct {
		usualName string
		value     *jsontree.Node
	}{
		{"hooks.json", manifest.Get("hooks")}, {"lsp.json", manifest.Get("lspServers")},
		{"monitors.json", manifest.Get("monitors")}, {"monitors.json", manifest.Get("experimental", "monitors")},
	} {
		first := len(v.further)
		for _, item := range append([]*jsontree.Node{part.value}, part.value.List()...) {
			if written := item.Str(); written != "" && v.count("", written) {
				name, _ := anchorOf(written)
				v.readAsLive(v.repo.resolve(dir+"/"+name).files, dir)
			}
		}
		for i := first; i < len(v.further); i++ {
			v.further[i].standsFor = part.usualName
		}
	}
}
