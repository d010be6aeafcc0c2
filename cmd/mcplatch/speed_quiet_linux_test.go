//go:build external

package main

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcplatch/forge/githubtest"
	"mcplatch/internal/external"
	"mcplatch/internal/scratchgit"
)

// quietEdits are to files that no agent is handed, by the name of a branch.
var quietEdits = [][2]string{{"source", "src/part0/file0.py"}, {"document", "README.md"}, {"script", "scripts/build.sh"}}

// BenchmarkQuietChange judges changes that hand nothing to an agent, on the command line and in the
// Action, whose host answers at once or after a delay. The baseline is the binary that BASELINE names,
// such as an earlier release, or else start-up.
// The fake lets a token make 1,000 requests, so keep -benchtime to 50x.
func BenchmarkQuietChange(b *testing.B) {
	binary := buildProduct(b)
	against := func(b *testing.B, env []string, args ...string) {
		baseline := contender{args: []string{binary, "version"}}
		if earlier := os.Getenv("BASELINE"); earlier != "" {
			baseline = contender{args: append([]string{earlier}, args...), env: env}
		}
		race(b, contender{args: append([]string{binary}, args...), env: env}, baseline)
	}
	b.Setenv("MCPLATCH_TEST_DATA", "none") // or the time would include the fake's checks against the API's description
	server := githubtest.New(b)
	published := realSkills(b)
	for _, skills := range []int{0, 10, 100, 400} {
		files := projectWithSkills(published[:skills])
		local, hosted := scratchgit.New(b.TempDir()), server.Repo(fmt.Sprint("acme/app", skills), files)
		local.Commit(files)
		local.Git("gc")
		for _, edit := range quietEdits {
			branch, change := edit[0], map[string]string{edit[1]: files[edit[1]] + "# The end.\n"}
			local.Git("checkout", "-b", branch, "main")
			local.Commit(change)
			dir := b.TempDir()
			event, pull := filepath.Join(dir, "event.json"), hosted.Open(githubtest.Proposal{Author: "stranger", Fork: true, Files: change})
			if err := errors.Join(local.Err(), os.WriteFile(event, pull.Event("pull_request", "opened"), 0o600)); err != nil {
				b.Fatal(err)
			}
			b.Run(fmt.Sprintf("scan/%d skills/%s", skills, branch), func(b *testing.B) {
				against(b, nil, "scan", local.Dir, "--base", "main", "--head", branch, "--probe", "off")
			})
			for _, latency := range []time.Duration{0, 25 * time.Millisecond} {
				b.Run(fmt.Sprintf("action/%v/%d skills/%s", latency, skills, branch), func(b *testing.B) {
					defer server.Inject(githubtest.Fault{Before: func() { time.Sleep(latency) }})()
					against(b, []string{"GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH=" + event, "GITHUB_API_URL=" + server.URL,
						"GITHUB_GRAPHQL_URL=" + server.URL + "/graphql",
						"INPUT_GITHUB_TOKEN=" + server.Token(githubtest.Access{}), "RUNNER_TEMP=" + dir}, "action")
				})
			}
		}
	}
}

// realSkills returns the main files of published skills, one for each name, in a fixed but mixed order.
// Generated ones would flatter: they are so alike that git hardly has to unpack them.
func realSkills(b *testing.B) []string {
	root, byName := os.DirFS(external.Skills(b)), map[string]string{}
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if folder := path.Base(path.Dir(name)); err == nil && path.Base(name) == "SKILL.md" && byName[folder] == "" {
			var text []byte
			text, err = fs.ReadFile(root, name)
			byName[folder] = string(text)
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b string) int {
		return cmp.Compare(crc32.ChecksumIEEE([]byte(a)), crc32.ChecksumIEEE([]byte(b)))
	})
}

// projectWithSkills has 100 source files. With skills it has a server too.
func projectWithSkills(skills []string) map[string]string {
	files := map[string]string{"scripts/build.sh": "make\n"}
	for i := range 40 {
		files["README.md"] += fmt.Sprintf("## Step %d\n\nOpen `src/part%d` and read what it says about the build. If a test fails, correct the code and run the tests again.\n\n", i, i*7%100)
	}
	for i := range 100 {
		files[fmt.Sprintf("src/part%d/file%[1]d.py", i)] = strings.Repeat(fmt.Sprintln("x =", i), 30)
	}
	for i, text := range skills {
		files[".mcp.json"] = `{"mcpServers": {"wiki": {"url": "https://wiki.example/mcp"}}}`
		files[fmt.Sprintf(".claude/skills/task%d/SKILL.md", i)] = text
	}
	return files
}
