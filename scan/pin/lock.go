package pin

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcplatch/scan"
)

// MaxSize is the size of the largest lock file, in bytes.
const MaxSize = 32 << 20

// formatVersion is the version of the format that this release writes. Version 2
// only adds keys to version 1, so one parser reads both.
const formatVersion = 2

// A Lock is the content of a lock file: at most one pin for each identity.
type Lock struct {
	Pins []scan.Pin
}

// Find returns the pin of an identity, or nil. A nil Lock has no pins. To learn
// which pin applies to a subject, use an [Index].
func (l *Lock) Find(identity string) *scan.Pin {
	if l == nil {
		return nil
	}
	for i := range l.Pins {
		if l.Pins[i].Identity == identity {
			return &l.Pins[i]
		}
	}
	return nil
}

// Marshal writes the lock file. The same pins give the same bytes, in whatever
// order they come. Kinds of definition that are not pinned are left out.
func (l *Lock) Marshal() ([]byte, error) {
	pins := slices.SortedFunc(slices.Values(l.Pins), func(a, b scan.Pin) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Identity, b.Identity))
	})
	servers, others := value{shape: array, spread: true, key: "servers"}, value{shape: array, spread: true, key: "subjects"}
	seen := make(map[string]bool)
	for _, pin := range pins {
		if pin.Identity == "" || seen[pin.Identity] {
			return nil, fmt.Errorf("the pin of %q has no identity of its own", pin.Name)
		}
		seen[pin.Identity] = true
		if pin.Kind == scan.ServerSubject {
			servers.items = append(servers.items, pinValue(pin))
		} else {
			others.items = append(others.items, pinValue(pin))
		}
	}
	version := value{shape: number, key: "version", text: strconv.Itoa(formatVersion)}
	file := value{shape: object, spread: true, items: []value{version, servers}}
	if len(others.items) > 0 {
		file.items = append(file.items, others)
	}
	data := append(file.readable(), '\n')
	if len(data) > MaxSize {
		return nil, fmt.Errorf("the lock file would be larger than %d MiB; pin fewer servers, or some by identity only", MaxSize>>20)
	}
	return data, nil
}

// An entry is a definition as the lock file holds it.
type entry struct {
	kind    scan.DefinitionKind
	name    string
	content value
}

func pinValue(pin scan.Pin) value {
	// What a reviewer can read comes before the digests.
	items := appendSet([]value{stringValue("name", validName(pin.Name))}, "kind", string(pin.Kind))
	if pkg := pin.Package; pkg != nil {
		members := []value{stringValue("registry", pkg.Registry), stringValue("name", validName(pkg.Name))}
		members = appendList(appendSet(members, "version", validName(pkg.Version)), "digests", pkg.Digests)
		items = append(items, value{shape: object, key: "package", items: members})
	}
	items = append(appendList(items, "places", pin.Places), stringValue("identity", pin.Identity))
	items = appendList(appendSet(appendSet(items, "lineage", pin.Lineage), "wiring", pin.Wiring), "surroundings", pin.Surroundings)
	items = appendAccepted(items, pin.Accepted)
	if pin.IdentityOnly {
		items = append(items, value{key: "identityOnly", text: "true"}, stringValue("digest", seal(pin, nil)))
		return value{shape: object, spread: true, items: items}
	}
	if pin.SignedIn {
		items = append(items, value{key: "signedIn", text: "true"})
	}
	if pin.FromFile {
		items = append(items, value{key: "fromFile", text: "true"})
	}
	entries := entriesOf(pin.Definitions)
	items = append(items, stringValue("digest", seal(pin, entries)))
	definitions := value{shape: array, spread: true, key: "definitions"}
	for _, e := range entries {
		definitions.items = append(definitions.items, e.value())
	}
	return value{shape: object, spread: true, items: append(items, definitions)}
}

// appendSet adds a member unless its text is empty.
func appendSet(members []value, key, text string) []value {
	if text == "" {
		return members
	}
	return append(members, stringValue(key, text))
}

