package pin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"mcplatch/internal/decode"
	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

const restoreAdvice = "restore the file from version control, or delete it and run `mcplatch pin`"

// Parse reads a lock file and recomputes its digests. An error names the line
// and the next step, but not the file.
func Parse(data []byte) (*Lock, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("the file is larger than %d MiB; %s", MaxSize>>20, restoreAdvice)
	}
	data, err := decode.Text(data)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, restoreAdvice)
	}
	const wrapping = 5 // the levels around a definition
	p := parser{data: data}
	root, err := readValue(data, maxDepth+wrapping)
	if err != nil {
		root, err = readValue(jsontree.Standard(data), maxDepth+wrapping)
	}
	if err != nil {
		return nil, p.explain(err)
	}
	if err := p.checkVersion(&root); err != nil {
		return nil, err
	}
	p.checkKeys(&root, "$schema", "version", "servers", "subjects")
	lock := &Lock{}
	seen := make(map[string]bool)
	servers := p.required(&root, "servers", array).items
	for i, item := range slices.Concat(servers, p.optional(&root, "subjects", array).items) {
		pin := p.pin(&item)
		if isServer := pin.Kind == scan.ServerSubject; isServer != (i < len(servers)) {
			p.fail(&item, `%.80q is in the wrong list: only the pins under "subjects" have a kind; %s`, pin.Name, restoreAdvice)
		}
		if seen[pin.Identity] {
			p.fail(&item, "%.80q has the same identity as an earlier server; remove one of the two", pin.Name)
		}
		seen[pin.Identity] = true
		lock.Pins = append(lock.Pins, pin)
	}
	if p.err != nil {
		return nil, p.err
	}
	return lock, nil
}

// A parser keeps the first problem that it meets.
type parser struct {
	data []byte
	err  error
}

func (p *parser) line(offset int) int {
	return 1 + bytes.Count(p.data[:min(offset, len(p.data))], []byte("\n"))
}

func (p *parser) fail(at *value, format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("line %d: %s", p.line(at.offset), fmt.Sprintf(format, args...))
	}
}

// explain says why the file is not JSON.
func (p *parser) explain(err error) error {
	offset := 0
	for line := range bytes.Lines(p.data) {
		if jsontree.IsMergeMarker(string(line)) {
			return fmt.Errorf("line %d: the file has an unresolved merge conflict; keep either side whole, then run `mcplatch pin`", p.line(offset))
		}
		offset += len(line)
	}
	if len(bytes.TrimSpace(p.data)) == 0 {
		return errors.New("the file is empty; " + restoreAdvice)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w; %s", p.line(max(0, int(syntax.Offset)-1)), err, restoreAdvice)
	}
	return fmt.Errorf("%w; %s", err, restoreAdvice)
}

func (p *parser) checkVersion(root *value) error {
	written := p.required(root, "version", number)
	switch version, _ := strconv.ParseFloat(written.text, 64); {
	case version > formatVersion:
		p.fail(written, "the file has version %.20s, but this mcplatch reads up to version %d; upgrade mcplatch", written.text, formatVersion)
	case version != 1 && version != formatVersion:
		p.fail(written, "%.20s is not a version of the lock file; %s", written.text, restoreAdvice)
	}
	return p.err
}

// checkKeys refuses what a reviewer would take to count, but would not.
func (p *parser) checkKeys(v *value, known ...string) {
	if v.shape != object {
		p.fail(v, "expected an object; %s", restoreAdvice)
	}
	for i := range v.items {
		switch item := &v.items[i]; {
		case !slices.Contains(known, item.key):
			p.fail(item, "unknown key %.80q; %s", item.key, restoreAdvice)
		case i > 0 && v.items[i-1].key == item.key:
			p.fail(item, "the key %q is written twice; %s", item.key, restoreAdvice)
		}
	}
}

