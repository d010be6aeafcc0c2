// Package dump reads the definitions in a saved answer of an MCP server.
package dump

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"mcplatch/internal/decode"
	"mcplatch/internal/jsontree"
	"mcplatch/internal/rawjson"
	"mcplatch/internal/safefile"
	"mcplatch/internal/source"
	"mcplatch/scan"
)

const maxSize = 32 << 20

// Label is what reports call the file of a given name.
func Label(name string) string {
	if name == "-" {
		return "stdin"
	}
	return filepath.ToSlash(name)
}

// Load reads the named file, or stdin for "-".
func Load(name string, stdin io.Reader) ([]scan.Definition, error) {
	var data []byte
	var err error
	if name == "-" {
		data, err = io.ReadAll(io.LimitReader(stdin, maxSize+1))
	} else {
		data, err = safefile.Read(name, maxSize)
	}
	if err != nil {
		return nil, err
	}
	return Read(Label(name), data)
}

// Read takes a bare list of tools, one tool, the result of a listing, JSON-RPC
// answers holding such results, or an event stream of them. With an error it
// returns what could be recovered.
func Read(name string, data []byte) ([]scan.Definition, error) {
	if len(data) > maxSize {
		return nil, fmt.Errorf("it is over the limit of %d MiB; save one server's tools to a file", maxSize>>20)
	}
	data, err := decode.Text(data)
	if err != nil {
		return nil, err
	}
	r := reader{data: data, source: source.File{Path: name, Text: string(data)}}
	root, err := jsontree.ParseSome(r.source.Text, schemaSkipper(data))
	if err == nil || !r.readLines() {
		r.recovered = err != nil
		r.readAnswer(root)
		r.fault = cmp.Or(err, r.fault)
	}
	if r.fault == nil && !r.recognised {
		r.fault = errors.New("it holds no tool list; save the result of tools/list, or its JSON-RPC answer")
	}
	return r.definitions, r.fault
}

// schemaSkipper passes over what no definition is found in, which is most of a file.
func schemaSkipper(data []byte) jsontree.Skipper {
	// A larger file might hold more values than the limit, so they have to be counted.
	skipping := len(data) < 2*jsontree.MaxValues
	return func(key string, start, depth int) (end int, skip bool) {
		switch key {
		case "description", "inputSchema", "outputSchema", "annotations":
			if skipping {
				// After one fault, or at the limit of nesting, the rest is read with care.
				end, skipping = rawjson.ValueEnd(data, start, jsontree.MaxDepth-depth-1)
			}
			return end, skipping
		}
		return 0, false
	}
}

type reader struct {
	data        []byte
	source      source.File
	offset      int  // of the text that the current tree was parsed from
	recovered   bool // that text had faults, so its scalars may not be JSON
	definitions []scan.Definition
	recognised  bool
	fault       error
}

// readLines reads a stdio transcript or an event stream, if that is what the file is.
func (r *reader) readLines() bool {
	roots := map[int]*jsontree.Node{}
	var starts []int
	end := 0
	for line := range bytes.Lines(r.data) {
		end += len(line)
		line = bytes.TrimPrefix(line, []byte("data:"))
		if field, _, _ := bytes.Cut(bytes.TrimSpace(line), []byte(":")); slices.Contains([]string{"", "event", "id", "retry"}, string(field)) {
			continue
		}
		root, err := jsontree.Parse(line)
		if err != nil || !root.Is(jsontree.Object) {
			return false
		}
		roots[end-len(line)], starts = root, append(starts, end-len(line))
	}
	for _, r.offset = range starts {
		r.readAnswer(roots[r.offset])
	}
	return len(starts) > 0
}

func (r *reader) readAnswer(node *jsontree.Node) {
	if node.Is(jsontree.Array) {
		r.recognised = r.recognised || len(node.Items) == 0
		for _, item := range node.Items {
			if item.Get("jsonrpc") != nil || item.Get("name") == nil && item.Get("tools") != nil {
				r.readAnswer(item)
			} else {
				r.add(scan.Tool, item)
			}
		}
		return
	}
	before := len(r.definitions)
	// Every member is visited, so that a repeated key hides nothing.
	for _, member := range node.Pairs() {
		r.readMember(member)
	}
	isTool := node.Get("name").Is(jsontree.String) && (node.Get("description") != nil || node.Get("inputSchema") != nil)
	if isTool && len(r.definitions) == before && node.Get("tools") == nil {
		r.add(scan.Tool, node)
	}
}

var listedKinds = map[string]scan.DefinitionKind{
	"tools": scan.Tool, "prompts": scan.Prompt, "resources": scan.Resource, "resourceTemplates": scan.Template,
}

func (r *reader) readMember(member jsontree.Member) {
	switch kind, listed := listedKinds[member.Key]; {
	case listed && member.Value.Is(jsontree.Array):
		r.recognised = true
		for _, item := range member.Value.Items {
			r.add(kind, item)
		}
	case member.Key == "result":
		r.readAnswer(member.Value)
	case member.Key == "instructions" && member.Value.Is(jsontree.String):
		r.add(scan.Instructions, member.Value)
	case member.Key == "error" && member.Value.Get("message") != nil:
		r.fault = fmt.Errorf("it holds an error answer, %q; list the tools again", member.Value.Get("message").Str())
	}
}

func (r *reader) add(kind scan.DefinitionKind, node *jsontree.Node) {
	name := node.Get("name")
	at := r.locate(cmp.Or(node.Get("description"), name, node))
	if kind != scan.Instructions && !name.Is(jsontree.String) {
		r.fault = cmp.Or(r.fault, fmt.Errorf("line %d: a %s has no name", at.Line, kind))
	}
	if kind == scan.Instructions || node.Is(jsontree.Object) {
		r.recognised = true
		raw := r.plainJSON(make([]byte, 0, node.End-node.Start), node)
		r.definitions = append(r.definitions, scan.Definition{Kind: kind, Name: name.Str(), Raw: raw, At: at})
	}
}

// plainJSON writes a value without comments and trailing commas, and with its
// strings as they were written.
func (r *reader) plainJSON(out []byte, node *jsontree.Node) []byte {
	switch {
	case node == nil:
		return append(out, "null"...)
	case node.Is(jsontree.Array):
		out = append(out, '[')
		for _, item := range node.Items {
			out = append(r.plainJSON(out, item), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case node.Is(jsontree.Object):
		out = append(out, '{')
		for _, member := range node.Members {
			out = append(r.scalar(out, member.KeyStart, member.KeyEnd, member.Key), ':')
			out = append(r.plainJSON(out, member.Value), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	}
	return r.scalar(out, node.Start, node.End, node.Text)
}

func (r *reader) locate(node *jsontree.Node) scan.Location {
	return r.source.Locate(r.offset+node.Start, r.offset+node.End)
}

// scalar copies a token, or quotes its text if the token is not valid JSON.
func (r *reader) scalar(out []byte, start, end int, text string) []byte {
	token := r.data[r.offset+start : r.offset+end]
	if r.recovered && !rawjson.Valid(token) {
		token = rawjson.Quote(text)
	}
	return append(out, token...)
}
