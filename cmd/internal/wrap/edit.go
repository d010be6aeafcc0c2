package wrap

import (
	"encoding/json"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
)

// An object is the text of one JSON object, edited in place so that all else in
// it keeps its bytes.
type object struct {
	text string
	node *jsontree.Node
}

func newObject(text string) *object {
	node, _ := jsontree.ParseString(text) // the whole file is read again before it is written
	return &object{text, node}
}

func (o *object) splice(start, end int, with string) {
	*o = *newObject(o.text[:start] + with + o.text[end:])
}

// replace keeps the comments of what it replaces.
func (o *object) replace(start, end int, with string) {
	o.splice(start, end, o.commentsIn(start, end)+with)
}

func (o *object) raw(n *jsontree.Node) string { return o.text[n.Start:n.End] }

func (o *object) index(key string) int {
	return slices.IndexFunc(o.node.Pairs(), func(m jsontree.Member) bool { return m.Key == key })
}

// firstOf returns the first of the keys that the object has, or "".
func (o *object) firstOf(keys ...string) string {
	if i := slices.IndexFunc(keys, func(key string) bool { return o.index(key) >= 0 }); i >= 0 {
		return keys[i]
	}
	return ""
}

func (o *object) set(key, value string) {
	n := o.node.Get(key)
	o.replace(n.Start, n.End, value)
}

func (o *object) rename(key, to string) {
	m := o.node.Members[o.index(key)]
	o.splice(m.KeyStart, m.KeyEnd, quote(to))
}

// addAfter adds a member that is laid out like the one before it.
func (o *object) addAfter(before, key, value string) {
	m := o.node.Members[o.index(before)]
	o.splice(m.Value.End, m.Value.End, o.separator(m.KeyStart)+quote(key)+":"+o.gap()+value)
}

func (o *object) remove(key string) {
	i := o.index(key)
	m := o.node.Members[i]
	switch {
	case i > 0 && o.commentsIn(o.node.Members[i-1].Value.End, m.Value.End) == "":
		o.splice(o.node.Members[i-1].Value.End, m.Value.End, "")
	case i+1 < len(o.node.Members):
		o.replace(m.KeyStart, o.node.Members[i+1].KeyStart, "")
	default:
		from := o.node.Members[i-1].Value.End
		o.splice(from, m.Value.End, " "+o.commentsIn(from, m.Value.End))
	}
}

// prepend puts items before the others of an array.
func (o *object) prepend(array *jsontree.Node, items []string) {
	if len(array.Items) == 0 {
		o.splice(array.Start+1, array.Start+1, strings.Join(items, ","+o.gap()))
		return
	}
	first := array.Items[0].Start
	separator := o.separator(first)
	o.splice(first, first, strings.Join(items, separator)+separator)
}

func (o *object) array(items []string) string { return "[" + strings.Join(items, ","+o.gap()) + "]" }

// gap is the space after a colon: none in a minified file.
func (o *object) gap() string {
	if o.text[o.node.Members[0].Value.Start-1] == ':' {
		return ""
	}
	return " "
}

// separator returns the comma and space to put after the item at the offset, in
// the layout of that item.
func (o *object) separator(offset int) string {
	if lead := o.lineLead(offset); lead != "" {
		return "," + lead
	}
	return "," + o.gap()
}

// lineLead returns the line break and indentation before the offset, if it starts a line.
func (o *object) lineLead(offset int) string {
	before := strings.TrimRight(o.text[:offset], " \t")
	for _, lineBreak := range []string{"\r\n", "\n", "\r"} {
		if strings.HasSuffix(before, lineBreak) {
			return lineBreak + o.text[len(before):offset]
		}
	}
	return ""
}

// commentsIn returns the comments between two offsets, each ready to stand before a value.
func (o *object) commentsIn(start, end int) (comments string) {
	for offset, comment := range jsontree.Comments(o.text[start:end]) {
		if strings.HasPrefix(comment, "/*") {
			comments += comment + " "
			continue
		}
		lineBreak := "\n"
		if strings.HasPrefix(o.text[start+offset+len(comment):], "\r\n") {
			lineBreak = "\r\n"
		}
		comments += comment + lineBreak + strings.TrimLeft(o.lineLead(o.node.Members[0].KeyStart), "\r\n")
	}
	return comments
}

func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}
