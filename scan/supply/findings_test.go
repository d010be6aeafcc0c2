package supply_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"mcplatch/scan"
)

func TestWhatABumpBrings(t *testing.T) {
	for _, c := range []struct {
		name      string
		old, next release
		npm, pypi string
	}{
		{name: "nothing"},
		{"an hour's age", release{}, release{Published: time.Now().Add(-time.Hour)}, "young-release", "young-release"},
		{"a week's age", release{}, release{Published: time.Now().AddDate(0, 0, -7)}, "", ""},
		{"a withdrawal", release{}, release{Withdrawn: "broken"}, "deprecated-release", "yanked-release"},
		{"the end of one", release{Withdrawn: "broken"}, release{}, "", ""},
		{"a script", release{}, release{Script: "node a.js"}, "new-install-script", "new-install-script"},
		{"another script", release{Script: "node a.js"}, release{Script: "node b.js"}, "new-install-script", ""},
		{"the same script", release{Script: "node a.js"}, release{Script: "node a.js"}, "", ""},
		{"no provenance", release{Provenance: true}, release{}, "lost-provenance", "lost-provenance"},
		{"provenance", release{}, release{Provenance: true}, "", ""},
		{"a publisher", release{Provenance: true, Publisher: "a/b"}, release{Provenance: true, Publisher: "c/d"}, "new-publisher", "new-publisher"},
		{"the same publisher", release{Provenance: true, Publisher: "a/b"}, release{Provenance: true, Publisher: "a/b"}, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			c.old.Version, c.next.Version = "1.0.0", "1.1.0"
			w.Publish("npm:@team/notes", c.old, c.next)
			w.Publish("pypi:team-notes", c.old, c.next)
			expect(t, w.change(config("npx -y @team/notes@1.0.0"), config("npx -y @team/notes@1.1.0")), scan.Pass, c.npm)
			expect(t, w.change(config("uvx Team_Notes==1.0"), config("uvx Team_Notes==1.1")), scan.Pass, c.pypi)
			// In a whole tree, the release before it stands in for the base's.
			expect(t, w.tree(config("npx -y @team/notes@1.1.0")), scan.Pass, c.npm)
		})
	}
}

func TestAMaintainerWhoHasPublishedBeforeIsNotNew(t *testing.T) {
	w := newWorld(t)
	w.Publish("npm:notes", release{Version: "0.9.0", Publisher: "second"}, release{Version: "1.0.0"},
		release{Version: "1.1.0", Publisher: "second"}, release{Version: "0.0.1", Publisher: "third"}, release{Version: "1.2.0", Publisher: "third"})
	expect(t, w.change(config("npx notes@1.0.0"), config("npx notes@1.1.0")), scan.Pass, "")
	expect(t, w.change(config("npx notes@1.0.0"), config("npx notes@1.2.0")), scan.Pass, "new-publisher")
}

func TestWhatAMirrorLacksIsUnknown(t *testing.T) {
	w := newWorld(t)
	w.Publish("npm:notes", release{Version: "1.0.0", Bare: true}, release{Version: "1.1.0", Bare: true})
	report := w.change(config("npx notes@1.0.0"), config("npx notes@1.1.0"))
	expect(t, report, scan.Pass, "")
	expectWords(t, report, "its age or its publisher")
}

func TestMissingReleases(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"npm:notes", "pypi:notes", "oci:library/notes"} {
		w.Publish(name, release{Version: "1.0.0"})
	}
	for _, start := range []string{"npx notes@", "uvx notes==", "docker run notes:"} {
		expect(t, w.change(config(start+"1.0.0"), config(start+"1.0.1")), scan.Pass, "missing-release")
		expect(t, w.tree(config(strings.Replace(start, "notes", "absent", 1)+"1.0.0")), scan.Pass, "missing-release")
	}
	private := w.change(config("npx private@1.0.0"), config("npx private@1.0.1"))
	expect(t, private, scan.Pass, "")
	expectWords(t, private, "neither this version nor the base's")
}

