package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mcplatch/scan/render"
	"mcplatch/scan/rules"
)

func TestRulesPageIsCurrent(t *testing.T) {
	const page = "../../docs/rules.md"
	want := render.RulesPage(rules.All())
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(page); err != nil || string(got) != want {
		t.Errorf("docs/rules.md is stale (%v); run `go test ./cmd/mcplatch -run RulesPage -update`", err)
	}
}

var (
	codeBlock = regexp.MustCompile("(?s)```.*?```")
	pageLink  = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	anchor    = regexp.MustCompile(`(?m)^#+ (.*)|<a id="(.*?)">`)
	notInSlug = regexp.MustCompile(`[^a-z0-9 -]`)
)

func proseOf(t *testing.T, page string) string {
	t.Helper()
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(data), "")
}

// hasAnchor derives anchors from headings as GitHub does.
func hasAnchor(prose, name string) bool {
	return slices.ContainsFunc(anchor.FindAllStringSubmatch(prose, -1), func(match []string) bool {
		return strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]+match[2]), ""), " ", "-") == name
	})
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for _, pattern := range []string{"../../*.md", "../../docs/*.md", "../../docs/guides/*.md"} {
		pages, _ := filepath.Glob(pattern)
		if len(pages) == 0 {
			t.Errorf("no page matches %s", pattern)
		}
		for _, page := range pages {
			for _, link := range pageLink.FindAllStringSubmatch(proseOf(t, page), -1) {
				target := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
				if _, err := os.Stat(target); err != nil || link[2] != "" && !hasAnchor(proseOf(t, target), link[2]) {
					t.Errorf("%s: the link %s leads nowhere", page, link[0][1:])
				}
			}
		}
	}
}
