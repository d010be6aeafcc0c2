package extract

import (
	"cmp"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// packageField names the field that holds a manifest's package and version.
const packageField = "package"

// manifest reads a server.json of the MCP Registry, and returns what is left of root for other readers.
func (v view) manifest(root *jsontree.Node) *jsontree.Node {
	if v.client != nil && v.client.name != registry && v.client.name != anyClient || v.pointed {
		return root
	}
	name, before := root.Get("name").Str(), len(v.refs)
	if name == "" || strings.Contains(name, "<") || root.Get("mcpServers") != nil {
		return root
	}
	v.reader, v.published = registry, v.depth == 0
	declared := strings.Contains(root.Get("$schema").Str(), "modelcontextprotocol")
	for _, remote := range root.Get("remotes").List() {
		transport := cmp.Or(remote.Get("type").Str(), remote.Get("transport_type").Str())
		if hasTarget(remote) && (declared || oneOf(transport, "streamable-http", "streamable", "sse")) {
			v.entry(name, remote, remote.Start, position{})
		}
	}
	for _, pkg := range root.Get("packages").List() {
		v.manifestPackage(name, pkg)
	}
	if len(v.refs) == before {
		return root
	}
	v.duplicates(root, "")
	return without(root, "remotes", "packages", "_meta")
}

func (v view) manifestPackage(name string, pkg *jsontree.Node) {
	source := cmp.Or(pkg.Get("registryType"), pkg.Get("registry_type"), pkg.Get("registry_name")).Str()
	identifier := cmp.Or(pkg.Get("identifier"), pkg.Get("name"))
	if source == "" || identifier.Str() == "" {
		return
	}
	d := v.draft(name, v.at(identifier))
	d.transport = "stdio"
	named := &scan.Package{Registry: source, Name: identifier.Text, Version: pkg.Get("version").Str()}
	if source == "oci" || source == "docker" {
		image := imageOf(identifier.Text)
		named.Registry, named.Name, named.Version = "oci", image.Name, cmp.Or(image.Version, named.Version)
	}
	d.ref.Launch.Package = named
	d.add(scan.RoleOther, packageField, strings.TrimSuffix(named.Name+"@"+named.Version, "@"), d.ref.At)
	for _, member := range pkg.Members {
		switch key := plainKey(member.Key); {
		case key == "environmentvariables":
			d.pairs(scan.RoleEnv, member.Value, "=")
		case !oneOf(key, "identifier", "version") && !isCosmetic(key):
			d.flatten(scan.RoleOther, member.Key, withoutDescriptions(member.Value))
		}
	}
	d.finish()
}

func withoutDescriptions(node *jsontree.Node) *jsontree.Node {
	plain := *node
	plain.Items, plain.Members = nil, nil
	for _, item := range node.Items {
		plain.Items = append(plain.Items, withoutDescriptions(item))
	}
	for _, member := range node.Members {
		if member.Key != "description" {
			member.Value = withoutDescriptions(member.Value)
			plain.Members = append(plain.Members, member)
		}
	}
	return &plain
}
