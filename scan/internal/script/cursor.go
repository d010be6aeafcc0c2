package script

import (
	"slices"
)

// A cursor is what is left of a list of nodes.
type cursor []node

func (c *cursor) peek(n int) node {
	if n < len(*c) {
		return (*c)[n]
	}
	return node{}
}

func (c *cursor) next() node {
	n := c.peek(0)
	c.skip(1)
	return n
}

func (c *cursor) skip(n int) []node {
	n = min(n, len(*c))
	skipped := (*c)[:n]
	*c = (*c)[n:]
	return skipped
}

// maxLookahead bounds the search for the end of a type or a pattern.
const maxLookahead = 60

// find returns how far off the first wanted node of this statement is, or -1.
func (c *cursor) find(wanted func(node) bool) int {
	for i, n := range (*c)[:min(len(*c), maxLookahead)] {
		if wanted(n) {
			return i
		} else if n.is(";") {
			break
		}
	}
	return -1
}

// split cuts nodes at an operator.
func split(nodes []node, operator string) (parts [][]node) {
	for len(nodes) > 0 {
		end := slices.IndexFunc(nodes, func(n node) bool { return n.is(operator) })
		if end < 0 {
			return append(parts, nodes)
		}
		parts, nodes = append(parts, nodes[:end]), nodes[end+1:]
	}
	return parts
}
