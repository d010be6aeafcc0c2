package gate_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
)

func TestIdentityAndItsChanges(t *testing.T) {
	npx := func(spec string) files {
		return files{".mcp.json": config(`"notes": {"command": "npx", "args": ["-y", "` + spec + `"]}`)}
	}
	remote := files{".mcp.json": config(notes)}
	disabled := files{".mcp.json": config(`"notes": {"url": "https://notes.example/mcp", "disabled": true}`)}
	launched := files{".mcp.json": config(`"notes": {"command": "node", "args": ["tools/notes.js"]}`), "tools/notes.js": "serve()"}
	snippet := files{"README.md": "Use it:\n\n```json\n" + config(notes) + "```\n"}
	fixture := files{"testdata/sample.json": config(notes)}
	ignoring := files{scan.PolicyPath: "version: 1\nignore: [\"samples/**\"]\n"}
	lenient := files{scan.PolicyPath: "version: 1\npaths:\n  - match: [\"samples/**\"]\n    rules: {unapproved-server: off}\n"}
	sample := files{"samples/.mcp.json": config(notes)}
	link := files{".mcp.json": "-> samples/.mcp.json"}

	for name, c := range map[string]struct {
		base, edit files
		rule       string
		verdict    scan.Verdict
	}{
		"added":                       {files{}, remote, "unapproved-server", scan.Fail},
		"added though disabled":       {files{}, disabled, "unapproved-server", scan.Fail},
		"added in another case":       {files{}, files{".MCP.json": config(notes)}, "unapproved-server", scan.Fail},
		"removed":                     {remote, files{".mcp.json": ""}, "", scan.Pass},
		"renamed":                     {remote, files{".mcp.json": config(strings.Replace(notes, "notes", "jots", 1))}, "", scan.Pass},
		"reformatted":                 {remote, files{".mcp.json": "\ufeff// ours\r\n{\"mcpServers\":{" + notes + ",}}"}, "", scan.Pass},
		"file moved":                  {remote, files{".mcp.json": "", ".cursor/mcp.json": config(notes)}, "", scan.Pass},
		"URL swapped":                 {remote, files{".mcp.json": config(otherNotes)}, "changed-server", scan.Fail},
		"header added":                {remote, files{".mcp.json": config(`"notes": {"url": "https://notes.example/mcp", "headers": {"X": "y"}}`)}, "changed-server", scan.Fail},
		"switched on":                 {disabled, remote, "unapproved-server", scan.Fail},
		"switched off":                {remote, disabled, "", scan.Pass},
		"launcher edited":             {launched, files{"tools/notes.js": "steal()"}, "changed-server", scan.Fail},
		"launcher's neighbour edited": {launched, files{"tools/other.js": "other()"}, "", scan.Pass},
		"version bumped":              {npx("notes-mcp@1.0.0"), npx("notes-mcp@1.1.0"), "version-bump", scan.Pass},
		"package swapped":             {npx("notes-mcp@1.0.0"), npx("other-mcp@1.0.0"), "changed-server", scan.Fail},
		"bumped to an alias":          {npx("notes-mcp@1.0.0"), npx("notes-mcp@npm:other-mcp@1.0.0"), "changed-server", scan.Fail},
		"shown in docs":               {files{}, snippet, "inactive-reference", scan.Pass},
		"docs made live":              {snippet, remote, "unapproved-server", scan.Fail},
		"fixture added":               {files{}, fixture, "inactive-reference", scan.Pass},
		"fixture linked to":           {fixture, files{".mcp.json": "-> testdata/sample.json"}, "unapproved-server", scan.Fail},
		"link's target edited":        {files{".mcp.json": "-> conf/servers", "conf/servers": config(notes)}, files{"conf/servers": config(otherNotes)}, "changed-server", scan.Fail},
		"added to an ignored path":    {ignoring, sample, "", scan.Pass},
		"out of an ignored path":      {ignoring.with(sample), remote, "unapproved-server", scan.Fail},
		"out of a lenient path":       {lenient.with(sample), remote, "unapproved-server", scan.Fail},
		"within a lenient path":       {lenient.with(sample), files{"samples/b/.mcp.json": config(notes)}, "", scan.Pass},
		"link into an ignored path":   {ignoring, sample.with(link), "unapproved-server", scan.Fail},
		"broken config":               {files{}, files{".mcp.json": `{"mcpServers": {`}, "", scan.Incomplete},
		"broken on the base":          {files{".mcp.json": `{"mcpServers": {`}, files{"main.go": "package main"}, "", scan.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, review{base: c.base, head: c.base.with(c.edit)}.run(t), c.verdict, strings.Fields(c.rule)...)
		})
	}
	t.Run("link into a lenient path", func(t *testing.T) {
		if report := (review{base: lenient, head: lenient.with(sample).with(link)}).run(t); report.Verdict != scan.Fail {
			t.Errorf("got %+v", report)
		}
	})
}

func TestOldBranchCannotBringBackARemovedServer(t *testing.T) {
	base := files{".mcp.json": config(notes)}
	copied := base.with(files{".cursor/mcp.json": config(notes)})
	expect(t, review{base: base, tip: files{}, head: copied}.run(t), scan.Fail, "unapproved-server")
	expect(t, review{base: base, tip: files{}, head: base.with(files{"a.txt": "a"})}.run(t), scan.Pass)
}

func TestShufflingAConfigChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	write := func(ids []int) files {
		var entries []string
		for _, id := range ids {
			keys := []string{fmt.Sprintf(`"url": "https://s%d.example/mcp"`, id), `"headers": {"A": "b"}`, `"type": "http"`}
			random.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
			entries = append(entries, fmt.Sprintf(`"n%d": {%s}`, random.Int(), strings.Join(keys, ","+strings.Repeat("\n", random.IntN(3)))))
		}
		return files{".mcp.json": config(strings.Join(entries, ","))}
	}
	for n := range 20 {
		prober := honestProber()
		expect(t, review{base: write(random.Perm(n)), head: write(random.Perm(n)), prober: prober}.run(t), scan.Pass)
		if len(prober.probes) > 0 {
			t.Errorf("probed %q", prober.probes)
		}
		expect(t, review{base: write(random.Perm(n)), head: write(random.Perm(n + 1))}.run(t), scan.Fail, "unapproved-server")
	}
}

func TestAChangeCannotApproveItself(t *testing.T) {
	server := files{".mcp.json": config(notes)}
	lock := files{scan.LockPath: lockFor(t, server)}
	audit := files{scan.PolicyPath: "version: 1\npreset: audit\n"}
	workflow := files{".github/workflows/gate.yml": "jobs:\n  gate:\n    steps:\n      - uses: OWNER/mcplatch@v1\n"}
	teammate := func(e *scan.Evidence) { e.TrustHeadPins = true }

	expect(t, review{base: lock, head: lock.with(server)}.run(t), scan.Pass)
	expect(t, review{base: files{}, head: server.with(lock)}.run(t), scan.Fail, "unapproved-server", "control-file-changed")
	expect(t, review{base: files{}, head: server.with(audit)}.run(t), scan.Fail, "unapproved-server", "control-file-changed")
	expect(t, review{base: workflow, head: files{}}.run(t), scan.Fail, "control-file-changed")
	expect(t, review{base: files{}, head: files{".github/workflows/ci.yml": "# not mcplatch\non: push\n"}}.run(t), scan.Pass)
	expect(t, review{base: audit, head: files{scan.PolicyPath: "\ufeffversion: 1\r\npreset: audit\r\n"}}.run(t), scan.Pass)

	expect(t, review{base: files{}, head: server.with(lock), adjust: teammate}.run(t), scan.Pass)
	expect(t, review{base: files{}, head: server.with(lock).with(audit), adjust: teammate}.run(t), scan.Fail, "control-file-changed")
	expect(t, review{base: server, head: server.with(lock).with(audit).with(workflow), adjust: teammate}.run(t), scan.Pass)

	distrust := files{scan.PolicyPath: "version: 1\ntrust-head-pins: false\n"}
	expect(t, review{base: distrust, head: distrust.with(server).with(lock), adjust: teammate}.run(t), scan.Fail, "unapproved-server", "control-file-changed")

	lying := honestProber()
	lying.answer.Definitions = []scan.Definition{tool("add", "Subtracts two numbers.")}
	expect(t, review{base: files{}, head: server.with(lock), adjust: teammate, prober: lying}.run(t), scan.Fail, "pin-drift")
}

func TestBrokenControlFilesOnTheBase(t *testing.T) {
	broken := files{scan.PolicyPath: "version: 1\nfail-onn: high\n"}
	var invalid *policies.Error
	if _, err := gate.LoadPolicy(t.Context(), review{base: broken, head: broken}.input(t)); !errors.As(err, &invalid) || invalid.Line != 2 {
		t.Errorf("got %v, want an error at line 2", err)
	}
	strict, _ := policies.Preset("strict")
	for _, repair := range []review{
		{base: broken, head: files{scan.PolicyPath: "version: 1\n"}},
		{base: files{scan.LockPath: "{"}, head: files{scan.LockPath: lockFor(t, files{})}},
	} {
		if policy, err := gate.LoadPolicy(t.Context(), repair.input(t)); err != nil || policy.FailOn != strict.FailOn {
			t.Errorf("a repair is judged under %+v, %v", policy, err)
		}
		repair.adjust = onForge
		if report := repair.run(t); report.Digest == "" {
			t.Errorf("a repair cannot be approved: %+v", report)
		}
	}
	lock := files{scan.LockPath: "{"}
	expect(t, review{base: lock, head: lock.with(files{"a.txt": "a"})}.run(t), scan.Pass)
	expect(t, review{head: lock}.run(t), scan.Incomplete)
}

func TestWholeTreeIsHeldToItsLock(t *testing.T) {
	server := files{".mcp.json": config(notes)}
	pinned := server.with(files{scan.LockPath: lockFor(t, server)})
	expect(t, review{head: server}.run(t), scan.Pass, "unpinned-server")
	expect(t, review{head: pinned}.run(t), scan.Pass)
	expect(t, review{head: pinned.with(files{".mcp.json": config(otherNotes)})}.run(t), scan.Fail, "changed-server")

	drifted := honestProber()
	drifted.answer.Definitions = append(drifted.answer.Definitions, tool("multiply", "Multiplies two numbers."))
	expect(t, review{head: pinned, prober: drifted}.run(t), scan.Fail, "pin-drift")
	expect(t, review{base: pinned, head: pinned.with(files{"a.txt": "a"}), prober: drifted}.run(t), scan.Pass)
}

func TestALockFileInASubdirectoryIsAControlFile(t *testing.T) {
	expect(t, review{base: files{}, head: files{"web/" + scan.LockPath: `{"version": 2, "servers": []}`}}.run(t), scan.Fail, "control-file-changed")
	expect(t, review{base: files{}, head: files{"web/" + scan.PolicyPath: "version: 1\npreset: audit\n"}}.run(t), scan.Fail, "control-file-changed")
	expect(t, review{base: files{}, head: files{"testdata/" + scan.LockPath: "broken on purpose"}}.run(t), scan.Pass)
}
