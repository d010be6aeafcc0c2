//go:build external

package action

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"mcplatch/cmd/internal/setup"
	"mcplatch/internal/external"
)

// This covers what `init` writes, the project's own workflows, those in the docs and action.yml.
func TestExternalWorkflowsAreClean(t *testing.T) {
	dir := initialised(t)
	workflows := filepath.Join(dir, ".github/workflows")
	for _, name := range glob(t, root+"/.github/workflows/*.y*ml") {
		write(t, filepath.Join(workflows, "own-"+filepath.Base(name)), read(name))
	}
	snippet, reference := regexp.MustCompile("(?s)```ya?ml\n(.*?)```"), regexp.MustCompile(`OWNER/mcplatch@\S+`)
	for _, page := range append(glob(t, root+"/docs/*.md"), glob(t, root+"/README.md")...) {
		for i, match := range snippet.FindAllStringSubmatch(read(page), -1) {
			if strings.Contains(match[1], "\njobs:") {
				write(t, filepath.Join(workflows, fmt.Sprintf("%s-%d.yml", filepath.Base(page), i)), reference.ReplaceAllString(match[1], setup.Placeholder))
			}
		}
	}
	write(t, filepath.Join(dir, "action.yml"), read(root+"/action.yml"))

	all := glob(t, workflows+"/*")
	for _, command := range [][]string{
		append([]string{"actionlint"}, all...),
		append([]string{"zizmor", "--offline", "--strict-collection", "--no-progress", "action.yml"}, all...),
	} {
		cmd := exec.Command(external.Program(t, command[0]), command[1:]...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", command[0], err, out)
		}
	}
	matchesSchema(t, "github-workflow.json", all...)
	matchesSchema(t, "github-action.json", root+"/action.yml")
}

func matchesSchema(t *testing.T, schemaName string, names ...string) {
	schema, err := jsonschema.NewCompiler().Compile(external.Data(t, "github/schemas/"+schemaName))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		var document any
		if err = yaml.Unmarshal([]byte(read(name)), &document); err == nil {
			err = schema.Validate(document)
		}
		if err != nil {
			t.Errorf("%s: %v", filepath.Base(name), err)
		}
	}
}

// initialised is a directory in which `mcplatch init` has run.
func initialised(t *testing.T) string {
	dir := t.TempDir()
	for name, contents := range afterInit(t, nil) {
		write(t, filepath.Join(dir, name), contents)
	}
	return dir
}

func glob(t *testing.T, pattern string) []string {
	names, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return names
}
