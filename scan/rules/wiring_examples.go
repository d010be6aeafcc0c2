package rules

import (
	"context"
	"fmt"
	"strings"

	"mcplatch/internal/memtree"
	"mcplatch/scan"
	"mcplatch/scan/extract"
)

// wiringFile is an example in which a change adds one file.
func wiringFile(path, content string) example {
	return example{shown: path + ": " + content, evidence: func() *scan.Evidence {
		return wiringEvidence(memtree.Of(map[string]string{path: content}))
	}}
}

// wiringEvidence is that of a change which adds a whole tree.
func wiringEvidence(tree memtree.Tree) *scan.Evidence {
	// A tree in memory cannot fail.
	files, _ := tree.Files(context.Background())
	inventory, _ := extract.Read(context.Background(), tree, files)
	evidence := &scan.Evidence{Change: true}
	for _, subject := range inventory.Subjects {
		subject.Status = scan.Added
		evidence.Add(subject)
	}
	return evidence
}

// wiringEntry is an example in which a change adds a server with these JSON members.
func wiringEntry(members string) example {
	e := wiringFile(".mcp.json", `{"mcpServers": {"notes": {`+members+`}}}`)
	e.shown = "{" + members + "}"
	return e
}

func wiringURL(address string) example { return wiringEntry(fmt.Sprintf(`"url": %q`, address)) }

func wiringCommand(program string, args ...string) example {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = fmt.Sprintf("%q", arg)
	}
	return wiringEntry(fmt.Sprintf(`"command": %q, "args": [%s]`, program, strings.Join(quoted, ", ")))
}

func wiringSettings(members string) example {
	return wiringFile(".claude/settings.json", "{"+members+"}")
}

func wiringHook(command string) example {
	return wiringSettings(fmt.Sprintf(`"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": %q}]}]}`, command))
}

func wiringListed(address string) example {
	return wiringFile("README.md", "- [Notes]("+address+") - an MCP server for notes")
}
