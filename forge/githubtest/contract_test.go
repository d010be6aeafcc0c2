//go:build external

package githubtest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

// The traffic of these endpoints goes unchecked.
func TestExternalEndpointsOutsideTheDescription(t *testing.T) {
	loadContract(t)
	var missing []string
	for _, e := range endpoints() {
		if e.route() == nil {
			missing = append(missing, strings.Replace(e.pattern, "/repos/{owner}/{repo}/", "", 1))
		}
	}
	want := []string{
		"GET /user", "POST /graphql", "GET commits", "GET git/matching-refs/{ref...}", "GET tarball/{ref...}", "PATCH pulls/{pull_number}", "GET issues", "POST issues",
		"GET issues/{issue_number}", "PATCH issues/{issue_number}", "GET commits/{ref}/statuses",
	}
	if !slices.Equal(missing, want) {
		t.Errorf("outside the description: %q, want %q", missing, want)
	}
}

func TestExternalContractCatchesBreaches(t *testing.T) {
	loadContract(t)
	e := endpoint{pattern: "POST /repos/{owner}/{repo}/statuses/{sha}"}
	check := func(request string, status int, response string) error {
		c := &call{Request: httptest.NewRequest(http.MethodPost, "/", nil), body: []byte(request)}
		c.header = http.Header{"Content-Type": {"application/json"}}
		c.Header = c.header
		for _, name := range []string{"owner", "repo", "sha"} {
			c.SetPathValue(name, "x")
		}
		return checkExchange(e, c, status, []byte(response))
	}
	if err := check(`{"state":"success"}`, 403, `{}`); err != nil {
		t.Errorf("a valid exchange: %v", err)
	}
	if check(`{"state":"green"}`, 403, `{}`) == nil {
		t.Error("an invalid request passed")
	}
	if check(`{"state":"success"}`, 201, `{}`) == nil {
		t.Error("an invalid response passed")
	}
	if checkSARIFSchema([]byte(strings.Replace(smallSARIF, `"name"`, `"title"`, 1))) == nil {
		t.Error("invalid SARIF passed")
	}
}
