// Package site makes the addresses of a forge's web pages.
package site

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
)

// A Site is a forge's web front. Its methods escape what they are given, and return "" for what
// has no page, such as a repository that was deleted. The zero Site has no pages.
type Site struct {
	Name string // for people, as in "Open on GitHub"
	URL  string // without a final slash

	pullPath string // what stands between a repository and a pull request's number
	filePath string // and between a repository and a commit in a file's address
	asSource string // the query that shows Markdown unrendered
}

// GitHub returns the site that belongs to an API: github.com's if apiURL is empty.
func GitHub(apiURL string) Site {
	api, err := url.Parse(cmp.Or(apiURL, "https://api.github.com"))
	if err != nil {
		return Site{}
	}
	if !strings.HasSuffix(strings.TrimRight(api.Path, "/"), "/api/v3") {
		api.Host = strings.TrimPrefix(api.Host, "api.")
	}
	return Site{Name: "GitHub", URL: api.Scheme + "://" + api.Host, pullPath: "pull", filePath: "blob", asSource: "?plain=1"}
}

// Gitea returns the site of a Gitea or Forgejo, given the address of its first page or of its API.
func Gitea(address string) Site {
	root := strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(address), "/"), "/api/v1")
	return Site{Name: "Gitea", URL: root, pullPath: "pulls", filePath: "src/commit", asSource: "?display=source"}
}

// Account is the page of a person or an organisation.
func (s Site) Account(login string) string {
	if app, isApp := strings.CutSuffix(login, "[bot]"); isApp {
		if s.URL != "https://github.com" {
			return "" // other editions keep Apps' pages elsewhere
		}
		return s.page("apps", app)
	}
	return s.page(login)
}

// Repository takes owner/name.
func (s Site) Repository(repository string) string { return s.within(repository) }

// Pull is the page of a pull request.
func (s Site) Pull(repository string, number int) string {
	return s.within(repository, s.pullPath, strconv.Itoa(number))
}

// Commit is the page of a commit.
func (s Site) Commit(repository, commit string) string { return s.within(repository, "commit", commit) }

// File is the page of a file in a commit, at a line unless that is zero.
func (s Site) File(repository, commit, path string, line int) string {
	address := s.within(repository, strings.Split(s.filePath+"/"+commit+"/"+path, "/")...)
	if address == "" || line <= 0 {
		return address
	}
	// Both forges render Markdown, which then has no line numbers.
	if name := strings.ToLower(path); strings.HasSuffix(name, ".md") || strings.HasSuffix(name, ".mdc") {
		address += s.asSource
	}
	return address + "#L" + strconv.Itoa(line)
}

func (s Site) within(repository string, segments ...string) string {
	// No forge allows "~" in a name. The store marks a deleted repository with it.
	owner, name, _ := strings.Cut(repository, "/")
	if strings.ContainsAny(name, "~/") {
		return ""
	}
	return s.page(append([]string{owner, name}, segments...)...)
}

func (s Site) page(segments ...string) string {
	if s.URL == "" {
		return ""
	}
	address := s.URL
	for _, segment := range segments {
		if segment == "" || segment == "." || segment == ".." {
			return ""
		}
		address += "/" + url.PathEscape(segment)
	}
	return address
}
