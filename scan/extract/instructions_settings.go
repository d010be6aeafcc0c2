package extract

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mcplatch/internal/decode"
	"mcplatch/internal/jsontree"
	"mcplatch/internal/source"
	"mcplatch/scan"
)

// A pathSetting is a client's file with the keys by which it adds instructions.
type pathSetting struct {
	client client // its one path may have a * for the file's name
	// names are keys for a file name that counts in any directory, and paths for a path, glob or URL.
	names, paths string
	// prompts are keys that hold the text itself. * stands for any one key.
	prompts string
}

const (
	openCodePrompts = "agent.*.prompt agent.*.description mode.*.prompt command.*.template command.*.description"
	codexPrompts    = "developer_instructions instructions compact_prompt agents.*.description"
	copilotLists    = `github.copilot.chat.codeGeneration.instructions github.copilot.chat.reviewSelection.instructions
		github.copilot.chat.testGeneration.instructions github.copilot.chat.commitMessageGeneration.instructions
		github.copilot.chat.pullRequestDescriptionGeneration.instructions`
)

var pathSettings = []pathSetting{
	{client: client{name: "Gemini CLI", paths: ".gemini/settings.json"}, names: "context.fileName contextFileName"},
	{client: client{name: "Gemini CLI", paths: ".gemini/.env"}, paths: "GEMINI_SYSTEM_MD"},
	{client: client{name: "Gemini CLI", paths: "gemini-extension.json"}, paths: "contextFileName"},
	{client: client{name: "Qwen Code", paths: ".qwen/settings.json"}, names: "context.fileName contextFileName"},
	{client: client{name: "Qwen Code", paths: ".qwen/.env"}, paths: "QWEN_SYSTEM_MD"},
	{client: client{name: "Codex", paths: ".codex/config.toml"}, names: "project_doc_fallback_filenames",
		paths: "model_instructions_file experimental_instructions_file", prompts: codexPrompts},
	{client: client{name: "OpenCode", paths: "opencode.json"}, paths: "instructions", prompts: openCodePrompts},
	{client: client{name: "OpenCode", paths: "opencode.jsonc"}, paths: "instructions", prompts: openCodePrompts},
	{client: client{name: "Kilo Code", paths: "kilo.json"}, paths: "instructions", prompts: openCodePrompts},
	{client: client{name: "Kilo Code", paths: "kilo.jsonc"}, paths: "instructions", prompts: openCodePrompts},
	{client: client{name: "Kiro", paths: ".kiro/agents/*.json"}, paths: "resources", prompts: "prompt description"},
	{client: client{name: "Amazon Q", paths: ".amazonq/cli-agents/*.json"}, paths: "resources", prompts: "prompt description"},
	{client: client{name: "Aider", paths: ".aider.conf.yml"}, paths: "read"},
	{client: client{name: claudePlugin, paths: ".claude-plugin/plugin.json"}, paths: "commands agents outputStyles"},
	{client: client{name: copilot, paths: ".vscode/settings.json"}, prompts: copilotLists,
		paths: "chat.instructionsFilesLocations chat.promptFilesLocations chat.agentFilesLocations chat.modeFilesLocations " + copilotLists},
}

// pathSettingOf returns the row for a path, or nil, and the directory that the row's paths start from.
func pathSettingOf(name string) (row *pathSetting, root string) {
	if !slices.ContainsFunc([]string{".json", ".jsonc", ".toml", ".yml", ".env"}, func(end string) bool { return hasSuffixFold(name, end) }) {
		return nil, "" // this runs on every path
	}
	for i := range pathSettings {
		above, own := name, pathSettings[i].client.paths
		if dir, anyName := strings.CutSuffix(own, "/*.json"); anyName && hasSuffixFold(name, ".json") {
			above, own = dirOf(name), dir
		}
		if from := len(above) - len(own); hasSuffixFold(above, own) && (from == 0 || above[from-1] == '/') {
			return &pathSettings[i], above[:max(0, from-1)]
		}
	}
	return nil, ""
}

func hasSuffixFold(name, end string) bool {
	return len(name) >= len(end) && strings.EqualFold(name[len(name)-len(end):], end)
}

func namesInstructions(name string) bool {
	row, _ := pathSettingOf(name)
	return row != nil
}

