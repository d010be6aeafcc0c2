package wrap

import (
	"cmp"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
)

// A splice replaces some bytes of a text.
type splice struct {
	start, end int
	text       string
}

// writeBack edits a TOML or YAML entry until it has the wanted members, and
// touches no other byte. The caller checks the result by reading it again.
func (d document) writeBack(entry, wanted *jsontree.Node) string {
	var splices []splice
	gone := slices.DeleteFunc(slices.Clone(entry.Members), func(m jsontree.Member) bool { return wanted.Get(m.Key) != nil })
	previous := entry.Members[0]
	for _, want := range wanted.Members {
		old := slices.IndexFunc(entry.Members, func(m jsontree.Member) bool { return m.Key == want.Key })
		renamed := slices.IndexFunc(gone, func(m jsontree.Member) bool { return isTargetKey(m.Key) && isTargetKey(want.Key) })
		switch {
		case old >= 0:
			previous = entry.Members[old]
			splices = append(splices, d.setValue(previous, want.Value)...)
		case renamed >= 0:
			previous = gone[renamed]
			gone = slices.Delete(gone, renamed, renamed+1)
			splices = append(append(splices, splice{previous.KeyStart, previous.KeyEnd, want.Key}), d.setValue(previous, want.Value)...)
		default:
			splices = append(splices, d.insertAfter(previous, want))
		}
	}
	for _, member := range gone {
		splices = append(splices, d.remove(member))
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var text strings.Builder
	done := 0
	for _, s := range splices {
		text.WriteString(d.text[done:max(done, s.start)] + s.text)
		done = max(done, s.end)
	}
	return text.String() + d.text[done:]
}

func isTargetKey(key string) bool {
	return slices.Contains(commandKeys, key) || slices.Contains(urlKeys, key)
}

// setValue keeps the items of a list that stay, with their comments.
func (d document) setValue(member jsontree.Member, value *jsontree.Node) []splice {
	if same(member.Value, value) {
		return nil
	}
	old, added := member.Value.Items, len(value.Items)-len(member.Value.Items)
	switch {
	case len(old) == 0 || len(value.Items) == 0:
	case added > 0 && slices.EqualFunc(old, value.Items[added:], same):
		separator, text := ", ", ""
		if lead := d.lineBefore(old[0].Start); strings.Trim(lead, " \t") == "" {
			separator = "," + d.lineBreak() + lead
		} else if strings.Trim(lead, " ") == "-" {
			separator = d.lineBreak() + lead
		}
		for _, item := range value.Items[:added] {
			text += d.format.flow(item) + separator
		}
		return []splice{{old[0].Start, old[0].Start, text}}
	case added < 0 && slices.EqualFunc(old[-added:], value.Items, same):
		return []splice{{old[0].Start, old[-added].Start, ""}}
	}
	return []splice{{member.KeyEnd, d.memberEnd(member), d.format.assign() + d.format.flow(value)}}
}

func (d document) insertAfter(previous, member jsontree.Member) splice {
	end := d.memberEnd(previous)
	text := member.Key + d.format.assign() + d.format.flow(member.Value)
	if d.inline(previous) {
		return splice{end, end, ", " + text}
	}
	// In TOML the lead may hold the start of a dotted key, and in YAML a list's dash.
	lead := d.lineBefore(previous.KeyStart)
	if d.format == yamlFormat {
		lead = strings.Repeat(" ", len(lead))
	}
	end = d.lineEnd(end)
	return splice{end, end, d.lineBreak() + lead + text}
}

func (d document) remove(member jsontree.Member) splice {
	end := d.memberEnd(member)
	if !d.inline(member) {
		before := d.text[:member.KeyStart-len(d.lineBefore(member.KeyStart))]
		return splice{d.lineEnd(len(strings.TrimRight(before, " \t\r\n"))), d.lineEnd(end), ""}
	}
	if before := strings.TrimRight(d.text[:member.KeyStart], " \t\r\n"); strings.HasSuffix(before, ",") {
		return splice{len(before) - 1, end, ""}
	}
	return splice{member.KeyStart, len(d.text) - len(strings.TrimLeft(d.text[end:], ", ")), ""}
}

// inline reports whether a member stands between braces.
func (d document) inline(member jsontree.Member) bool {
	after := strings.TrimLeft(d.text[d.memberEnd(member):], " \t\r\n")
	return strings.HasPrefix(after, ",") || strings.HasPrefix(after, "}")
}

func (d document) lineBefore(offset int) string {
	return d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
}

func (d document) lineEnd(offset int) int {
	if n := strings.IndexAny(d.text[offset:], "\r\n"); n >= 0 {
		return offset + n
	}
	return len(d.text)
}

func (d document) lineBreak() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// memberEnd returns where a member's value ends, which the parsers do not say.
func (d document) memberEnd(member jsontree.Member) int {
	value := member.Value
	rest := strings.TrimLeft(d.text[member.KeyEnd:], " \t=:")
	start := len(d.text) - len(rest)
	bracketed := strings.HasPrefix(rest, "[") || strings.HasPrefix(rest, "{")
	switch {
	case strings.HasPrefix(rest, "*"): // an alias, whose value is written elsewhere
		return start + strings.IndexAny(rest+"\n", " ,}\r\n")
	case !bracketed && len(value.Members) > 0:
		return max(member.KeyEnd, d.memberEnd(value.Members[len(value.Members)-1]))
	case !bracketed && len(value.Items) > 0:
		last := value.Items[len(value.Items)-1]
		return max(member.KeyEnd, d.memberEnd(jsontree.Member{KeyEnd: last.Start, Value: last}))
	case bracketed || strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'"):
		return start + closedLength(rest)
	}
	return min(start+len(value.Text), d.lineEnd(start))
}

// closedLength returns the length of the quotation or brackets that text starts with.
func closedLength(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case c == '#' && strings.ContainsAny(text[i-1:i], " \t\n,["):
			i += strings.IndexByte(text[i:]+"\n", '\n')
		case c == '"' || c == '\'':
			for i++; i < len(text) && text[i] != c; i++ {
				if c == '"' && text[i] == '\\' {
					i++
				}
			}
		}
		if depth <= 0 {
			return min(i+1, len(text))
		}
	}
	return len(text)
}

func (f format) assign() string {
	if f == tomlFormat {
		return " = "
	}
	return ": "
}

// flow writes a value on one line. All three formats read JSON's strings.
func (f format) flow(n *jsontree.Node) string {
	var parts []string
	switch n.Kind {
	case jsontree.Array:
		for _, item := range n.Items {
			parts = append(parts, f.flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case jsontree.Object:
		for _, member := range n.Members {
			parts = append(parts, quote(member.Key)+f.assign()+f.flow(member.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case jsontree.Null:
		return "null"
	case jsontree.Bool:
		return n.Text
	}
	// A number such as 1_000 is no JSON. As a string it still compares, and only
	// an argument, which is a string anyway, is ever written back.
	return quote(n.Text)
}
