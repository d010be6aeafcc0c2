package cli

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

const projectRoot = "../../.."

// projectFiles returns the text of the files that keep accepts, by their path from the project's root.
func projectFiles(t *testing.T, keep func(name string) bool) map[string]string {
	t.Helper()
	project, texts := os.DirFS(projectRoot), map[string]string{}
	err := fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "testdata", "node_modules", "dist"}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir() || !keep(name):
			return nil
		}
		data, err := fs.ReadFile(project, name)
		texts[name] = string(data)
		return err
	})
	if err != nil || len(texts) == 0 {
		t.Fatalf("read %d files: %v", len(texts), err)
	}
	return texts
}

// pages returns the manual: the Markdown files at the root and anywhere under docs.
func pages(t *testing.T) map[string]string {
	t.Helper()
	return projectFiles(t, func(name string) bool {
		return path.Ext(name) == ".md" && (path.Dir(name) == "." || strings.HasPrefix(name, "docs/"))
	})
}

func TestCommandsInTheManualExist(t *testing.T) {
	// A command starts a line or a code span, and ends with it, a comment, a pipe or `--`.
	command := regexp.MustCompile("(?m)(?:^(?:\\$ )?|`)mcplatch ([a-z][^`#|\n]*)")
	fenced := regexp.MustCompile("(?s)```(?:sh|console)\n.*?```|`mcplatch [^`\n]+`")
	root := rootCommand()
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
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

var (
	codeBlock   = regexp.MustCompile("(?ms)^[ -]*```.*?^ *```")
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// resolves reports whether a file exists and, given an anchor, is a page with such a heading or id.
func resolves(manual map[string]string, name, anchor string) bool {
	if _, err := os.Stat(path.Join(projectRoot, name)); err != nil {
		return false
	}
	headings := heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(manual[name], ""), -1)
	return anchor == "" || strings.Contains(manual[name], `<a id="`+anchor+`">`) || slices.ContainsFunc(headings, func(h []string) bool {
		return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
	})
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`(?:\]\(|<img src=")([\w./-]*)(?:#([\w-]+))?[)"]`)
	manual := pages(t)
	for page, text := range manual {
		for _, match := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target := page
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			if !resolves(manual, target, match[2]) {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}

func TestPagesThatTheCodeNamesExist(t *testing.T) {
	address := regexp.MustCompile(`\b(docs/[\w/-]+\.(?:md|schema\.json))(?:#([\w-]+))?`)
	manual := pages(t)
	// Tests are left out, since their sample repositories have docs of their own.
	sources := projectFiles(t, func(name string) bool {
		return slices.Contains([]string{".go", ".html", ".json", ".sh", ".yml"}, path.Ext(name)) && !strings.HasSuffix(name, "_test.go")
	})
	for name, text := range sources {
		for _, match := range address.FindAllStringSubmatch(text, -1) {
			if !resolves(manual, match[1], match[2]) {
				t.Errorf("%s: %s leads nowhere", name, match[0])
			}
		}
	}
}
