package gate_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"mcplatch/policies"
	"mcplatch/scan/gate"
)

// controlsOf lists the control files among a change's edits.
func controlsOf(t *testing.T, base, head files) string {
	t.Helper()
	policy, _ := policies.Preset("default")
	evidence, err := gate.Collect(t.Context(), review{base: base, head: head}.input(t), policy)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, control := range evidence.Controls {
		names = append(names, control.At.File)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestACIFileIsAControlFileOnlyIfItRunsMcplatch(t *testing.T) {
	const gated, plain = "steps:\n  - run: mcplatch scan\n", "steps:\n  - run: make\n"
	for _, name := range []string{
		".github/workflows/a.yml", ".gitea/workflows/a.yaml", ".gitea/workflows/sub/a.yml", ".Forgejo/Workflows/a.YML", ".gitlab-ci.yml",
		"ci/scan.gitlab-ci.yml", ".woodpecker.yml", ".woodpecker/a.yaml", ".drone.yml", ".drone.star", ".circleci/config.yml",
		"azure-pipelines.yml", "ci/azure-pipelines-pr.yaml", ".azure-pipelines/a.yml", "bitbucket-pipelines.yml", "Jenkinsfile",
		"ci/Jenkinsfile.pr", ".buildkite/pipeline.yml", ".buildkite/hooks/pre-command", ".travis.yml",
	} {
		for what, c := range map[string]struct {
			base, head files
			want       string
		}{
			"edited":        {files{name: gated}, files{name: gated + "  - run: make\n"}, name},
			"added":         {files{}, files{name: gated}, name},
			"deleted":       {files{name: gated}, files{}, name},
			"taken out":     {files{name: gated}, files{name: plain}, name},
			"commented out": {files{name: gated}, files{name: "#" + strings.ReplaceAll(gated, "\n", "\n#")}, name},
			"unrelated":     {files{name: plain}, files{name: plain + "  - run: make test\n"}, ""},
			"new line ends": {files{name: gated}, files{name: "\ufeff" + strings.ReplaceAll(gated, "\n", "\r\n")}, ""},
		} {
			if got := controlsOf(t, c.base, c.head); got != c.want {
				t.Errorf("%s, %s: got %q, want %q", name, what, got, c.want)
			}
		}
	}
	for _, name := range []string{"deploy/app.yml", "docs/Jenkinsfile", "examples/.gitlab-ci.yml", "Jenkinsfile.md", "src/jenkinsfile_test.go", ".gitea/issue_template/a.yml", "web/.drone.yml"} {
		if got := controlsOf(t, files{}, files{name: gated}); got != "" {
			t.Errorf("%s counts as a control file", name)
		}
	}
}

func TestACommentDoesNotRunMcplatch(t *testing.T) {
	for line, runs := range map[string]bool{
		"# mcplatch runs elsewhere": false, "// see mcplatch": false, " * mcplatch": false, "/* mcplatch */": false,
		"sh 'make' // not mcplatch": false, "run: make # before mcplatch": false,
		"sh 'mcplatch scan' // gate": true, `run: echo " # "; mcplatch scan`: true, "/* gate */ sh 'mcplatch scan'": true,
		"uses: https://git.example/acme/MCPLATCH@v1": true, "*) mcplatch scan ;;": true,
	} {
		if got := controlsOf(t, files{}, files{"Jenkinsfile": line + "\n"}) != ""; got != runs {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func TestWhatGitLabIncludesIsAControlFile(t *testing.T) {
	const root, job = ".gitlab-ci.yml", "ci/jobs/gate.yml"
	const gated = "gate:\n  extends: .base\n  script: [mcplatch scan]\n"
	for _, include := range []string{
		"include: ci/jobs/gate.yml", "include: '/ci/jobs/gate.yml'", "include:\n  local: ./ci/jobs/gate.yml", "include:\n  - template: A.yml\n  - local: ci/**.yml",
		"include: ['ci/*/*.yml']", "include: ci/$KIND/gate.yml", "spec: {inputs: {}}\n---\ninclude: ci/jobs/gate.yml",
		"child:\n  trigger:\n    include: ci/jobs/gate.yml", ".a: &a ci/jobs/gate.yml\ninclude: [*a]\nb: {script: !reference [.c, script]}",
	} {
		base := files{root: include + "\n", job: gated}
		if got := controlsOf(t, base, base.with(files{job: "gate: {script: [exit 0]}\n"})); got != job {
			t.Errorf("%q: got %q", include, got)
		}
	}

	const top, list, templates = "include: [ci/all.yml, ci/base.yml]\ntest: {script: [make]}\n", "include: [ci/jobs/gate.yml, ci/all.yml]\n", ".base: {image: a}\n.other: {image: a}\n"
	base := files{root: top, "ci/all.yml": list, job: gated, "ci/base.yml": templates, "deploy/app.yml": "image: mcplatch\n"}
	for what, c := range map[string]struct {
		edit files
		want string
	}{
		"another job":                     {files{root: strings.Replace(top, "make", "make test", 1)}, ""},
		"another include":                 {files{root: strings.Replace(top, "]", ", ci/new.yml]", 1), "ci/new.yml": "new: {script: [make]}\n"}, ""},
		"another template":                {files{"ci/base.yml": ".base:\n  image: 'a' # as it was\n.other: {image: b}\n"}, ""},
		"a file that is not included":     {files{"deploy/app.yml": "image: mcplatch:2\n"}, ""},
		"the include is dropped":          {files{root: strings.Replace(top, "ci/all.yml, ", "", 1)}, root},
		"a nested include is dropped":     {files{"ci/all.yml": "include: []\n"}, "ci/all.yml"},
		"the include gets a rule":         {files{"ci/all.yml": "include: {local: ci/jobs/gate.yml, rules: [when: never]}\n"}, "ci/all.yml"},
		"the job is overridden":           {files{root: top + "gate: {allow_failure: true}\n"}, root},
		"the job's template is changed":   {files{"ci/base.yml": strings.Replace(templates, "image: a", "when: manual", 1)}, "ci/base.yml"},
		"the pipeline can't be read":      {files{root: "include: [\n"}, root},
		"a new include runs it once more": {files{"ci/base.yml": templates + "include: deploy/app.yml\n"}, "ci/base.yml"},
	} {
		if got := controlsOf(t, base, base.with(c.edit)); got != c.want {
			t.Errorf("%s: got %q, want %q", what, got, c.want)
		}
	}

	tabbed := files{root: "include:\n\t- ci/jobs/gate.yml\n", job: gated}
	if got := controlsOf(t, tabbed, tabbed.with(files{job: "gate: {}\n"})); got != job {
		t.Errorf("under a pipeline that cannot be read: got %q", got)
	}

	padded := files{root: "include: ['pad/*.yml', ci/all.yml]\n", "ci/all.yml": list, job: gated}
	for i := range 600 {
		padded[fmt.Sprintf("pad/%d.yml", i)] = "a: b\n"
	}
	without := maps.Clone(padded)
	delete(without, job)
	if got := controlsOf(t, padded, without); got != job {
		t.Errorf("past the limit of includes: got %q", got)
	}
}

func FuzzGitLabPipeline(f *testing.F) {
	f.Add("include: [a.yml, {local: '**.yml'}]\ngate: &g {extends: [.b, *g], trigger: {include: $A}}\n")
	f.Fuzz(func(t *testing.T, text string) {
		base := files{".gitlab-ci.yml": "include: a.yml\n", "a.yml": "gate: {script: [mcplatch scan]}\n"}
		got := controlsOf(t, base, base.with(files{".gitlab-ci.yml": text}))
		if !strings.Contains(text, "include") && !strings.ContainsAny(text, "\\\x00") && got == "" {
			t.Errorf("dropping the include went unnoticed in %q", text)
		}
	})
}