// appendList adds a sorted list unless it is empty.
func appendList(members []value, key string, texts []string) []value {
	if len(texts) == 0 {
		return members
	}
	list := value{shape: array, key: key}
	for _, text := range slices.Compact(slices.Sorted(slices.Values(texts))) {
		list.items = append(list.items, stringValue("", validName(text)))
	}
	return append(members, list)
}

func entriesOf(definitions []scan.Definition) []entry {
	var entries []entry
	for _, d := range sortedPinned(definitions) {
		entries = append(entries, entry{d.Kind, validName(d.Name), readDefinition(d.Raw)})
	}
	compare := func(a, b entry) int {
		if order := cmp.Or(cmp.Compare(a.kind, b.kind), strings.Compare(a.name, b.name)); order != 0 {
			return order
		}
		return bytes.Compare(a.content.compact(), b.content.compact())
	}
	slices.SortFunc(entries, compare)
	return slices.CompactFunc(entries, func(a, b entry) bool { return compare(a, b) == 0 })
}

func (e entry) value() value {
	content := e.content
	content.key = "definition"
	if content.shape == object {
		// A reviewer wants the prose before the schemas.
		rank := func(v value) int { return slices.Index([]string{"description", "title", "name"}, v.key) }
		content.items = slices.SortedStableFunc(slices.Values(content.items), func(a, b value) int { return rank(b) - rank(a) })
		content.spreadParts()
	}
	items := []value{stringValue("kind", string(e.kind))}
	if e.name != "" {
		items = append(items, stringValue("name", e.name))
	}
	return value{shape: object, items: append(items, content)}
}

// spreadParts gives a line to each key of a definition, and to each property,
// argument and message in it, so that a diff of the file shows which one changed.
func (v *value) spreadParts() {
	v.spread = true
	for i := range v.items {
		part := &v.items[i]
		part.spread = part.shape == array && !isList(part)
		for _, key := range []string{"properties", "$defs", "definitions"} {
			if named := part.member(key); named != nil {
				named.spread = true
			}
		}
	}
}

// seal digests all of a pin but its name and places. Unlike [Digest] it masks
// nothing, so lock files stay valid whatever later releases come to ignore.
func seal(pin scan.Pin, entries []entry) string {
	parts := []string{"identity " + pin.Identity, "lineage " + pin.Lineage, "identityOnly " + strconv.FormatBool(pin.IdentityOnly)}
	if pin.SignedIn && !pin.IdentityOnly {
		parts = append(parts, "signedIn")
	}
	// What version 2 added counts only where it is set, so that older seals hold.
	if pin.Kind != scan.ServerSubject {
		parts = append(parts, "kind "+string(pin.Kind))
	}
	if pin.FromFile && !pin.IdentityOnly {
		parts = append(parts, "fromFile")
	}
	if pin.Wiring != "" {
		parts = append(parts, "wiring "+pin.Wiring)
	}
	for _, digest := range slices.Compact(slices.Sorted(slices.Values(pin.Surroundings))) {
		parts = append(parts, "surroundings "+digest)
	}
	if pkg := pin.Package; pkg != nil {
		digests := slices.Compact(slices.Sorted(slices.Values(pkg.Digests)))
		parts = append(parts, fmt.Sprintf("package %+q %+q %+q %+q", pkg.Registry, validName(pkg.Name), validName(pkg.Version), digests))
	}
	for _, a := range pin.Accepted {
		parts = append(parts, sealOf(a))
	}
	for _, e := range entries {
		content := e.content
		content.key = e.name
		content.spellNumbersAlike() // a formatter may respell them
		parts = append(parts, string(content.appendCanonical([]byte(e.kind+" "))))
	}
	return digestOfSet(parts)
}

func (v *value) spellNumbersAlike() {
	if v.shape == number {
		v.neutral = plainNumber(v.text)
	}
	for i := range v.items {
		v.items[i].spellNumbersAlike()
	}
}
