package extract

import (
	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// helperKeys name a command that a client runs by itself.
var helperKeys = []settingKey{
	{"apiKeyHelper", scan.RoleHelper, ""},
	{"awsAuthRefresh", scan.RoleHelper, ""},
	{"awsCredentialExport", scan.RoleHelper, ""},
	{"otelHeadersHelper", scan.RoleHelper, ""},
	{"statusLine.command", scan.RoleHelper, ""},
	{"fileSuggestion.command", scan.RoleHelper, ""},
	{"tools.discoveryCommand", scan.RoleHelper, ""},
	{"tools.callCommand", scan.RoleHelper, ""},
	{"toolDiscoveryCommand", scan.RoleHelper, ""},
	{"toolCallCommand", scan.RoleHelper, ""},
}

// autoruns finds the commands that a config has a client run unasked.
func (v view) autoruns(root *jsontree.Node) {
	v.settingsAt(root, scan.AutorunSubject, helperKeys)
	if !v.steers() {
		return
	}
	for _, event := range root.Get("hooks").Pairs() {
		v.hooks("hooks."+event.Key, event.Value)
	}
	if notify := root.Get("notify"); len(notify.List()) > 0 {
		v.set(scan.AutorunSubject, scan.RoleHelper, "notify", v.joined(leaves(notify, nil)), v.at(notify))
	}
}

func (v view) hooks(name string, node *jsontree.Node) {
	for _, item := range node.Items {
		v.hooks(name, item)
	}
	for _, member := range node.Members {
		if oneOf(member.Key, "command", "bash", "powershell", "url") && member.Value.Str() != "" && v.spend(len(node.Members)) {
			line := v.joined(leaves(node.Get("args"), []string{member.Value.Text}))
			v.set(scan.AutorunSubject, scan.RoleHelper, name, line, v.at(member.Value))
		} else {
			v.hooks(name, member.Value)
		}
	}
}
