package gate

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"mcplatch/scan"
)

func parseGitLab(text []byte) *gitlabFile {
	file := &gitlabFile{runs: runsMcplatch(text), unread: len(text) > maxIncluded, jobs: map[string]*yaml.Node{}}
	// A file that takes inputs has two documents.
	for decoder, documents := yaml.NewDecoder(bytes.NewReader(text)), 0; !file.unread && documents < 2; documents++ {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil || len(document.Content) == 0 {
			file.unread = err != nil && !errors.Is(err, io.EOF)
			break
		}
		top := document.Content[0]
		for i := 0; top.Kind == yaml.MappingNode && i+1 < len(top.Content); i += 2 {
			key, value := top.Content[i].Value, top.Content[i+1]
			include := member(member(value, "trigger"), "include") // a child pipeline
			if key == "include" {
				include = value
			} else if !slices.Contains(gitlabKeywords, key) {
				file.jobs[key] = value
			}
			for _, entry := range oneOrMany(include) {
				file.includes = append(file.includes, gitlabInclude{entry: entry})
			}
		}
	}
	return file
}

// gitlabKeywords are the top-level keys that are no jobs.
var gitlabKeywords = []string{"spec", "stages", "variables", "workflow", "default", "image", "services", "cache", "before_script", "after_script"}

func unaliased(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func member(mapping *yaml.Node, key string) *yaml.Node {
	mapping = unaliased(mapping)
	for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return unaliased(mapping.Content[i+1])
		}
	}
	return nil
}

func oneOrMany(node *yaml.Node) []*yaml.Node {
	switch node = unaliased(node); {
	case node == nil:
		return nil
	case node.Kind == yaml.SequenceNode:
		return node.Content
	}
	return []*yaml.Node{node}
}

// localPath is empty for an include from elsewhere.
func localPath(entry *yaml.Node) string {
	if local := member(entry, "local"); local != nil {
		entry = local
	}
	if entry = unaliased(entry); entry.Kind != yaml.ScalarNode || strings.Contains(entry.Value, "://") {
		return ""
	}
	return strings.TrimLeft(strings.TrimPrefix(entry.Value, "./"), "/")
}

// includeWildcard also takes a variable or an input, which may hold anything.
var includeWildcard = regexp.MustCompile(`\*\*?|\$\[\[.*?\]\]|\$\{\w+\}|\$\w+`)

func matching(listing []scan.File, pattern string) (paths []string) {
	const longestPattern = 1024
	wildcards := includeWildcard.FindAllString(pattern, -1)
	if len(wildcards) == 0 || len(pattern) > longestPattern {
		if scan.Lookup(listing, pattern).Exists() {
			return []string{pattern}
		}
		return nil
	}
	expression := "^"
	for i, literal := range includeWildcard.Split(pattern, -1) {
		if expression += regexp.QuoteMeta(literal); i < len(wildcards) && wildcards[i] == "*" {
			expression += "[^/]*"
		} else if i < len(wildcards) {
			expression += ".*"
		}
	}
	compiled, err := regexp.Compile(expression + "$")
	for _, file := range listing {
		if err == nil && compiled.MatchString(file.Path) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// canonical writes a value without its comments and layout. An alias stays a name.
func canonical(node *yaml.Node) string {
	var out strings.Builder
	var write func(*yaml.Node)
	write = func(node *yaml.Node) {
		out.WriteString(strconv.Quote(node.Value) + "(")
		for _, child := range node.Content {
			write(child)
		}
		out.WriteString(")")
	}
	write(node)
	return out.String()
}