func TestAdvisoriesCountBySeverity(t *testing.T) {
	vector := func(v string) string { return `"severity": [{"type": "CVSS", "score": "CVSS:` + v + `"}]` }
	for _, c := range []struct {
		id, record, rule string
		verdict          scan.Verdict
	}{
		{"MAL-1", "", "malicious-package", scan.Fail},
		{"GHSA-1", `"aliases": ["MAL-1"]`, "malicious-package", scan.Fail},
		{"GHSA-1", `"database_specific": {"cwe_ids": ["CWE-506"]}`, "malicious-package", scan.Fail},
		{"MAL-1", `"withdrawn": "2026-01-01T00:00:00Z"`, "", scan.Pass},
		{"GHSA-1", `"database_specific": {"severity": "CRITICAL"}`, "severe-advisory", scan.Fail},
		{"GHSA-1", `"database_specific": {"severity": "MODERATE"}`, "moderate-advisory", scan.Pass},
		{"GHSA-1", `"database_specific": {"severity": "LOW"}`, "minor-advisory", scan.Pass},
		{"A-1", vector("3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N"), "severe-advisory", scan.Fail},   // 7.5
		{"A-1", vector("3.0/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N"), "moderate-advisory", scan.Pass}, // 6.1
		{"A-1", vector("3.1/AV:N/AC:H/PR:N/UI:N/S:U/C:L/I:N/A:N"), "minor-advisory", scan.Pass},    // 3.7
		{"A-1", vector("4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N"), "severe-advisory", scan.Fail},
		{"A-1", vector("9.9/nonsense"), "moderate-advisory", scan.Pass},
	} {
		w := newWorld(t)
		w.Publish("pypi:notes", release{Version: "1.0"}, release{Version: "1.1"})
		w.Advise(advisory{ID: c.id, Package: "pypi:notes", Versions: []string{"1.1"}, Record: c.record})
		expect(t, w.change(config("uvx notes==1.0"), config("uvx notes==1.1")), c.verdict, c.rule)
	}
}

func TestAdvisoriesArePagedAndMergedByAlias(t *testing.T) {
	w := newWorld(t)
	w.Publish("npm:notes", release{Version: "1.0.0"})
	for i := range 6 {
		w.Advise(advisory{ID: fmt.Sprint("A-", i), Package: "npm:notes", Versions: []string{"1.0.0"}, Record: `"aliases": ["CVE-1"]`})
	}
	w.Advise(advisory{ID: "B", Package: "npm:notes", Versions: []string{"1.0.0"}, Record: `"aliases": ["CVE-1"], "database_specific": {"severity": "HIGH"},
		"affected": [{"package": {"ecosystem": "npm", "name": "notes"}, "ranges": [{"events": [{"fixed": "2.0.1"}, {"fixed": "1.0.4"}, {"fixed": "0.9.1"}]}]}]`})
	report := w.tree(config("npx notes"))
	expect(t, report, scan.Fail, "severe-advisory")
	expectWords(t, report, "starts notes 1.0.0, which has the advisory A-0 (high, CVE-1, fixed in 1.0.4)")
}

func TestWhatTheBaseHasFailsNoChange(t *testing.T) {
	w := newWorld(t)
	w.Publish("npm:notes", release{Version: "1.0.0"}, release{Version: "1.1.0"})
	w.Publish("npm:other", release{Version: "1.0.0"}, release{Version: "1.1.0"})
	w.Advise(advisory{ID: "A", Package: "npm:notes", Versions: []string{"1.0.0", "1.1.0"}, Record: `"database_specific": {"severity": "HIGH"}`},
		advisory{ID: "MAL-1", Package: "npm:other", Versions: []string{"1.0.0", "1.1.0"}})
	base := config("npx notes@1.0.0", "npx other@1.0.0")
	expect(t, w.change(base, config("npx notes@1.1.0", "npx other@1.0.0")), scan.Pass, "")
	expect(t, w.change(base, config("npx notes@1.0.0", "npx other@1.0.0 --verbose")), scan.Fail, "") // it needs approval
	expect(t, w.change(base, config("npx notes@1.0.0", "npx other@1.1.0")), scan.Fail, "malicious-package")
}

func TestMalwareThatTheRegistryHasTakenDown(t *testing.T) {
	w := newWorld(t)
	w.Advise(advisory{ID: "MAL-1", Package: "npm:notes", Versions: []string{"1.0.0"}})
	expect(t, w.tree(config("npx notes@1.0.0")), scan.Fail, "malicious-package missing-release")
	w.Intercept(answering("/simple/", http.StatusOK, `{"files": [], "project-status": {"status": "quarantined"}}`))
	expect(t, w.tree(config("uvx notes")), scan.Fail, "malicious-package missing-release")
}

