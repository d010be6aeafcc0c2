package compat_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcplatch/forge/git"
	"mcplatch/forge/githubtest"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/extract"
	"mcplatch/scan/gate"
	"mcplatch/scan/pin"
)

func references(t *testing.T, files map[string]string) []scan.Ref {
	t.Helper()
	tree, err := git.Dir(unpack(t, files))
	must(t, err)
	var all []scan.File
	for _, name := range slices.Sorted(maps.Keys(files)) {
		all = append(all, scan.File{Path: name})
	}
	inventory, err := extract.Read(t.Context(), tree, all)
	must(t, err)
	return inventory.Refs
}

// Lock files and allow lists hold identities and lineages.
func TestIdentitiesAreFrozen(t *testing.T) {
	holds(t, "the identities", stored(t, "identities.json"), identities(t))
}

func identities(t *testing.T) []byte {
	digests := map[string]map[string]string{}
	for _, ref := range references(t, storedFiles(t, "identities.txtar", "")) {
		digests[ref.At.File+" "+ref.Name] = map[string]string{"identity": ref.Identity, "lineage": ref.Lineage}
	}
	data, err := json.Marshal(digests)
	must(t, err)
	return data
}

// Suppressions and code scanning alerts hold the ids of findings, and comments hold approval digests.
func TestFindingIDsAndApprovalDigestsAreFrozen(t *testing.T) {
	for name, released := range decode[map[string]json.RawMessage](t, stored(t, "changes.json")) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			holds(t, "the report", released, review(t, name))
		})
	}
}

// review has the Action judge one directory of changes.txtar as a pull request, and returns the report.
func review(t *testing.T, change string) []byte {
	gh := githubtest.New(t)
	repo := gh.Repo("acme/site", storedFiles(t, "changes.txtar", "base/"))
	pull := repo.Open(githubtest.Proposal{Author: "newcomer", Fork: true, Files: storedFiles(t, "changes.txtar", change+"/")})
	dir := unpack(t, map[string]string{"event.json": string(pull.Event("pull_request_target", "opened"))})
	cmd := command(t, dir, "action")
	cmd.Env = append(cmd.Env,
		"GITHUB_API_URL="+gh.URL, "GITHUB_REPOSITORY="+repo.Name, "GITHUB_EVENT_NAME=pull_request_target", "GITHUB_EVENT_PATH=event.json", "RUNNER_TEMP="+dir,
		"INPUT_GITHUB_TOKEN="+gh.Token(githubtest.Access{}), "INPUT_PROBE=off", "INPUT_FORMAT=json", "INPUT_OUTPUT=report.json")
	output(t, cmd)
	report, err := os.ReadFile(filepath.Join(dir, "report.json"))
	must(t, err)
	return report
}

func TestFindingIDsOfToolListsAreFrozen(t *testing.T) {
	holds(t, "the report", stored(t, "tools.json"), inspectTools(t))
}

func inspectTools(t *testing.T) []byte {
	return run(t, unpack(t, storedFiles(t, "tools.txtar", "")), strings.Fields("inspect after.json --against before.json --format json")...)
}

// An approval also covers what the server offered. A live server's port would
// change its identity from run to run, so the pinned definitions stand in for a probe.
func TestTheApprovalDigestOfAProbedServerIsFrozen(t *testing.T) {
	lock, err := pin.Parse([]byte(storedFiles(t, "pinned.txtar", "")[scan.LockPath]))
	must(t, err)
	remote := slices.IndexFunc(lock.Pins, func(p scan.Pin) bool { return p.Name == "remote" })
	base, err := git.Dir(t.TempDir())
	must(t, err)
	head, err := git.Dir(unpack(t, remoteConfig("https://notes.example/mcp")))
	must(t, err)
	policy, _ := policies.Preset("default")
	added := []scan.Edit{{After: scan.File{Path: ".mcp.json"}}}
	evidence, err := gate.Collect(t.Context(), gate.Input{Base: base, MergeBase: base, Head: head, Edits: added}, policy)
	must(t, err)
	evidence.Scope = "acme/site#1"
	evidence.Servers[0].Observation = &scan.Observation{Definitions: lock.Pins[remote].Definitions, Listed: true}
	if got, released := gate.Decide(evidence, policy).Digest, "290d9a9e6d0cb4d34a25562ff4696dee"; got != released {
		t.Errorf("the digest is %s, and was %s", got, released)
	}
}
