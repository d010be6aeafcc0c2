// Package manifest registers the App through GitHub's manifest flow, and saves
// the settings that start it.
package manifest

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"mcplatch/cmd/internal/site"
	"mcplatch/scan/text"
)

type permission struct{ Name, Level, Use string }

var permissions = []permission{
	{"checks", "write", "The check on each pull request"},
	{"pull_requests", "write", "The comment, line comments and the label"},
	{"security_events", "write", "Findings in code scanning"},
	{"issues", "write", "Creating the label, and hearing of comments"},
	{"contents", "read", "Files, policies and pins"},
	{"metadata", "read", "Repositories, and who may approve"},
	{"merge_queues", "read", "Hearing of merge queue entries"},
}

// Permissions returns the least that the App needs.
func Permissions() map[string]string {
	levels := map[string]string{}
	for _, p := range permissions {
		levels[p.Name] = p.Level
	}
	return levels
}

type manifest struct {
	Name        string `json:"name"`
	URL         string `json:"url"`
	Description string `json:"description"`
	Hook        struct {
		URL string `json:"url"`
	} `json:"hook_attributes"`
	RedirectURL string            `json:"redirect_url"`
	Public      bool              `json:"public"`
	Permissions map[string]string `json:"default_permissions"`
	Events      []string          `json:"default_events"`
}

// Options describe the App to be made.
type Options struct {
	URL          string // where GitHub will reach it
	Organisation string // empty for the user's own account
	Name         string
	Public       bool // other accounts may install it
	APIURL       string
	Listen       string // for the page that starts the flow
	Directory    string // where the settings go
}

func (o Options) manifest(redirect string) (manifest, error) {
	home := strings.TrimSuffix(strings.TrimRight(o.URL, "/"), "/webhook")
	if u, err := url.Parse(home); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return manifest{}, fmt.Errorf("--url %q is not an address; give the one at which GitHub will reach the App, such as https://mcplatch.example.com", text.RedactURL(o.URL))
	}
	m := manifest{
		// A name is unique on all of GitHub.
		Name: cmp.Or(o.Name, strings.TrimSuffix("mcplatch-"+o.Organisation, "-")), URL: home, RedirectURL: redirect, Public: o.Public,
		Description: "Checks what pull requests hand to AI agents: MCP servers, hooks and skills.", Permissions: Permissions(),
		Events: []string{"check_run", "check_suite", "issue_comment", "merge_group", "pull_request", "pull_request_review", "push", "repository"},
	}
	m.Hook.URL = home + "/webhook"
	return m, nil
}

// formURL is where the manifest is posted, on the site that belongs to the API.
func (o Options) formURL(state string) string {
	owner := ""
	if o.Organisation != "" {
		owner = "/organizations/" + url.PathEscape(o.Organisation)
	}
	return site.GitHub(o.APIURL).URL + owner + "/settings/apps/new?state=" + state
}