func TestAHooksPackageIsCheckedAndASnippetsIsNot(t *testing.T) {
	w := newWorld(t)
	w.Publish("npm:notes", release{Version: "1.0.0"})
	w.Advise(advisory{ID: "MAL-1", Package: "npm:notes", Versions: []string{"1.0.0"}})
	hook := w.tree(files{".claude/settings.json": `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "npx -y notes@1.0.0"}]}]}}`})
	expectWords(t, hook, "reported as malware")
	w.Requests()
	w.tree(files{"server.json": `{"name": "io.example/notes", "packages": [{"registryType": "npm", "identifier": "notes", "version": "2.0.0"}]}`})
	w.tree(files{"README.md": "```json\n" + config("npx notes@1.0.0")[".mcp.json"] + "\n```\n"})
	if requests := w.Requests(); requests != nil {
		t.Errorf("a manifest or a snippet caused %v", requests)
	}
}

func TestPinsAreAskedAboutAgain(t *testing.T) {
	for pkg, line := range map[string]string{"npm:notes": "npx notes@1.0.0", "pypi:notes": "uvx notes==1.0", "oci:team/notes": "docker run ghcr.io/team/notes:1.0.0"} {
		w := newWorld(t)
		w.Publish(pkg, release{Version: "1.0.0", Script: "build", Published: time.Now()})
		tree := w.pinned(config(line))
		expect(t, w.tree(tree), scan.Pass, "")
		w.Publish(pkg, release{Version: "1.0.0", Content: "other"})
		expect(t, w.tree(tree), scan.Fail, "replaced-package")
		expect(t, w.change(tree, with(tree, "README.md", "words")), scan.Pass, "")
	}
}

func TestANewAdvisoryFindsAnOldPin(t *testing.T) {
	w := newWorld(t)
	w.Publish("npm:notes", release{Version: "1.0.0"})
	tree := w.pinned(config("npx notes@1.0.0"))
	w.Advise(advisory{ID: "A", Package: "npm:notes", Versions: []string{"1.0.0"}, Record: `"database_specific": {"severity": "HIGH"}`})
	expect(t, w.tree(tree), scan.Fail, "severe-advisory")
}

func TestWhatMovesHonestlyDoesNotBlock(t *testing.T) {
	for _, c := range []struct {
		pkg, line   string
		then, today release
	}{
		{"npm:notes", "npx notes@latest", release{Version: "1.0.0"}, release{Version: "1.1.0"}},
		{"pypi:notes", "uvx notes==1.0", release{Version: "1.0"}, release{Version: "1.0", MoreFiles: []string{"-cp314-none-any.whl"}}},
		{"oci:library/notes", "docker run notes", release{Version: "latest"}, release{Version: "latest", Content: "other", Bare: true}},
	} {
		w := newWorld(t)
		w.Publish(c.pkg, c.then)
		tree := w.pinned(config(c.line))
		expect(t, w.tree(tree), scan.Pass, "")
		w.Publish(c.pkg, c.today)
		expect(t, w.tree(tree), scan.Pass, "moved-release")
	}
}

func TestVersionsAgainstThePinAndTheCalendar(t *testing.T) {
	w := newWorld(t)
	w.Publish("npm:notes", release{Version: "0.6.2"}, release{Version: "2026.8.31"}, release{Version: "2.3.0"})
	lock := w.pinned(config("npx notes@2026.8.31"))[scan.LockPath]
	moveTo := func(version string) *scan.Report {
		return w.tree(with(config("npx notes@"+version), scan.LockPath, lock))
	}
	expect(t, moveTo("0.6.2"), scan.Pass, "version-downgrade")
	expect(t, moveTo("2.3.0"), scan.Pass, "")
	expect(t, w.change(config("npx notes@2.3.0"), config("npx notes@2026.8.31")), scan.Pass, "version-downgrade")

	w.overrides.Packages = false
	w.Requests()
	expect(t, moveTo("2026.1.14"), scan.Pass, "version-downgrade")
	expect(t, moveTo("latest"), scan.Pass, "version-loosened")
	expectWords(t, moveTo("2.3.0"), "only their dates can tell")
	if requests := w.Requests(); requests != nil {
		t.Errorf("without being asked to: %v", requests)
	}
}

