package extract

import (
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// substituted reads a document as OpenCode does, which fills in {env:NAME} and
// {file:PATH} before it parses. Within a value that is ordinary. Anywhere else
// the file's shape depends on what is filled in, so that is a gap, and keys are
// read as they would be with nothing filled in.
func (v view) substituted(root *jsontree.Node) {
	var offsets []int
	plain := withoutPlaceholders(v.text, func(start, end int) {
		// It swallows the end of a string or comment, or stands inside another one.
		opened := strings.TrimRight(v.text[max(0, start-len("{file")):start], nameLetters)
		if strings.ContainsAny(v.text[start+1:end], "\"\n{") || strings.Contains(v.text[start:end], "*/") || strings.HasSuffix(opened, "{") && len(opened) < start {
			offsets = append(offsets, start)
		}
	})
	if len(plain) == len(v.text) {
		return
	}
	if offsets = v.shapingPlaceholders(root, false, offsets); len(offsets) > 0 {
		first := slices.Min(offsets)
		v.gaps = append(v.gaps, scan.Gap{What: v.file.Path, At: v.locate(first, first+1), Expected: v.fixture || v.template,
			Why: "has {env:…} or {file:…} where it can change keys or permissions, since " + v.reader + " fills it in before parsing; keep it inside a value"})
	}
}

// shapingPlaceholders takes placeholders out of keys. It adds their offsets, and
// those of any that decide a permission.
func (v view) shapingPlaceholders(node *jsontree.Node, permission bool, offsets []int) []int {
	if node == nil {
		return offsets
	}
	if permission && containsAny(node.Text, "{env:", "{file:") {
		return append(offsets, node.Start)
	}
	for _, item := range node.Items {
		offsets = v.shapingPlaceholders(item, permission, offsets)
	}
	for i, member := range node.Members {
		node.Members[i].Key = withoutPlaceholders(member.Key, func(int, int) {
			if !permission || !strings.Contains(member.Key, "/") { // a path in a permission may start from a variable
				offsets = append(offsets, member.KeyStart)
			}
		})
		offsets = v.shapingPlaceholders(member.Value, permission || member.Key == "permission", offsets)
	}
	return offsets
}

func startsPlaceholder(text string) bool {
	return strings.HasPrefix(text, "{env:") || strings.HasPrefix(text, "{file:")
}

// withoutPlaceholders shows each placeholder to visit, and returns the rest.
func withoutPlaceholders(text string, visit func(start, end int)) string {
	var plain strings.Builder
	kept := 0
	for at := 0; at < len(text); at++ {
		if text[at] != '{' || !startsPlaceholder(text[at:]) {
			continue
		}
		length := strings.IndexByte(text[at:], '}') + 1
		if length == 0 {
			break
		}
		visit(at, at+length)
		plain.WriteString(text[kept:at])
		kept, at = at+length, at+length-1
	}
	return plain.String() + text[kept:]
}
