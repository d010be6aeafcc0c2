package jsontree

// batches is where a tree is built, which saves an allocation for each node.
type batches struct {
	// These are the latest batches, with room for more.
	nodes []Node
	slots []Member
}

// nextBatch doubles the size of batches up to a limit, so that a small document needs little.
func nextBatch(size int) int { return min(max(2*size, 8), 4096) }

func (m *batches) newNode(start int) *Node {
	if len(m.nodes) == cap(m.nodes) {
		m.nodes = make([]Node, 0, nextBatch(cap(m.nodes)))
	}
	m.nodes = append(m.nodes, Node{Start: start})
	return &m.nodes[len(m.nodes)-1]
}

// addMember takes the room for an object's first few members from a batch. Most objects have no more.
func (m *batches) addMember(object *Node, member Member) {
	const few = 4
	if object.Members == nil {
		if len(m.slots)+few > cap(m.slots) {
			m.slots = make([]Member, 0, nextBatch(cap(m.slots)))
		}
		used := len(m.slots)
		object.Members, m.slots = m.slots[used:used:used+few], m.slots[:used+few]
	}
	object.Members = append(object.Members, member)
}