func TestFloatingVersionsAreResolved(t *testing.T) {
	w := newWorld(t)
	releases := []release{{Version: "1.0.0"}, {Version: "1.2.0"}, {Version: "1.3.0", Withdrawn: "broken"}, {Version: "3.0.0-rc1"}, {Version: "2.0.0"}}
	w.Publish("npm:notes", releases...)
	w.Publish("pypi:notes", release{Version: "1.0"}, release{Version: "1.2"}, release{Version: "1.3", Withdrawn: "broken"}, release{Version: "2.0rc1"})
	for line, want := range map[string]string{
		"npx notes": "2.0.0", "npx notes@latest": "2.0.0", "npx notes@^1.0.0": "1.2.0", "npx notes@1.3": "1.3.0", "npx notes@v1.0.0": "1.0.0", "npx notes@next": "",
		"uvx notes": "1.2", "uvx notes@latest": "1.2", "uvx notes[all]==1.0.*": "1.0", "uvx notes==1.3.0": "1.3", "uvx --from notes>=2.0rc1 notes": "2.0rc1",
	} {
		if got := w.checked(config(line))[0].Supply.Release; got.Version != want || got.Missing != (want == "") {
			t.Errorf("%s comes to %+v, want %q", line, got, want)
		}
	}
}

func TestAnotherRegistryIsNotVouchedFor(t *testing.T) {
	w := newWorld(t)
	w.Publish("npm:@team/notes", release{Version: "1.0.0"})
	w.Publish("pypi:notes", release{Version: "1.0.0"})
	const other, npx = "https://packages.example", "npx @team/notes@1.0.0"
	for _, tree := range []files{
		config("npx --registry " + other + " @team/notes@1.0.0"), config("npx --@team:registry=" + other + " @team/notes@1.0.0"),
		config("env npm_config_registry=" + other + " " + npx), config("npx --registry=${MIRROR} @team/notes@1.0.0"),
		with(config(npx), ".npmrc", "registry="+other), with(config(npx), ".npmrc", "@team:registry="+other),
		with(config(npx), ".claude/settings.json", `{"env": {"NPM_CONFIG_REGISTRY": "`+other+`"}}`),
		config("uvx -i " + other + " notes==1.0.0"), config("uvx --extra-index-url https://test.pypi.org/simple notes==1.0.0"),
		{".mcp.json": `{"mcpServers": {"a": {"command": "uvx", "args": ["notes==1.0.0"], "env": {"UV_DEFAULT_INDEX": "` + other + `"}}}}`},
	} {
		if supply := w.checked(tree)[0].Supply; supply.Pinned() != nil || len(supply.Gaps) != 1 || !strings.Contains(supply.Gaps[0].Why, "another registry") {
			t.Errorf("%v gives %+v", tree, supply)
		}
	}
	for _, tree := range []files{with(config(npx), "node_modules/@team/notes/index.js", ""), config("uvx --config-file uv.toml notes==1.0.0")} {
		expectWords(t, w.tree(tree), "may make it run something other")
	}
	for _, tree := range []files{
		config(npx + " --registry " + other), config("npx --registry https://registry.npmjs.org/ @team/notes@1.0.0"), config("env REGISTRY=" + other + " " + npx),
		with(config(npx), ".npmrc", "registry="+w.NPM+"/"), with(config(npx), ".npmrc", "@elsewhere:registry="+other), config("uvx --index-url " + w.PyPI + "/simple/ notes==1.0.0"),
	} {
		if supply := w.checked(tree)[0].Supply; supply.Pinned() == nil || supply.Gaps != nil {
			t.Errorf("%v gives %+v", tree, supply)
		}
	}
	// Most other registries are mirrors, so bad news about the name still counts.
	w.Advise(advisory{ID: "MAL-1", Package: "npm:@team/notes", Versions: []string{"1.0.0"}})
	expect(t, w.tree(with(config(npx), ".npmrc", "registry="+other)), scan.Fail, "malicious-package")
}
