package extract

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
)

// Test data, samples and templates are dormant: they are live only if something
// live runs or opens them. That may be any script of the repository, however
// long ago it was written.

// isDormant reports whether a file that nothing loads would declare something if it were loaded.
func isDormant(j job, found *findings) bool {
	return (j.fixture || j.template) && j.format != proseFormat && (len(found.refs)+len(found.gaps) > 0 || oneOf(fold(path.Base(j.as)), "settings.json", "config.toml")) ||
		j.fixture && j.client != nil
}

// mayRun reports, by path, whether a file is one through which a project runs things.
func mayRun(name string, f form) bool {
	switch base := fold(path.Base(name)); {
	case f.format == scriptFormat, f.format == batchFormat:
		return true
	case f.format == unnamedFormat:
		return isGitHook(name) || oneOf(path.Base(path.Dir(name)), "bin", "script", "scripts") || base == "jenkinsfile"
	case !f.format.isData():
		return false
	default:
		stem := strings.TrimPrefix(strings.TrimSuffix(base, path.Ext(base)), ".")
		return f.client != nil && f.client.name == actions || strings.HasSuffix(base, ".code-workspace") || oneOf(stem,
			"package", "deno", "composer", "tasks", "devcontainer", "taskfile", "lefthook", "pre-commit-config", "gitlab-ci", "gitpod", "mise", "azure-pipelines")
	}
}

// scouts returns a job for each file that could wake dormant ones and has not been read.
func (r *repository) scouts() (jobs []job, gaps []scan.Gap) {
	asked := map[string]bool{}
	for _, file := range r.asked {
		asked[file.Path] = r.waking
	}
	for _, entry := range r.index() {
		if asked[entry.Path] || entry.Mode == scan.Submodule || strings.Contains(entry.folded, "node_modules/") {
			continue
		}
		if f := classify(entry.Path); !f.fixture && !f.template && (mayRun(entry.Path, f) || isDotenv(entry.Path, f)) {
			jobs = append(jobs, job{file: entry.File, as: entry.Path, form: f})
		}
	}
	if len(jobs) > maxScouts {
		slices.SortStableFunc(jobs, func(a, b job) int { return strings.Count(a.as, "/") - strings.Count(b.as, "/") })
		gaps = append(gaps, scan.Gap{What: fmt.Sprintf("%d scripts and manifests", len(jobs)-maxScouts), Expected: true,
			Why: fmt.Sprintf("only %d are searched for what runs test data; a scan of the whole tree reads them all", maxScouts)})
	}
	return jobs[:min(len(jobs), maxScouts)], gaps
}

// wake returns a job that reads a dormant file as a live one, in its own format.
func wake(file scan.File, via, cwd string) (j job, dormant bool) {
	j = job{file: file, as: file.Path, form: classify(file.Path), via: via, cwd: cwd}
	dormant = j.fixture && j.format != unreadFormat
	j.fixture = false
	return j, dormant
}

// wakeLaunchers wakes the files that live subjects start.
func (r *repository) wakeLaunchers(f *findings) {
	started := func(ref *scan.Ref) {
		for _, launcher := range ref.Launch.Files {
			if !ref.Live() || launcher.Content == "" || !mentionsSample(launcher.Path) {
				continue
			}
			for _, file := range r.resolve(launcher.Path).files {
				if j, dormant := wake(file, ref.At.File, ""); dormant && !j.format.isData() {
					f.further = append(f.further, j)
				}
			}
		}
	}
	for i := range f.refs {
		started(&f.refs[i].Ref)
	}
	for i := range f.others {
		started(&f.others[i].Ref)
	}
}

// mentionsSample is the cheap test that a text could name a dormant file.
func mentionsSample(text string) bool {
	return containsAny(strings.ToLower(text), "test", "fixture", "mock", "snapshot", "spec", "e2e", "example", "sample", "demo",
		"cookbook", "tutorial", "snippets", "benchmarks", "template", ".tmpl", ".dist", ".bak")
}
