package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// OpenCode's agents each have a permission key of their own, which wins over the project's.

// subagentsIn returns the agents of a config, each under its dotted key.
func subagentsIn(root *jsontree.Node) (agents []jsontree.Member) {
	for _, key := range []string{"agent", "mode"} {
		for _, agent := range root.Get(key).Pairs() {
			agent.Key = key + "." + agent.Key
			agents = append(agents, agent)
		}
	}
	return agents
}

// isBuiltInAgent reports whether a dotted key or a page's name is that of an agent which exists without it.
func isBuiltInAgent(declared string) bool {
	name := strings.TrimSuffix(fold(declared), ".md")
	return oneOf(strings.TrimPrefix(strings.TrimPrefix(name, "agent."), "mode."), "build", "plan", "general", "explore")
}

// subagentRoot returns the project of a page that declares an agent.
func subagentRoot(name string) (root string, found bool) {
	if !strings.EqualFold(path.Ext(name), ".md") {
		return "", false
	}
	dirs := strings.Split(fold(path.Dir(name)), "/")
	i := slices.Index(dirs, ".opencode")
	if i < 0 || i+1 == len(dirs) || !oneOf(dirs[i+1], "agents", "agent", "modes", "mode") || isFixture(dirs[:i], true) {
		return "", false
	}
	return leadingDirs(name, i), true
}

func isSubagentPage(name string, _ form) bool {
	_, found := subagentRoot(name)
	return found
}

// subagentMatter parses a page's front matter, if it has permissions.
func subagentMatter(text string) *jsontree.Node {
	matter, _ := frontMatter(text[:min(len(text), maxParse)])
	if !strings.Contains(unescapeLetters(matter), "permission") {
		return nil
	}
	root, _ := parseLeniently(withLooseDescription(matter), yamlFormat)
	return root
}

func (r *repository) readSubagentPage(j job) *findings {
	v := r.configView(j, "OpenCode").withText()
	v.subagentGrants("", subagentMatter(v.text))
	return v.allOrGap()
}

// subagentGrants judges what one agent may run. prefix is what its keys start with.
func (v view) subagentGrants(prefix string, agent *jsontree.Node) {
	permissions := agent.Get("permission")
	if commands := permissions.Get("bash"); commands != nil {
		v.allowed(allowList{on: "allow", reach: globReach}, prefix+"permission.bash", commands)
		if !commands.Is(jsontree.Object) || commands.Get("*") != nil {
			return // no command is left to the rule for all tools
		}
	}
	for _, all := range []*jsontree.Node{permissions, permissions.Get("*")} {
		if all.Str() == "allow" {
			v.grant(scan.RoleAnyCommand, prefix+"permission", all.Text, v.at(all))
		}
	}
}
