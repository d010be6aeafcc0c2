package extract

import (
	"bytes"
	"strings"
	"testing"

	"mcplatch/internal/memtree"
	"mcplatch/scan"
)

func TestOnlyAPageThatCanDeclareNothingIsIdle(t *testing.T) {
	const skill = ".claude/skills/a/SKILL.md"
	for name, c := range map[string]struct {
		path, text   string
		edited, idle bool
	}{
		"plain":                             {path: skill, text: "---\nname: a\n---\nRun the tests.\n", idle: true},
		"speaks of MCP":                     {path: skill, text: "Use the MCP tools.\n", idle: true},
		"edited":                            {path: skill, text: "Run the tests.\n", edited: true},
		"a hook":                            {path: skill, text: "---\nhooks:\n  Stop:\n    - hooks:\n        - {type: command, command: ./a.sh}\n---\n"},
		"shell that it allows":              {path: skill, text: "---\nallowed-tools: Bash\n---\n!`./a.sh`\n"},
		"shell that settings could allow":   {path: skill, text: "Status: !`./a.sh`\n"},
		"shell in a fence":                  {path: skill, text: "---\nallowed-tools: Bash\n---\n```!\n./a.sh\n```\n"},
		"a large file's pointer":            {path: ".claude/agents/a.md", text: "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"},
		"a sample of a server":              {path: skill, text: "---\nname: a\n---\n```sh\nclaude mcp add a -- npx a\n```\n", idle: true},
		"a server":                          {path: ".claude/agents/a.md", text: "---\nmcpServers:\n  - a: {command: ./a.sh}\n---\nText.\n"},
		"open front matter":                 {path: ".claude/agents/a.md", text: "---\nmcpServers:\n  - a: {command: ./a.sh}\n"},
		"a subagent that skips its prompts": {path: ".claude/agents/a.md", text: "---\nname: a\npermissionMode: bypassPermissions\n---\n"},
		"no page":                           {path: "a.sh", text: "make\n"},
	} {
		wide := "\xff\xfe" + strings.Join(strings.Split(c.text, ""), "\x00") + "\x00"
		texts := []string{c.text, strings.ReplaceAll(c.text, "\n", "\r\n")}
		if strings.HasPrefix(c.text, "---") && !c.idle {
			texts = append(texts, "\ufeff"+c.text, "\n"+c.text, " "+c.text, wide)
		}
		for _, text := range texts {
			tree := memtree.Of(map[string]string{c.path: text})
			files, _ := tree.Files(t.Context())
			var edits []scan.Edit
			if c.edited {
				edits = []scan.Edit{{After: files[0]}}
			}
			if kept, err := WithoutIdlePages(t.Context(), tree, files, edits); err != nil || (len(kept) == 0) != c.idle {
				t.Errorf("%s, as %q: kept %v, %v", name, text, kept, err)
			}
		}
	}
}

func FuzzIndexOf(f *testing.F) {
	for _, text := range []string{"", "xt", "xtensions: extensions:", "extensions:", "a text, extension", "eextensions:extensions:"} {
		f.Add([]byte(text), "extensions:")
	}
	f.Add([]byte(`a\b`), `\`)
	f.Fuzz(func(t *testing.T, text []byte, word string) {
		if got, want := indexOf(text, word), bytes.Index(text, []byte(word)); word != "" && got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	})
}