// namedBy returns the main files that a settings file adds, and the file itself if it holds prompts. [Read] reports a broken one.
func (s *survey) namedBy(settings scan.File, as, via string) (starts []start, gaps []scan.Gap) {
	const mostPaths = 256
	row, root := pathSettingOf(as)
	fixture := isFixture(strings.Split(fold(root), "/"), true)
	data, _ := s.content(settings)
	data, _ = decode.Text(data)
	text := string(data[:min(len(data), maxParse)])
	documents := row.parse(text)
	if prompts := row.promptsIn(documents, settings.Path, text); prompts != nil {
		starts = append(starts, start{file: settings, as: as, via: via, client: &row.client, fixture: fixture, prompts: prompts})
	}
	written := writtenAt(documents, row.paths)
	for _, name := range writtenAt(documents, row.names) {
		written = append(written, "**/"+name)
	}
	if len(written) > mostPaths {
		written = written[:mostPaths]
		gaps = append(gaps, gap(settings.Path, fmt.Sprintf("names more than %d paths of instructions; use a glob", mostPaths)))
	}
	if via == "" || s.touches(settings.Path) {
		via = settings.Path
	}
	for _, uri := range written {
		name := strings.TrimPrefix(strings.TrimPrefix(uri, "file://"), "skill://")
		if remote := strings.Contains(name, "://"); remote || isAbsolute(name) {
			unread := gap(settings.Path, "takes instructions from "+s.place(destination{path: name, outside: true})+s.commit("the text itself"))
			unread.Expected, unread.Subject = !remote, digest([]byte(name))
			gaps = append(gaps, unread)
			continue
		}
		files := s.resolve(dirOf(as) + "/" + name).files
		taken := way{to: globOf(root, name), as: strings.TrimSuffix(uri, name), client: &row.client, fixture: fixture, touched: s.touches(via)}
		if _, gone := s.gone[taken]; !gone {
			s.gone[taken], files = nil, append(s.matching(taken.to), files...)
		}
		for _, file := range files {
			// An agent's resources are often all the project's source, which it is shown and does not obey.
			if name == uri || MayBeImported(file.Path) {
				starts = append(starts, start{file: file, as: file.Path, via: via, client: &row.client, fixture: fixture})
			}
		}
	}
	return starts, gaps
}

// parse recovers what it can. The variables of a .env become the keys of a document.
func (row *pathSetting) parse(text string) []*jsontree.Node {
	if path.Base(row.client.paths) != ".env" {
		documents, _ := parse(text, formatOf(row.client.paths))
		return documents
	}
	root := &jsontree.Node{Kind: jsontree.Object}
	for _, variable := range assignedLines(&source.File{Text: text}) {
		root.Members = append(root.Members, jsontree.Member{Key: variable.Name, Value: &jsontree.Node{Kind: jsontree.String, Text: variable.Value}})
	}
	return []*jsontree.Node{root}
}

// promptsIn returns the prompts of a settings file as one text, or nil. The other settings are no
// part of it: they may hold keys, and an edit to them is none to the instruction.
func (row *pathSetting) promptsIn(documents []*jsontree.Node, name, text string) *scan.Text {
	var values []value
	for _, document := range documents {
		for key := range strings.FieldsSeq(row.prompts) {
			values = promptsAt(document, key+".", values)
		}
	}
	if len(values) == 0 {
		return nil
	}
	w := &rewriter{raw: text}
	for _, v := range inOrder(values) {
		w.content.WriteString("\n\n")
		w.decoded(v, false)
	}
	return new(w.text(name))
}

// promptsAt appends the strings at a key that ends in a dot, however it is split into objects. A string may be the "text" of a list's item.
func promptsAt(node *jsontree.Node, key string, values []value) []value {
	for _, item := range node.List() {
		values = promptsAt(item, key, values)
	}
	for _, member := range node.Pairs() {
		rest, found := strings.CutPrefix(key, "*.")
		if !found {
			rest, found = strings.CutPrefix(key, member.Key+".")
		}
		if found || key == "" && member.Key == "text" {
			values = promptsAt(member.Value, rest, values)
		}
	}
	if key == "" && node.Str() != "" {
		values = append(values, value{node.Text, node.Start, node.End})
	}
	return values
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

// globOf returns a path or glob of a setting as a folded glob from the top.
func globOf(root, written string) string {
	// Braces can make a glob take very long, so they match anything.
	if before, rest, found := strings.Cut(written, "{"); found {
		written = before + "*" + rest[strings.LastIndexByte(rest, '}')+1:]
	}
	return fold(path.Join(root, strings.ReplaceAll(written, `\`, "/")))
}

// matching returns the files that a glob names, or the Markdown in the directory that it names.
func (s *survey) matching(glob string) (files []scan.File) {
	fixed := strings.TrimSuffix(glob[:strings.IndexAny(glob+"*", "*?[{")], "/")
	tried, within := s.between(fixed, fixed+"\xff"), glob+"/**"
	if !s.walk(len(tried)) {
		return nil
	}
	for _, entry := range tried {
		matches := doublestar.MatchUnvalidated(glob, entry.folded) || strings.HasSuffix(entry.folded, ".md") && doublestar.MatchUnvalidated(within, entry.folded)
		if matches && s.walk(takeCost) {
			files = append(files, s.resolve(entry.Path).files...)
		}
	}
	return files
}
