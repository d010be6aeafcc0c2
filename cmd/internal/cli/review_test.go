package cli

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"mcplatch/forge/githubtest"
)

func runReview(args ...string) (status int, output string) {
	var out bytes.Buffer
	return Main(append([]string{"review"}, args...), strings.NewReader(""), &out, &out), out.String()
}

func TestReviewOnGitHub(t *testing.T) {
	t.Chdir(t.TempDir())
	server := githubtest.New(t)
	t.Setenv(tokenVariable, server.Token(githubtest.Access{})+"\n")
	repo := server.Repo("acme/app", githubtest.Files{"lax.yml": "version: 1\npreset: audit\n", "boxed.yml": "version: 1\nprobe: {sandbox: true}\n", "broken.yml": "fail-onn: 1\n"})
	repo.Grant("maintainer", "write")
	pull := repo.Open(githubtest.Proposal{Author: "stranger", Fork: true, Files: githubtest.Files{
		".mcp.json": `{"mcpServers": {"notes": {"command": "npx", "args": ["-y", "notes-server@1.2.3"]}}}`,
	}})
	expect := func(want int, says string, flags ...string) {
		t.Helper()
		args := []string{"--forge", "github", "--api-url", server.URL, "--repository", repo.Name, "--pull", strconv.Itoa(pull.Number)}
		if status, output := runReview(append(args, flags...)...); status != want || !strings.Contains(output, says) {
			t.Errorf("%q: exit status %d, want %d and %q in:\n%s", flags, status, want, says, output)
		}
	}
	expect(1, "notes", "--comment=false", "--status=false", "--label=false", "--upload-sarif=false")
	if len(pull.Comments())+len(repo.Statuses(pull.Head()))+len(pull.Labels())+len(repo.Uploads()) > 0 {
		t.Error("something was published though all was turned off")
	}
	expect(0, "", "--policy", "lax.yml")
	expect(1, "overrules", "--policy", "lax.yml", "--minimum-policy", "default")
	expect(1, "comes from a fork", "--policy", "boxed.yml")
	expect(2, "broken.yml", "--policy", "broken.yml")
	expect(3, "has no pull request 99", "--pull", "99")
	expect(3, `"incomplete"`, "--repository", "acme/other", "--format", "json")
	expect(1, `"fail"`, "--format", "json")

	pull.Comment("maintainer", regexp.MustCompile(`/mcplatch approve \w+`).FindString(pull.Comments()[0].Body))
	expect(0, "maintainer")
	statuses := repo.Statuses(pull.Head())
	if len(pull.Comments()) != 2 || statuses[len(statuses)-1].State != "success" {
		t.Errorf("%d comments, and the statuses %+v", len(pull.Comments()), statuses)
	}
	pull.Close()
	expect(0, "nothing was published")
}

func TestReviewNamesWrongUsageBeforeAnyRequest(t *testing.T) {
	server := githubtest.New(t)
	whole := "--forge github --api-url " + server.URL + " --repository acme/app --pull 1 "
	t.Setenv(tokenVariable, " ")
	if status, output := runReview(strings.Fields(whole)...); status != 2 || !strings.Contains(output, tokenVariable+" is not set") {
		t.Errorf("without a token: %d, %s", status, output)
	}
	t.Setenv(tokenVariable, "token")
	for args, says := range map[string]string{
		"":                          "--forge github or",
		"--forge gitlab":            "use one of github, gitea",
		"--forge gitea":             "--api-url https://HOST/api/v1",
		whole + "--repository=":     "--repository OWNER/NAME",
		whole + "--repository app":  "write it as owner/name",
		whole + "--pull -1":         "--pull N",
		whole + "--head main":       "whole id",
		whole + "--policy ../a.yml": "outside the repository",
		whole + "--registry npm":    "registry",
		whole + "--api-url " + server.URL + "/api/v1": "use --forge gitea",
	} {
		if status, output := runReview(strings.Fields(args)...); status != 2 || !strings.Contains(output, says) {
			t.Errorf("%q: exit status %d, want 2 and %q in: %s", args, status, says, output)
		}
	}
	if asked := server.Requests(); len(asked) > 0 {
		t.Errorf("%d requests were sent", len(asked))
	}
}
