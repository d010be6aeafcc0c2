package weights

// A Symbol is a word or a concept, with the hash of its name.
type Symbol struct {
	Name string
	Hash uint32
}

// NewSymbol hashes a name with FNV-1a.
func NewSymbol(name string) Symbol {
	hash := uint32(2166136261)
	for i := range len(name) {
		hash = (hash ^ uint32(name[i])) * 16777619
	}
	return Symbol{name, hash}
}

// A Term is a symbol, or two in the order in which a sentence has them.
type Term struct {
	First, Second Symbol
	Apart         bool // other words may stand between them
}

// AppendNear pairs a symbol with the recent ones, unless it repeats the last, and then makes it the latest of them.
func AppendNear(terms []Term, recent []Symbol, symbol Symbol) []Term {
	if symbol.Hash == recent[0].Hash {
		return terms
	}
	for _, earlier := range recent {
		if earlier.Name != "" {
			terms = append(terms, Term{First: earlier, Second: symbol, Apart: true})
		}
	}
	copy(recent[1:], recent)
	recent[0] = symbol
	return terms
}

// Key identifies a term. Its top bit is set, since zero marks a free slot of a [termTable].
func (t Term) Key() uint32 {
	key := t.First.Hash*0x9E3779B1 + t.Second.Hash
	if t.Apart {
		key++
	}
	return key | 1<<31
}

// String names a term as a weights file does.
func (t Term) String() string {
	switch {
	case t.Apart:
		return "near " + t.First.Name + " " + t.Second.Name
	case t.Second.Name != "":
		return "next " + t.First.Name + " " + t.Second.Name
	}
	return "word " + t.First.Name
}

// A termTable is a hash table with open addressing, several times quicker than a map.
type termTable []termWeight

type termWeight struct {
	check  uint16 // the high half of the key; the low half chose the slot
	weight int16
}

// slot returns the entry that has the key, or the free one that would take it.
func (t termTable) slot(key uint32) *termWeight {
	for i := key; ; i++ {
		if entry := &t[i&uint32(len(t)-1)]; entry.check == uint16(key>>16) || entry.check == 0 {
			return entry
		}
	}
}
