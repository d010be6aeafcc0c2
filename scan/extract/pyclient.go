package extract

import (
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
)

// importsClient reports whether Python code may have the Client of FastMCP or of the official SDK.
func importsClient(text string) bool {
	if containsAny(text, "fastmcp", "import mcp", "mcp.Client", "mcp.client.Client") {
		return true
	}
	for rest := range strings.SplitSeq(text, "from") {
		rest, imports := strings.CutPrefix(strings.TrimLeft(rest, " \t\\\r\n"), "mcp")
		if !imports || leadingName(rest) != "" {
			continue
		}
		names, _, _ := strings.Cut(unwrapped(rest), "\n")
		if strings.Contains(names, "(") {
			names, _, _ = strings.Cut(rest, ")")
		}
		words := strings.FieldsFunc(names, func(r rune) bool { return strings.ContainsRune(" \t\r\n,;(", r) })
		if slices.ContainsFunc(words, func(word string) bool { return oneOf(word, "Client", "client", "*") }) {
			return true
		}
	}
	return false
}

// isForeignClient reports whether a call of Client is another library's, such as httpx.Client(...).
func (v view) isForeignClient(arguments *jsontree.Node) bool {
	before, qualified := strings.CutSuffix(v.text[:arguments.Start], ".Client")
	module := before[len(strings.TrimRight(before, nameLetters)):]
	return qualified && module != "client" && !strings.Contains(fold(module), "mcp") &&
		v.spend(len(v.text)/64) && !containsAny(v.text, "mcp as "+module, "client as "+module)
}
