package prose

import (
	"encoding/binary"
	"math/bits"
)

// edges maps words to the nodes that they lead to. Every word of every text is
// looked up, and most nodes have one edge or none, so this is a hash table with
// open addressing: quicker than a map to search, and much smaller to build.
type edges struct {
	slots []edge // a power of two of them, under five eighths in use
	used  int
}

type edge struct {
	word string
	ends uint64 // see endsOf
	to   *node
}

// A word of up to this many bytes is known by its length and its ends, so its text need not be fetched.
const shortWord = 8

// endsOf returns the first and the last four bytes of a word.
func endsOf(word string) uint64 {
	switch n := len(word); {
	case n >= 4:
		return uint64(binary.LittleEndian.Uint32([]byte(word[:4]))) | uint64(binary.LittleEndian.Uint32([]byte(word[n-4:])))<<32
	case n > 0:
		return uint64(word[0]) | uint64(word[n/2])<<8 | uint64(word[n-1])<<16
	}
	return 0
}

// slot returns the entry that has the word, or the free one that would take it.
// Only the vocabulary fills the table, so no text can make it slow.
func (e *edges) slot(word string) *edge {
	ends := endsOf(word)
	for i := (ends + uint64(len(word))) * 0x9E3779B97F4A7C15 >> 48; ; i++ {
		slot := &e.slots[i&uint64(len(e.slots)-1)]
		if slot.to == nil || slot.ends == ends && len(slot.word) == len(word) && (len(word) <= shortWord || slot.word == word) {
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

// reserve makes room for so many words in all.
func (e *edges) reserve(words int) {
	needed := words * 8 / 5
	if needed < len(e.slots) {
		return
	}
	old := e.slots
	e.slots = make([]edge, 1<<bits.Len(uint(needed)))
	clear(e.slots) // a new page that is read before it is written takes two faults
	for _, kept := range old {
		if kept.to != nil {
			*e.slot(kept.word) = kept
		}
	}
}

// add returns the node that a word leads to, making it if need be.
func (e *edges) add(word string) *node {
	if known := e.find(word); known != nil {
		return known
	}
	e.used++
	e.reserve(e.used)
	added := edge{word, endsOf(word), new(node)}
	*e.slot(word) = added
	return added.to
}
