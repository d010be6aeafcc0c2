package pin

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"mcplatch/scan"
)

// readNeutral reads a definition for comparison. It masks or drops whatever may
// differ between two answers of an unchanged server.
func readNeutral(kind scan.DefinitionKind, raw []byte) value {
	v := readDefinition(raw)
	if kind == scan.PromptText {
		v.items = slices.DeleteFunc(v.items, func(item value) bool { return isEnvelope(item.key) })
	}
	m := masker{ids: maxMaskedIDs, times: maxMaskedTimes, zones: maxMaskedZones, path: make([]string, 0, 8)}
	m.neutralise(&v)
	return v
}

// isEnvelope reports whether a key of a result is for the client, not the model.
func isEnvelope(key string) bool {
	return key == "_meta" || key == "resultType" || key == "ttlMs" || key == "cacheScope"
}

func (m *masker) neutralise(v *value) {
	switch v.shape {
	case number:
		v.neutral = cmp.Or(m.maskNumber(v.text), plainNumber(v.text))
	case str:
		plain := m.maskCalendar(withoutTokens(v.text))
		v.neutral = cmp.Or(m.mask(plain), plain)
	case array:
		if isSet(v) {
			slices.SortFunc(v.items, func(a, b value) int { return strings.Compare(a.text, b.text) })
		}
		for i := range v.items {
			m.neutralise(&v.items[i])
		}
	case object:
		for i := range v.items {
			m.path = append(m.path, v.items[i].key)
			m.neutralise(&v.items[i])
			m.path = m.path[:len(m.path)-1]
		}
	}
}

// isSet reports whether an array is one of JSON Schema's sets of names, which
// servers often fill from a hash table.
func isSet(v *value) bool {
	return (v.key == "required" || v.key == "type" || v.key == "enum") &&
		!slices.ContainsFunc(v.items, func(item value) bool {
			return item.shape != str || strings.Contains(item.text, " ")
		})
}

// plainNumber gives equal numbers the same spelling, without rounding.
func plainNumber(text string) string {
	mantissa, power, scaled := strings.Cut(strings.ToLower(text), "e")
	var exponent int64
	if scaled {
		var err error
		if exponent, err = strconv.ParseInt(power, 10, 32); err != nil {
			return text
		}
	}
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	exponent += int64(len(digits) - len(significant) - len(fraction))
	return mantissa[:len(mantissa)-len(unsigned)] + significant + "e" + strconv.FormatInt(exponent, 10)
}

func (v *value) compared() string { return cmp.Or(v.neutral, v.text) }

func (v *value) equal(other *value) bool {
	if v.shape != other.shape || v.key != other.key || v.compared() != other.compared() || len(v.items) != len(other.items) {
		return false
	}
	for i := range v.items {
		if !v.items[i].equal(&other.items[i]) {
			return false
		}
	}
	return true
}

// A fingerprint is equal for two definitions that [Diff] treats as equal.
type fingerprint [sha256.Size]byte

func fingerprintOf(d *scan.Definition) fingerprint {
	v := readNeutral(d.Kind, d.Raw)
	return sha256.Sum256(v.appendCanonical(make([]byte, 0, len(d.Raw)+64)))
}

// appendCanonical writes a form that no two unequal values share. The digests
// in lock files rest on it, so it never changes.
func (v *value) appendCanonical(out []byte) []byte {
	out = appendCounted(appendCounted(append(out, byte(v.shape)), v.key), v.compared())
	out = binary.AppendUvarint(out, uint64(len(v.items)))
	for i := range v.items {
		out = v.items[i].appendCanonical(out)
	}
	return out
}

func appendCounted(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}
