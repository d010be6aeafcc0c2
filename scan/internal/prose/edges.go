package prose

// edges maps words to the nodes that they lead to. Every word of every text is
// looked up, and most nodes have one edge or none, so this is a hash table with
// open addressing: quicker than a map to search, and much smaller to build.
type edges struct {
	slots []edge // a power of two of them, at most half in use
	used  int
}

type edge struct {
	word string
	to   *node
}

// slot returns the entry that has the word, or the free one that would take it.
// The hash samples a few bytes. Only the vocabulary fills the table, so no text can make it slow.
func (e *edges) slot(word string) *edge {
	var hash uint64
	if n := len(word); n > 0 {
		hash = uint64(n) | uint64(word[0])<<8 | uint64(word[n/4])<<16 | uint64(word[n/2])<<24 | uint64(word[n*3/4])<<32 | uint64(word[n-1])<<40
	}
	for i := hash * 0x9E3779B97F4A7C15 >> 48; ; i++ {
		if slot := &e.slots[i&uint64(len(e.slots)-1)]; slot.to == nil || slot.word == word {
			return slot
		}
	}
}

// find returns the node that a word leads to, or nil.
func (e *edges) find(word string) *node {
	if e.used == 0 {
		return nil
	}
	return e.slot(word).to
}

// add returns the node that a word leads to, making it if need be.
func (e *edges) add(word string) *node {
	if known := e.find(word); known != nil {
		return known
	}
	if e.used++; 2*e.used > len(e.slots) {
		old := e.slots
		e.slots = make([]edge, max(2, 2*len(old)))
		clear(e.slots) // a new page that is read before it is written takes two faults
		for _, kept := range old {
			if kept.to != nil {
				*e.slot(kept.word) = kept
			}
		}
	}
	added := edge{word, new(node)}
	*e.slot(word) = added
	return added.to
}
