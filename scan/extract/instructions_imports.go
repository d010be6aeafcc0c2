package extract

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mcplatch/internal/decode"
	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// A pathSetting is a client's file with the keys by which it adds instructions.
type pathSetting struct {
	client client
	// names are keys for a file name that counts in any directory, and paths for a path, glob or URL.
	names, paths string
}

var pathSettings = []pathSetting{
	{client{name: "Gemini CLI", paths: ".gemini/settings.json"}, "context.fileName contextFileName", ""},
	{client{name: "Gemini CLI", paths: "gemini-extension.json"}, "", "contextFileName"},
	{client{name: "Qwen Code", paths: ".qwen/settings.json"}, "context.fileName contextFileName", ""},
	{client{name: "Codex", paths: ".codex/config.toml"}, "project_doc_fallback_filenames", "model_instructions_file experimental_instructions_file"},
	{client{name: "OpenCode", paths: "opencode.json"}, "", "instructions"},
	{client{name: "OpenCode", paths: "opencode.jsonc"}, "", "instructions"},
	{client{name: "Aider", paths: ".aider.conf.yml"}, "", "read"},
	{client{name: claudePlugin, paths: ".claude-plugin/plugin.json"}, "", "commands agents outputStyles"},
	{client{name: copilot, paths: ".vscode/settings.json"}, "", `chat.instructionsFilesLocations chat.promptFilesLocations chat.agentFilesLocations
		chat.modeFilesLocations github.copilot.chat.codeGeneration.instructions github.copilot.chat.reviewSelection.instructions`},
}

// pathSettingOf returns the row for a path, or nil.
func pathSettingOf(name string) *pathSetting {
	for i := range pathSettings {
		own := pathSettings[i].client.paths
		if from := len(name) - len(own); from >= 0 && (from == 0 || name[from-1] == '/') && strings.EqualFold(name[from:], own) {
			return &pathSettings[i]
		}
	}
	return nil
}

func namesInstructions(name string) bool { return pathSettingOf(name) != nil }

// namedBy returns the main files that a settings file adds. [Read] reports a broken one.
func (s *survey) namedBy(settings scan.File) (starts []start, gaps []scan.Gap) {
	const mostPaths = 256
	row := pathSettingOf(settings.Path)
	root := strings.TrimSuffix(settings.Path[:len(settings.Path)-len(row.client.paths)], "/")
	data, _ := s.content(settings)
	text, _ := decode.Text(data)
	documents, _ := parse(string(text[:min(len(text), maxParse)]), formatOf(row.client.paths))
	written := writtenAt(documents, row.paths)
	for _, name := range writtenAt(documents, row.names) {
		written = append(written, "**/"+name)
	}
	if len(written) > mostPaths {
		written = written[:mostPaths]
		gaps = append(gaps, gap(settings.Path, fmt.Sprintf("names more than %d paths of instructions; use a glob", mostPaths)))
	}
	for _, name := range written {
		if remote := strings.Contains(name, "://"); remote || isAbsolute(name) {
			unread := gap(settings.Path, fmt.Sprintf("takes instructions from %q, outside the repository; commit the text itself", name))
			unread.Expected, unread.Subject = !remote, digest([]byte(name))
			gaps = append(gaps, unread)
			continue
		}
		for _, file := range slices.Concat(s.matching(root, name), s.resolve(dirOf(settings.Path)+"/"+name).files) {
			fixture := isFixture(strings.Split(fold(root), "/"), true)
			starts = append(starts, start{file: file, as: file.Path, via: settings.Path, client: &row.client, fixture: fixture})
		}
	}
	return starts, gaps
}

// writtenAt returns the paths under some keys: a string, a list, {"file": path} or {path: true}.
func writtenAt(documents []*jsontree.Node, keys string) (written []string) {
	for _, document := range documents {
		for key := range strings.FieldsSeq(keys) {
			for _, value := range lookUp(document, key) {
				for _, item := range append([]*jsontree.Node{value}, value.List()...) {
					written = append(written, item.Str(), item.Get("file").Str())
				}
				for _, member := range value.Pairs() {
					if isOn(member.Value) {
						written = append(written, member.Key)
					}
				}
			}
		}
	}
	return slices.DeleteFunc(written, func(name string) bool { return name == "" })
}

// matching returns the files that a path or glob names, or the Markdown in the directory that it names.
func (s *survey) matching(root, written string) (files []scan.File) {
	// Braces can make a glob take very long, so they match anything.
	if before, rest, found := strings.Cut(written, "{"); found {
		written = before + "*" + rest[strings.LastIndexByte(rest, '}')+1:]
	}
	glob := fold(path.Join(root, strings.ReplaceAll(written, `\`, "/")))
	fixed, _ := doublestar.SplitPattern(glob)
	for _, entry := range s.under(strings.TrimPrefix(path.Clean("/"+fixed), "/")) {
		if doublestar.MatchUnvalidated(glob, entry.folded) || strings.HasSuffix(entry.folded, ".md") && doublestar.MatchUnvalidated(glob+"/**", entry.folded) {
			files = append(files, s.resolve(entry.Path).files...)
		}
	}
	return files
}

// importsIn returns the paths that a text may import, as written. Clients differ over
// imports in code, so those count too: a word that names no file comes to nothing.
func importsIn(text string, links bool) (written []string) {
	after := func(opener, closers string, alone bool) {
		for rest, from := text, 0; ; rest = text[from:] {
			i := strings.Index(rest, opener)
			if i < 0 {
				return
			}
			at := from + i
			from = at + len(opener)
			name := text[from:min(len(text), from+prefixLength)]
			if end := strings.IndexAny(name, closers); end >= 0 {
				name = name[:end]
			}
			if name = strings.TrimRight(name, ".,;:!?*_"); name != "" && (!alone || at == 0 || strings.IndexByte(" \t\n(*_>", text[at-1]) >= 0) {
				written = append(written, name)
			}
		}
	}
	after("@", " \t\r\n)`\"'#", true)
	after("@{", "}\n", false)
	after("#[[file:", "]\n", false)
	after("](mdc:", ")\n", false)
	if links {
		after("](", " )#\n", false)
		written = slices.DeleteFunc(written, func(name string) bool { return strings.Contains(name, "://") })
	}
	return written
}
