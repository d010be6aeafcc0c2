package extract

import (
	"fmt"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
	"mcplatch/scan/internal/shell"
)

// copiedConfig follows a command such as `cp .mcp.json.example .mcp.json`, which
// makes a template or fixture live.
func (v view) copiedConfig(c shell.Command) {
	operands := slices.DeleteFunc(slices.Clone(c.Words), func(word shell.Word) bool { return strings.HasPrefix(word.Text, "-") })
	if c.Output != "" {
		operands = append(operands, shell.Word{Text: c.Output})
	}
	if len(operands) > 0 && oneOf(operands[0].Text, "RUN", "sudo") {
		operands = operands[1:]
	}
	if len(operands) != 3 || !oneOf(fold(strings.TrimLeft(operands[0].Text, "@")), "cp", "mv", "ln", "cat", "envsubst", "copy", "copy-item") {
		return
	}
	if name, start := anchorOf(operands[1].Text); start != outside && v.feedsClient(operands[2].Text) {
		v.readAsServers(slices.Concat(v.repo.resolve(v.root+"/"+name).files, v.repo.resolve(name).files), v.root)
	}
}

// downloadedConfig reports a command such as `curl -o .mcp.json URL`, whose servers nobody can review.
func (v view) downloadedConfig(c shell.Command) {
	i := slices.IndexFunc(c.Words, func(word shell.Word) bool {
		return oneOf(launch.Name(strings.TrimLeft(word.Text, "@")), "curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod")
	})
	if i < 0 {
		return
	}
	output := c.Output
	for j := i + 1; j+1 < len(c.Words); j++ {
		if flag := fold(c.Words[j].Text); strings.HasPrefix(flag, "-") && (strings.HasSuffix(flag, "o") || strings.Contains(flag, "-out")) {
			output = c.Words[j+1].Text
		}
	}
	if v.feedsClient(output) && v.count("", output) {
		why := fmt.Sprintf("downloads servers into %q%s", output, v.repo.commit("them as a file"))
		v.gaps = append(v.gaps, scan.Gap{What: v.file.Path, Why: why, At: v.locate(c.Words[i].Start, c.Words[i].End)})
	}
}

// feedsClient reports whether writing a file from this text gives a client servers.
func (v view) feedsClient(written string) bool {
	f := classify(strings.ReplaceAll(written, `\`, "/"))
	return f.client.is(dedicated) && !f.template && !f.fixture && v.kind != scan.KindDocs && !v.fixture
}
