package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/forge"
	"mcplatch/policies"
	"mcplatch/scan"
)

func TestPoliciesChooseNoNetworkFileOrSandbox(t *testing.T) {
	operator := policies.Probe{AllowHosts: []string{"wiki.internal"}}
	asked := policies.Probe{Calls: 40, AllowHosts: []string{"vault.internal"}, Sandbox: true, Proxy: "http://proxy.internal", CAFile: "ca.pem"}
	if diff := cmp.Diff(policies.Probe{Calls: 40, AllowHosts: operator.AllowHosts}, probeSettings(operator, asked)); diff != "" {
		t.Error(diff)
	}
}

type stallingProber struct{}

func (stallingProber) Probe(ctx context.Context, _ scan.Ref, _ policies.ProbeMode) *scan.Observation {
	<-ctx.Done()
	return &scan.Observation{}
}

func TestProbesEndAtTheDeadlineWithAGap(t *testing.T) {
	seen := cappedProber{stallingProber{}, policies.ProbeCalls, time.Now()}.Probe(t.Context(), scan.Ref{}, policies.ProbeCalls)
	if len(seen.Gaps) != 1 || seen.Gaps[0].Expected {
		t.Errorf("the gaps are %+v", seen.Gaps)
	}
}

func TestOnlyAWholeRefusalIsFinal(t *testing.T) {
	missing := fmt.Errorf("reading: %w", forge.ErrNotFound)
	for err, want := range map[error]bool{
		nil: false, missing: true, errors.Join(missing, forge.ErrDenied): true,
		fmt.Errorf("reviewing: %w", errors.Join(missing, errors.New("GitHub answered 502"))): false,
	} {
		if refused(err) != want {
			t.Errorf("%v: want %v", err, want)
		}
	}
}

func TestAccountsWithoutIDsAreToldApart(t *testing.T) {
	key := func(id int64, login string) int64 { return accountKey(forge.Account{ID: id, Login: login}) }
	if key(0, "newcomer") == key(0, "maintainer") || key(0, "newcomer") != key(0, "Newcomer") || key(9, "newcomer") != 9 {
		t.Error("accounts are confused")
	}
}

const eventStart = `{"installation": {"id": 7}, "repository": {"full_name": "Acme/site", "default_branch": "main"}, `

var eventCases = []struct{ event, rest, want string }{
	{"pull_request", `"action": "edited", "changes": {"title": {}}, "pull_request": {"number": 4}}`, "[]"},
	{"pull_request", `"action": "edited", "changes": {"base": {}}, "pull_request": {"number": 4}}`, "[pull acme/site#4]"},
	{"pull_request", `"action": "opened", "pull_request": {"Number": 4}}`, "[]"},
	{"issue_comment", `"issue": {"number": 4}, "comment": {"body": "/mcplatch approve 0123456789abcdef0123456789abcdef"}}`, "[]"},
	{"issue_comment", `"issue": {"number": 4, "pull_request": {}}, "comment": {"body": "Thanks"}}`, "[]"},
	{"issue_comment", `"issue": {"number": 4, "pull_request": {}}, "comment": {"body": "No"},
		"changes": {"body": {"from": "/mcplatch approve 0123456789abcdef0123456789abcdef"}}}`, "[pull acme/site#4]"},
	{"pull_request_review", `"pull_request": {"number": 4}, "review": {"body": "/mcplatch approve 0123456789abcdef0123456789abcdef"}}`, "[pull acme/site#4]"},
	{"check_run", `"action": "rerequested", "check_run": {"external_id": "4", "app": {"id": 2}}}`, "[]"},
	{"check_suite", `"action": "rerequested", "check_suite": {"head_sha": "abc"}}`, "[commit acme/site abc]"},
	{"push", `"ref": "refs/heads/main", "commits": [{"modified": ["main.go"]}]}`, "[]"},
	{"push", `"ref": "refs/heads/main", "commits": [{"added": [".cursor/mcp.json"]}]}`, "[inventory acme/site policy 7 acme/site]"},
	{"push", `"ref": "refs/heads/main", "commits": [{"removed": ["mcplatch.lock.json"]}]}`, "[inventory acme/site policy 7 acme/site]"},
	{"push", `"ref": "refs/heads/main", "commits": [{"added": [".opencode/plugins/a.js"]}]}`, "[inventory acme/site]"},
	{"push", `"ref": "refs/heads/main", "commits": [{"added": ["skills/a/SKILL.md"]}]}`, "[inventory acme/site]"},
	{"push", `"ref": "refs/heads/main", "commits": [{"modified": ["AGENTS.md"]}]}`, "[inventory acme/site]"},
	{"push", `"ref": "refs/heads/main", "commits": [{"added": [".npmrc"]}]}`, "[inventory acme/site]"},
	{"push", `"ref": "refs/heads/main", "commits": [{"modified": ["README.md", "package.json"]}]}`, "[]"},
	{"push", `"ref": "refs/heads/other", "commits": [{"added": [".mcp.json"]}]}`, "[]"},
	{"pull_request", `"action": "opened", "number": 4}`, "[pull acme/site#4]"},
	{"installation_repositories", `"repositories_added": [{"full_name": "Acme/.GitHub"}]}`, "[installation 7 inventory acme/.github policy 7]"},
	{"installation_repositories", `"repositories_removed": [{"full_name": "Acme/.github"}]}`, "[installation 7 policy 7]"},
	{"repository", `"action": "renamed", "changes": {"repository": {"name": {"from": ".github"}}}}`, "[installation 7 policy 7]"},
	{"repository", `"action": "privatized"}`, "[installation 7]"},
}

func certainTasks(delivery store.Delivery) []queue.Task {
	if push := delivery.Push; push != nil && push.Certain {
		return append([]queue.Task{push.Inventory}, delivery.Tasks...)
	}
	return delivery.Tasks
}

func TestWhatEventsAskFor(t *testing.T) {
	for _, c := range eventCases {
		if got := fmt.Sprint(certainTasks(parsePayload([]byte(eventStart+c.rest)).delivery(c.event, 1))); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.event, c.rest, got, c.want)
		}
	}
}

func FuzzEvents(f *testing.F) {
	for _, c := range eventCases {
		f.Add(c.event, []byte(eventStart+c.rest))
	}
	f.Fuzz(func(t *testing.T, event string, body []byte) {
		if !json.Valid(body) {
			return
		}
		delivery := parsePayload(body).delivery(event, 1)
		for _, task := range delivery.Tasks {
			if task.Kind == "" || task.Installation == 0 {
				t.Errorf("got %#v", task)
			}
		}
		if delivery.Click != nil && len(delivery.Click.Digest) != 32 {
			t.Errorf("got %#v", delivery.Click)
		}
	})
}

func TestGiteaTellsOfADeletedPullRequest(t *testing.T) {
	deleted := parsePayload([]byte(`{"action": "deleted", "pull_request": {"number": 1}, "repository": {"full_name": "acme/site", "owner": {"id": 7}}}`))
	if tasks := deleted.giteaTasks("pull_request", 2); len(tasks) != 1 || tasks[0].Number != 1 {
		t.Errorf("it asks for %v", tasks)
	}
}
