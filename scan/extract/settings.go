package extract

import (
	"fmt"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// A settingKey is a key beside the servers that changes what a client will do.
type settingKey struct {
	key  string // dotted; it may be written nested, literally, or partly each
	role scan.Role
	// when lists the starts of the values that count. Without it, any value
	// counts that is not off or empty.
	when string
}

// otherKeys make a client read further configs.
var otherKeys = []settingKey{
	{"useLegacyMcpJson", scan.RoleOther, ""},
	{"includeMcpJson", scan.RoleOther, ""},
}

func (v view) otherSettings(root *jsontree.Node) { v.settingsAt(root, scan.SettingSubject, otherKeys) }

// set records a subject that one key declares, unless nothing loads the text that it is in.
func (v view) set(kind scan.SubjectKind, role scan.Role, name, value string, at scan.Location) {
	if !v.loaded() || !v.count(name, value) {
		return
	}
	ref := scan.Ref{Name: name, Kind: scan.KindConfig, Client: v.reader, Fields: []scan.Field{{Role: role, Name: name, Value: value, At: at}}, At: at}
	// The file is part of the identity: the same key means something else to another client.
	ref.Identity = identity(ref.Fields, []string{fmt.Sprintf("%s in %q", kind, at.File)})
	v.others = append(v.others, scan.Subject{Kind: kind, Ref: ref})
}

// lookUp returns the values of a dotted key, however it is split into objects.
func lookUp(node *jsontree.Node, key string) (values []*jsontree.Node) {
	if value := node.Get(key); value != nil {
		values = append(values, value)
	}
	for i := range len(key) {
		if key[i] == '.' && node != nil {
			values = append(values, lookUp(node.Get(key[:i]), key[i+1:])...)
		}
	}
	return values
}

// settingScopes returns the objects of a document in which a client looks for settings.
func (v view) settingScopes(root *jsontree.Node) []*jsontree.Node {
	if v.depth == 0 && (v.client == nil && !v.pointed && !v.recognised || v.reader == actions) {
		return nil
	}
	return []*jsontree.Node{root, root.Get("settings"), root.Get("customizations", "vscode", "settings")}
}

// steers reports whether the document may hold a client's hooks, environment and model endpoints.
func (v view) steers() bool {
	if v.reader == actions {
		return v.depth > 0
	}
	return v.client.is(steering) || v.pointed || v.recognised
}

// settingsAt records a subject for each of the keys that the document sets.
func (v view) settingsAt(root *jsontree.Node, kind scan.SubjectKind, keys []settingKey) {
	for _, scope := range v.settingScopes(root) {
		for _, key := range keys {
			for _, value := range lookUp(scope, key.key) {
				v.setting(kind, key, key.key, value)
			}
		}
	}
}

func (v view) setting(kind scan.SubjectKind, s settingKey, name string, value *jsontree.Node) {
	if !v.spend(len(name)) {
		return
	}
	for _, item := range value.Items {
		v.setting(kind, s, name, item)
	}
	for _, member := range value.Members {
		// OpenCode's own tools have plain names, and a server's tools its name and "_".
		if v.refusal == "" && (s.key != "permission" || member.Key == "*" || strings.HasSuffix(member.Key, "_*")) {
			v.setting(kind, s, name+"."+member.Key, member.Value)
		}
	}
	counts := s.when == "" || slices.ContainsFunc(strings.Fields(s.when), func(start string) bool { return strings.HasPrefix(value.Text, start) })
	if value.Text != "" && isOn(value) && counts && !strings.HasPrefix(value.Text, "@builtin") {
		v.set(kind, s.role, name, value.Text, v.at(value))
	}
}

func leaves(node *jsontree.Node, texts []string) []string {
	for _, item := range node.List() {
		texts = leaves(item, texts)
	}
	for _, member := range node.Pairs() {
		texts = leaves(member.Value, texts)
	}
	if node != nil && node.Text != "" {
		texts = append(texts, node.Text)
	}
	return texts
}

// joined makes one line of words. It is charged first, since aliases can repeat a long one.
func (v view) joined(words []string) string {
	for _, word := range words {
		if !v.spend(len(word)) {
			return ""
		}
	}
	return strings.Join(words, " ")
}

// duplicates reports keys that are written twice, or in two letter cases,
// since a reviewer and a client may each read a different one.
func (v view) duplicates(node *jsontree.Node, key string) {
	for _, item := range node.Items {
		v.duplicates(item, key)
	}
	if len(node.Members) == 0 {
		return
	}
	// A client may match its own keys in any case. Keys that are data differ by
	// it: HTTP_PROXY and http_proxy are two variables, and .c and .C two languages.
	caseCounts := oneOf(key, "env", "envs", "environment") ||
		!oneOf(key, "", "mcp", "headers", "httpheaders", "hooks", "permissions") && !strings.HasSuffix(key, "servers") && !hasTarget(node)
	seen := map[string]bool{}
	for _, member := range node.Members {
		name, plain := member.Key, plainKey(member.Key)
		if !caseCounts && v.spend(len(name)) {
			name = fold(name)
		}
		if seen[name] && !strings.HasPrefix(name, "//") && !strings.HasSuffix(plain, "comment") {
			v.duplicate(member)
		}
		seen[name] = true
		v.duplicates(member.Value, plain)
	}
}

func (v view) duplicate(later jsontree.Member) {
	v.set(scan.SettingSubject, scan.RoleDuplicate, later.Key, "", v.locate(later.KeyStart, later.KeyEnd))
}
