//go:build external

package app

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"mcplatch/internal/external"
)

func TestExternalRealPayloads(t *testing.T) {
	for name, want := range map[string]string{
		"check_run.requested_action":              "[commit electron/electron 5bd5f196a46b8222fb7484f05faba41a73cf34bd]",
		"check_run.rerequested":                   "[commit github/hello-world d6fde92930d4715a2b49857d24b940956b26d2d3]",
		"installation.created":                    "[installation 957387 inventory codertocat/hello-world]",
		"installation.deleted":                    "[installation 2]",
		"installation_repositories.added":         "[installation 957387 inventory codertocat/space]",
		"issue_comment.created.with-installation": "[]",
		"merge_group.checks_requested":            "[group octo-org/octo-repo 2ffea6db159f6b6c47a24e778fb9ef40cf6b1c7d]",
		"ping.with-app_id":                        "ignored",
		"pull_request.closed":                     "[pull codertocat/hello-world#2]",
		"pull_request.labeled":                    "ignored",
		"pull_request.opened":                     "[pull codertocat/hello-world#2]",
		"pull_request.opened.with-null-body":      "[pull codertocat/hello-world#2]",
		"pull_request.reopened":                   "[pull codertocat/hello-world#2]",
		"pull_request.synchronize":                "[pull codertocat/hello-world#2]",
		"push":                                    "[]",
		"workflow_run.completed":                  "ignored",
	} {
		body, err := os.ReadFile(external.Data(t, "github/webhooks/"+name+".json"))
		if err != nil {
			t.Fatal(err)
		}
		event, _, _ := strings.Cut(name, ".")
		p, got := parsePayload(body), "ignored"
		if isRelevant(event, p.text("action")) {
			delivery := p.delivery(event, p.number("check_run", "app", "id"))
			if got = fmt.Sprint(delivery.Tasks); delivery.Click != nil {
				t.Errorf("%s counts as an approval", name)
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
