package extract

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/internal/script"
)

const (
	// maxDeclarers keeps a change within what a forge lets it read one by one.
	maxDeclarers = 400
	// fewPages keeps an ordinary edit quick in a repository that is full of skills, of which few declare anything.
	fewPages = 24
)

// declarers picks, by path alone, the agents' files that may declare an autorun
// and are not among the [Configs]. An autorun can start a file of any name in any
// place, so every change reads them. A repository without agents has none.
func declarers(files []scan.File, edits []scan.Edit) ([]scan.File, []scan.Gap) {
	if len(edits) == 0 {
		return nil, nil
	}
	plugins := pluginRoots(files)
	var found, links []scan.File
	for _, file := range files {
		switch {
		case len(plugins) == 0 && !mayBeAgents(file.Path), file.Mode == scan.Submodule:
		case declares(file.Path, plugins) && !isConfig(file), isDotenvLink(file), file.Mode == scan.Symlink && isSubagentPage(file.Path, form{}):
			found = append(found, file)
		case isSkillsLink(file, file.Path):
			links = append(links, file)
		}
	}
	if len(links) > 0 && slices.ContainsFunc(files, func(file scan.File) bool { return isDormantSkill(file.Path) }) {
		found = append(found, links...)
	}
	most := maxDeclarers
	if !slices.ContainsFunc(edits, isTooling) {
		most = min(most, fewPages+len(slices.DeleteFunc(slices.Clone(found), isPage)))
	}
	if len(found) <= most {
		return found, nil
	}
	sortByLikelihood(found, edits)
	return found[:most], []scan.Gap{{What: fmt.Sprintf("%d further skills, commands and plugin files", len(found)-most), Expected: true,
		Why: fmt.Sprintf("only %d unedited ones are searched for what starts an edited file; a scan of the whole tree reads them all", most)}}
}

func isPage(file scan.File) bool {
	return file.Mode == scan.Regular && formatOf(fold(path.Base(file.Path))) == proseFormat
}

// isTooling reports whether an edit is to the sort of file that hooks start: a script outside the project's source, or a link.
func isTooling(edit scan.Edit) bool {
	name := "/" + fold(cmp.Or(edit.After.Path, edit.Before.Path))
	switch format := formatOf(path.Base(name)); {
	case format == scriptFormat || format == batchFormat || format == unnamedFormat || edit.After.Mode == scan.Symlink:
		return true
	case containsAny(name, "/.", "hook", "/scripts/", "/bin/"):
		return format != proseFormat && format != yamlFormat
	}
	return script.LanguageOf(name, "") != script.Unknown && !containsAny(name, "/src/", "/test/", "/tests/")
}

// mayBeAgents is the cheap test for [declares] outside plugins. It runs on every path.
func mayBeAgents(name string) bool {
	return strings.HasPrefix(name, ".") || strings.Contains(name, "/.") || oneOf(fold(path.Ext(name)), ".md", ".json", ".toml", ".tmpl")
}

// pluginRoots returns the folded directories that have the manifest of a plugin or a marketplace.
func pluginRoots(files []scan.File) map[string]bool {
	roots := map[string]bool{}
	for _, file := range files {
		if !strings.HasPrefix(file.Path, ".") && !strings.Contains(file.Path, "/.") {
			continue
		}
		name := "/" + fold(file.Path)
		if root, _, found := strings.Cut(name, "/.claude-plugin"); found {
			roots[strings.TrimPrefix(root, "/")] = true
		} else if strings.HasSuffix(name, "/plugin.json") || strings.HasSuffix(name, "/marketplace.json") {
			if f := classify(file.Path); f.client.is(plugin) {
				roots[fold(f.root)] = true
			}
		}
	}
	return roots
}

// declares reports whether a path shows that a file is an agent's, and of a sort that may declare an autorun.
func declares(name string, plugins map[string]bool) bool {
	name = fold(name)
	row, root := runFileOf(name)
	switch {
	case row == nil:
		return isKeptSettings(name) || hasOwnKeys(name)
	case row.is(prefixRules) || isFixture(strings.Split(root, "/"), true):
		return false
	case row.is(plugin):
		return plugins[root]
	case isSkillFile(name) || strings.HasSuffix(name, ".agent.md") || strings.HasPrefix(name, ".") || strings.Contains(name, "/.") || strings.Contains(root, "claude"):
		return true
	}
	// Many projects document their commands in a folder of that name.
	return slices.ContainsFunc(slices.Collect(ancestors(root)), func(dir string) bool { return plugins[dir] })
}

// hasOwnKeys reports whether a row of [commandKeys] is for this one among numerous files.
func hasOwnKeys(name string) bool {
	return slices.ContainsFunc(commandKeys, func(row commandKey) bool { return row.in != "" && strings.HasSuffix(name, "/"+row.in) }) &&
		classify(name).client.is(numerous)
}

// sortByLikelihood puts programs and settings before the pages, of which few declare anything.
// Among pages, those that share most directories with an edit come first, and then the project's own.
func sortByLikelihood(files []scan.File, edits []scan.Edit) {
	edited := map[string]bool{}
	for _, edit := range edits {
		for dir := range ancestors(path.Dir(cmp.Or(edit.After.Path, edit.Before.Path))) {
			edited[dir] = true
		}
	}
	ranks, dotenvs := make(map[string][]int, len(files)), 0
	for _, file := range files {
		rank := make([]int, 3)
		if !isPage(file) {
			rank[0] = 1
		}
		// Each package of a monorepo may have one, and they must leave room for the skills.
		if isDotenvLink(file) && !strings.HasPrefix(file.Path, ".") {
			if dotenvs++; dotenvs > maxDeclarers/2 {
				rank[0] = -1
			}
		}
		for dir := range ancestors(path.Dir(file.Path)) {
			if edited[dir] {
				rank[1]++
			}
		}
		if strings.HasPrefix(file.Path, ".") {
			rank[2] = 1
		}
		ranks[file.Path] = rank
	}
	slices.SortStableFunc(files, func(a, b scan.File) int { return slices.Compare(ranks[b.Path], ranks[a.Path]) })
}

// mayHoldSettings reports whether a file that is not known to be an agent's is named like its settings.
func mayHoldSettings(name string) bool {
	if !hasSuffixFold(name, ".json") {
		return false // this runs on every path
	}
	name = fold(name)
	return name == "settings.json" || strings.HasSuffix(name, "/hooks.json") || strings.HasSuffix(name, "settings.json") && strings.Contains(name, "hooks")
}
