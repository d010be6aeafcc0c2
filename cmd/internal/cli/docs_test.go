package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// pages returns the text of the manual's pages by file name.
func pages(t *testing.T) map[string]string {
	t.Helper()
	top, _ := filepath.Glob("../../../*.md")
	docs, _ := filepath.Glob("../../../docs/*.md")
	texts := map[string]string{}
	for _, name := range slices.Concat(top, docs) {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = string(data)
	}
	if len(texts) == 0 {
		t.Fatal("no pages")
	}
	return texts
}

func TestCommandsInTheManualExist(t *testing.T) {
	// A command starts a line or a code span, and ends with it, a comment, a pipe or `--`.
	command := regexp.MustCompile("(?m)(?:^(?:\\$ )?|`)mcplatch ([a-z][^`#|\n]*)")
	fenced := regexp.MustCompile("(?s)```(?:sh|console)\n.*?```|`mcplatch [^`\n]+`")
	root := rootCommand()
	root.InitDefaultCompletionCmd()
	for page, text := range pages(t) {
		for _, match := range command.FindAllStringSubmatch(strings.Join(fenced.FindAllString(text, -1), "\n"), -1) {
			line, _, _ := strings.Cut(match[1], " -- ")
			words := strings.Fields(line)
			cmd, _, err := root.Find(words)
			if err != nil || cmd == root {
				t.Errorf("%s: there is no command %q", page, words[0])
				continue
			}
			for _, word := range words {
				if name, isFlag := strings.CutPrefix(strings.Trim(word, "[]()"), "--"); isFlag && !hasFlag(cmd, name) {
					t.Errorf("%s: `%s` has no flag --%s", page, cmd.CommandPath(), name)
				}
			}
		}
	}
}

func hasFlag(cmd *cobra.Command, name string) bool {
	name, _, _ = strings.Cut(name, "=")
	return name == "" || name == "help" || cmd.Flag(name) != nil
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.+)$`), regexp.MustCompile(`[^\w -]`)
	texts := pages(t)
	for page, text := range texts {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			_, err := os.Stat(target)
			anchored := match[2] == "" || slices.ContainsFunc(heading.FindAllStringSubmatch(texts[target], -1), func(h []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == match[2]
			})
			if err != nil || !anchored {
				t.Errorf("%s: %s leads nowhere", page, match[0][1:])
			}
		}
	}
}
