package pin

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"mcplatch/scan"
)

// Accepts reports whether each wanted rule and text is among the accepted ones, and
// gives the reason. Texts are the same if [Diff] would find no drift between them.
func Accepts(accepted, wanted []scan.Acceptance) (reason string, ok bool) {
	for _, w := range wanted {
		i := slices.IndexFunc(accepted, func(a scan.Acceptance) bool { return sameText(a, w) })
		if i < 0 {
			return "", false
		}
		reason = accepted[i].Reason
	}
	return reason, len(wanted) > 0
}

// Added returns the acceptances of after that before lacks, or has for another reason.
func Added(before, after []scan.Acceptance) []scan.Acceptance {
	known := map[string]bool{}
	key := func(a scan.Acceptance) string {
		return fmt.Sprintf("%q %q %q %q %x", a.Rule, a.Definition.Kind, validName(a.Definition.Name), a.Reason, fingerprintOf(&a.Definition))
	}
	for _, a := range before {
		known[key(a)] = true
	}
	return slices.DeleteFunc(slices.Clone(after), func(a scan.Acceptance) bool { return known[key(a)] })
}

func sameText(a, b scan.Acceptance) bool {
	return a.Rule == b.Rule && compareNames(&a.Definition, &b.Definition) == 0 && fingerprintOf(&a.Definition) == fingerprintOf(&b.Definition)
}

// appendAccepted adds the acceptances, sorted, unless there are none.
func appendAccepted(members []value, accepted []scan.Acceptance) []value {
	if len(accepted) == 0 {
		return members
	}
	list := value{shape: array, spread: true, key: "accepted"}
	for _, a := range accepted {
		d := a.Definition
		text := entry{d.Kind, validName(d.Name), readDefinition(d.Raw)}.value().items
		if d.Raw == nil {
			text = text[:len(text)-1]
		}
		why := []value{stringValue("rule", a.Rule), stringValue("reason", validName(a.Reason))}
		list.items = append(list.items, value{shape: object, spread: true, items: append(why, text...)})
	}
	slices.SortFunc(list.items, func(a, b value) int { return bytes.Compare(a.compact(), b.compact()) })
	list.items = slices.CompactFunc(list.items, func(a, b value) bool { return bytes.Equal(a.compact(), b.compact()) })
	return append(members, list)
}

// sealOf is an acceptance's part of its pin's seal.
func sealOf(a scan.Acceptance) string {
	d := a.Definition
	head := fmt.Appendf(nil, "accepted %+q %+q %+q %+q ", a.Rule, validName(a.Reason), d.Kind, validName(d.Name))
	if d.Raw == nil {
		return string(head)
	}
	content := readDefinition(d.Raw)
	content.spellNumbersAlike()
	return string(content.appendCanonical(head))
}

func (p *parser) acceptances(pin *value) (accepted []scan.Acceptance) {
	for _, v := range p.optional(pin, "accepted", array).items {
		p.checkKeys(&v, "rule", "reason", "kind", "name", "definition")
		a := scan.Acceptance{Rule: p.required(&v, "rule", str).text, Reason: p.required(&v, "reason", str).text}
		a.Definition.Kind = scan.DefinitionKind(p.required(&v, "kind", str).text)
		a.Definition.Name = validName(p.optional(&v, "name", str).text)
		if content := v.member("definition"); content != nil {
			a.Definition.Raw = content.compact()
		}
		if strings.TrimSpace(a.Reason) == "" {
			p.fail(&v, "an accepted finding has no reason; %s", restoreAdvice)
		}
		accepted = append(accepted, a)
	}
	return accepted
}
