package syntax

import (
	"bytes"
	"strings"

	"mcplatch/internal/jsontree"
)

// Recovery parses a piece again at each level of indentation, up to this many
// times the file in all, and charges each attempt for the parser's set-up.
const (
	maxRereads  = 12
	attemptCost = 192
)

// recover reads broken YAML one block at a time, so that a fault costs only
// the line that it is on. It blanks out the dashes of list items in text.
func (r *yamlReader) recover(text []byte, start, end, depth int) *jsontree.Node {
	node := &jsontree.Node{Kind: jsontree.Object, Start: start, End: end}
	for _, block := range blocks(text, start, end) {
		if r.rereads -= block.end - block.start + attemptCost; r.rereads < -MaxSize/4 || depth > jsontree.MaxDepth || r.refusal != nil {
			break
		}
		parsed, err := r.parse(string(text[block.start:block.end]), block.start)
		switch {
		case err == nil:
			for _, document := range parsed {
				node.Items, node.Members = append(node.Items, document.Items...), append(node.Members, document.Members...)
			}
		case isItem(text[block.content:block.end]):
			text[block.content] = ' '
			node.Items = append(node.Items, r.recover(text, block.start, block.end, depth+1))
		default:
			r.recoverMember(node, text, block, depth)
		}
	}
	if len(node.Members) == 0 && len(node.Items) > 0 {
		node.Kind = jsontree.Array
	} else {
		node.Items = nil
	}
	return node
}

func (r *yamlReader) recoverMember(node *jsontree.Node, text []byte, b block, depth int) {
	line, _, _ := bytes.Cut(text[b.content:b.end], []byte("\n"))
	key, rest, found := strings.Cut(string(line), ":")
	lineEnd := b.content + len(line)
	if !found {
		node.Members = append(node.Members, r.recover(text, lineEnd, b.end, depth+1).Members...)
		return
	}
	value := &jsontree.Node{Kind: jsontree.String, Text: strings.Trim(rest, " \t\r\"'"), Start: lineEnd - len(strings.TrimLeft(rest, " \t")), End: lineEnd}
	if value.Text == "" || value.Text[0] == '#' || value.Text[0] == '&' {
		value = r.recover(text, lineEnd, b.end, depth+1)
	}
	node.Members = append(node.Members, jsontree.Member{Key: strings.Trim(key, " \"'"), KeyStart: b.content, KeyEnd: b.content + len(key), Value: value})
}

// A block is a line with the more deeply indented lines below it.
type block struct{ start, content, end int }

func isItem(line []byte) bool {
	return len(line) > 1 && line[0] == '-' && (line[1] == ' ' || line[1] == '\n' || line[1] == '\r')
}

func blocks(text []byte, start, end int) (found []block) {
	for line := range bytes.Lines(text[start:end]) {
		content := bytes.TrimLeft(line, " \t")
		indent := len(line) - len(content)
		for i := range indent {
			line[i] = ' '
		}
		if jsontree.IsMergeMarker(string(line[:min(len(line), 7)])) || bytes.HasPrefix(content, []byte("{{")) {
			content[0] = '#'
		}
		if len(bytes.TrimSpace(content)) > 0 && content[0] != '#' && opensBlock(text, found, indent, content) {
			found = append(found, block{start: start, content: start + indent})
		}
		if start += len(line); len(found) > 0 {
			found[len(found)-1].end = start
		}
	}
	return found
}

// opensBlock knows that a list may stand at the indentation of its key.
func opensBlock(text []byte, before []block, indent int, content []byte) bool {
	if len(before) == 0 {
		return true
	}
	last := before[len(before)-1]
	lastIndent := last.content - last.start
	return indent < lastIndent || indent == lastIndent && (!isItem(content) || isItem(text[last.content:]))
}
