package extract

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

// Configs picks, by path alone, the files that clients load, and the symlinks
// and submodules that could stand for one or for its directory.
func Configs(files []scan.File) []scan.File {
	var configs []scan.File
	for _, file := range files {
		if isConfig(file) {
			configs = append(configs, file)
		}
	}
	return configs
}

func isConfig(file scan.File) bool {
	if !file.Exists() {
		return false
	}
	if file.Mode != scan.Regular && isClientDir(file.Path) {
		return true
	}
	if file.Mode == scan.Submodule || formatOf(fold(path.Base(file.Path))) == codeFormat {
		return false
	}
	// This runs on every path, and nearly all end here.
	if client, _ := clientOf(slices.AppendSeq(make([]string, 0, 16), strings.SplitSeq(fold(file.Path), "/"))); client == nil {
		return false
	}
	f := classify(file.Path)
	return f.client != nil && !f.client.is(numerous) && !f.template
}

// Worth reports whether an edit could change what [Read] finds. With a patch,
// it spares reading source, scripts and docs whose hunks give no hint of MCP,
// of an endpoint or of a launch.
func Worth(edit scan.Edit) bool {
	return slices.ContainsFunc([]scan.File{edit.Before, edit.After}, func(file scan.File) bool {
		if !file.Exists() || isConfig(file) {
			return file.Exists()
		}
		f := classify(file.Path)
		switch {
		case file.Mode == scan.Submodule || !claimed(file.Path, f):
			return false
		case edit.Patch == "" || f.format.isData() || file.Mode == scan.Symlink || isRunFile(file.Path, f):
			return true
		case edit.Before.Exists() && edit.After.Exists() && classify(edit.Before.Path).standing() != classify(edit.After.Path).standing():
			return true // the move alone may make its references live
		}
		return patchHints(edit.Patch, f.format)
	})
}

func (f form) standing() form {
	return form{format: f.format, template: f.template, fixture: f.fixture}
}

func patchHints(patch string, f format) bool {
	patch = strings.ToLower(patch)
	if containsAny(strings.ReplaceAll(patch, "memcp", ""), "mcp", "modelcontextprotocol", "context_servers", "/sse", `"url"`, `"command"`, `"args"`, "npx", "uvx") {
		return true
	}
	switch f {
	case proseFormat:
		return false
	case codeFormat:
		return containsAny(patch, "://", "clienttransport", "stdio", "server_url", "command:", "command=", "args:", "args=", "headers", "env:", "env=", "approval")
	}
	return containsAny(patch, "://", "--header", "--env", " -e ", " -- ", "\\\n", "\\\r", "`\n", "`\r")
}

// maxStarters keeps the cost of a change from growing with the repository.
const maxStarters = 64

// Starters picks, by path alone, the scripts, workflows and other files that
// could start or load a file that the edits touch, the likeliest first. Where
// reads are costly, only an edit with "mcp" in its path calls for those that are no agent's.
func Starters(files []scan.File, edits []scan.Edit) []scan.File {
	starters, _ := StartersAndGaps(files, edits)
	return starters
}

// StartersAndGaps is [Starters], with an expected gap for those that it leaves out.
func StartersAndGaps(files []scan.File, edits []scan.Edit) ([]scan.File, []scan.Gap) {
	agents, unreadAgents := declarers(files, edits)
	others, unreadOthers := likelyStarters(files, edits)
	return append(agents, others...), append(unreadAgents, unreadOthers...)
}

func likelyStarters(files []scan.File, edits []scan.Edit) ([]scan.File, []scan.Gap) {
	if !slices.ContainsFunc(edits, MayBeStarted) {
		return nil, nil
	}
	type candidate struct {
		file        scan.File
		rank, depth int
	}
	var candidates []candidate
	for _, file := range files {
		if rank := starterRank(file); rank > 0 {
			candidates = append(candidates, candidate{file, rank, strings.Count(file.Path, "/")})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(b.rank-a.rank, a.depth-b.depth) })
	starters := make([]scan.File, min(len(candidates), maxStarters))
	for i := range starters {
		starters[i] = candidates[i].file
	}
	if len(candidates) == len(starters) {
		return starters, nil
	}
	return starters, []scan.Gap{{What: fmt.Sprintf("%d further scripts and workflows", len(candidates)-len(starters)), Expected: true,
		Why: fmt.Sprintf("only %d unedited ones are searched for what starts an edited file; a scan of the whole tree reads them all", maxStarters)}}
}

// MayBeStarted reports whether an edit calls for those of the [Starters] that are no agent's.
func MayBeStarted(edit scan.Edit) bool {
	name := edit.After.Path
	if maySurround(cmp.Or(name, edit.Before.Path)) {
		return true
	}
	if name == "" || edit.Patch != "" && !strings.Contains(fold(name), "mcp") {
		return false
	}
	f := classify(name)
	return launch.IsScript(name) || f.format == scriptFormat || f.format == unnamedFormat || f.format.isData() && (f.fixture || f.template)
}

// starterRank is higher for a likelier file, and 0 for one that is left out.
func starterRank(file scan.File) int {
	base := fold(path.Base(file.Path))
	format, rank := formatOf(base), 0
	switch {
	case file.Mode == scan.Regular && mayHoldSettings(file.Path):
		rank = 2
	case file.Mode != scan.Regular || format == unreadFormat || format == proseFormat:
	case strings.Contains(base, "mcp"):
		rank = 3
	case format == yamlFormat && strings.HasPrefix(file.Path, ".github/"), file.Path == "package.json":
		rank = 2
	case format == scriptFormat || format == batchFormat:
		rank = 1
	}
	if rank == 0 || isConfig(file) || classify(file.Path).fixture {
		return 0
	}
	return rank
}
