package extract

import (
	"slices"

	"mcplatch/internal/jsontree"
)

// These put a client's own form of an entry into the common one. They copy,
// since YAML aliases share nodes.

// textAt is a string that stands where node does.
func textAt(node *jsontree.Node, text string) *jsontree.Node {
	return &jsontree.Node{Kind: jsontree.String, Text: text, Start: node.Start, End: node.End}
}

func withMembers(object *jsontree.Node, members []jsontree.Member) *jsontree.Node {
	return &jsontree.Node{Kind: jsontree.Object, Members: members, Start: object.Start, End: object.End}
}

func with(object *jsontree.Node, key string, value *jsontree.Node) *jsontree.Node {
	return withMembers(object, append(slices.Clip(object.Members), jsontree.Member{Key: key, Value: value}))
}

func without(object *jsontree.Node, keys ...string) *jsontree.Node {
	return withMembers(object, slices.DeleteFunc(slices.Clone(object.Members), func(m jsontree.Member) bool { return slices.Contains(keys, m.Key) }))
}
