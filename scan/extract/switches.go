package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
)

// switchOff notes the servers of .mcp.json that Claude Code's settings switch off.
func (v view) switchOff(root *jsontree.Node) {
	if v.steers() && v.reader == "Claude Code" && strings.HasPrefix(fold(path.Base(v.as)), "settings") && !v.template {
		for _, name := range root.Get("disabledMcpjsonServers").List() {
			v.switchedOff = append(v.switchedOff, serverIn{fold(path.Join(v.root, ".mcp.json")), name.Text})
		}
	}
}

// applyLists switches off the servers that Gemini CLI's lists leave out.
func (v view) applyLists(root *jsontree.Node, refs []found) {
	if v.client != nil && !oneOf(v.reader, "Gemini CLI", "Qwen Code") || v.serverMap {
		return
	}
	listed := func(list *jsontree.Node, name string) bool {
		return slices.ContainsFunc(list.List(), func(item *jsontree.Node) bool { return item.Text == name })
	}
	allowed, excluded := root.Get("mcp", "allowed"), root.Get("mcp", "excluded")
	for i, ref := range refs {
		if ref.Name != "" && (listed(excluded, ref.Name) || len(allowed.List()) > 0 && !listed(allowed, ref.Name)) {
			refs[i].Disabled = true
		}
	}
}

// heedsSwitch reports whether the client leaves a server off for a key in its
// entry. Claude Code has no such key, and it is what loads a plugin's file.
func (v view) heedsSwitch(key string) bool {
	switch {
	case v.reader == "Claude Code", v.reader == actions, v.pointed && v.reader == anyClient:
		return false
	case oneOf(v.reader, "Codex", "OpenCode", "Zed"):
		return key == "enabled"
	}
	return true
}