func (p *parser) optional(v *value, key string, want shape) *value {
	found := v.member(key)
	if found != nil && found.shape == want {
		return found
	}
	if found != nil {
		names := [...]string{literal: "true or false", number: "a number", str: "a string", array: "a list", object: "an object"}
		p.fail(found, "%q must be %s; %s", key, names[want], restoreAdvice)
	}
	return &value{}
}

func (p *parser) required(v *value, key string, want shape) *value {
	if v.member(key) == nil {
		p.fail(v, "%q is missing; %s", key, restoreAdvice)
	}
	return p.optional(v, key, want)
}

func (p *parser) pin(v *value) scan.Pin {
	p.checkKeys(v, "name", "kind", "package", "places", "identity", "lineage", "wiring", "surroundings", "identityOnly", "signedIn", "fromFile", "accepted", "digest", "definitions")
	pin := scan.Pin{
		Kind:         scan.SubjectKind(p.optional(v, "kind", str).text),
		Package:      p.pinnedPackage(v),
		Accepted:     p.acceptances(v),
		Places:       p.texts(v, "places"),
		Wiring:       p.optional(v, "wiring", str).text,
		Surroundings: p.texts(v, "surroundings"),
		Name:         validName(p.required(v, "name", str).text),
		Identity:     p.required(v, "identity", str).text,
		Lineage:      p.optional(v, "lineage", str).text,
		IdentityOnly: p.optional(v, "identityOnly", literal).text == "true",
		SignedIn:     p.optional(v, "signedIn", literal).text == "true",
		FromFile:     p.optional(v, "fromFile", literal).text == "true",
	}
	if pin.Identity == "" {
		p.fail(v, "the identity of %.80q is empty; %s", pin.Name, restoreAdvice)
	}
	var entries []entry
	for _, item := range p.optional(v, "definitions", array).items {
		e := p.entry(&item)
		entries = append(entries, e)
		pin.Definitions = append(pin.Definitions, scan.Definition{Kind: e.kind, Name: e.name, Raw: e.content.compact()})
	}
	if pin.IdentityOnly && len(entries) > 0 {
		p.fail(v, "%.80q is pinned by identity only, yet has definitions; %s", pin.Name, restoreAdvice)
	}
	if digest := p.required(v, "digest", str); digest.text != seal(pin, entries) {
		p.fail(digest, "the digest of %.80q does not match its entry, so the entry was edited or merged by hand; "+
			"restore or remove the entry, then run `mcplatch pin`", pin.Name)
	}
	return pin
}

func (p *parser) pinnedPackage(pin *value) *scan.PinnedPackage {
	if pin.member("package") == nil {
		return nil
	}
	v := p.optional(pin, "package", object)
	p.checkKeys(v, "registry", "name", "version", "digests")
	return &scan.PinnedPackage{
		Registry: p.required(v, "registry", str).text, Name: p.required(v, "name", str).text,
		Version: p.optional(v, "version", str).text, Digests: p.texts(v, "digests"),
	}
}

func (p *parser) texts(v *value, key string) (texts []string) {
	for _, item := range p.optional(v, key, array).items {
		if item.shape != str {
			p.fail(&item, "%q must be a list of strings; %s", key, restoreAdvice)
		}
		texts = append(texts, item.text)
	}
	return texts
}

func (p *parser) entry(v *value) entry {
	p.checkKeys(v, "kind", "name", "definition")
	kind := p.required(v, "kind", str)
	e := entry{kind: scan.DefinitionKind(kind.text), name: validName(p.optional(v, "name", str).text)}
	if !slices.Contains([]scan.DefinitionKind{scan.Tool, scan.Prompt, scan.PromptText, scan.Instructions, scan.Template}, e.kind) {
		p.fail(kind, "%.80q is not a kind of definition; %s", kind.text, restoreAdvice)
	}
	if content := v.member("definition"); content != nil {
		e.content = *content
	} else {
		p.fail(v, `"definition" is missing; %s`, restoreAdvice)
	}
	return e
}
