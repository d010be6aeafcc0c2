package gate

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pipelinePlaces are where CI services look for their steps, in lower case.
var pipelinePlaces = []string{
	".github/workflows/*.{yml,yaml}",
	".{gitea,forgejo}/workflows/**/*.{yml,yaml}",
	"**/*.gitlab-ci.{yml,yaml}",
	".woodpecker.{yml,yaml}", ".woodpecker/**/*.{yml,yaml}",
	".drone.{yml,yaml,star,jsonnet}",
	".circleci/**/*.{yml,yaml}",
	"**/{,.}azure-pipelines*.{yml,yaml}", "{.azure-pipelines,azure-pipelines,.azuredevops,.pipelines}/**/*.{yml,yaml}",
	"bitbucket-pipelines.{yml,yaml}",
	"**/jenkinsfile", "**/jenkinsfile[.-]*", "**/*.jenkinsfile",
	"{.buildkite,buildkite}/**/*.{yml,yaml,json,sh}", ".buildkite/hooks/*", "buildkite.{yml,yaml,json}",
	".{travis,cirrus,appveyor,build}.yml", "appveyor.yml", "{cloudbuild,buildspec}.{yml,yaml}",
	".{semaphore,tekton,builds}/*.{yml,yaml}",
}

// isPipeline reports whether a CI service runs the file because of where it is.
func isPipeline(name string) bool {
	name = strings.ToLower(name)
	// Most files are ruled out without trying each pattern.
	if !isYAML(name) && !strings.HasPrefix(name, ".drone.") && !strings.Contains(name, "jenkinsfile") && !strings.Contains(name, "buildkite") {
		return false
	}
	sample := slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(dir string) bool {
		return slices.Contains([]string{"testdata", "fixtures", "node_modules", "vendor", "docs", "examples"}, dir)
	})
	return path.Ext(name) != ".md" && slices.ContainsFunc(pipelinePlaces, func(place string) bool {
		return doublestar.MatchUnvalidated(place, name) && (!sample || !strings.HasPrefix(place, "**"))
	})
}

func isYAML(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yml" || extension == ".yaml"
}

// runsMcplatch reports whether a pipeline names mcplatch outside its comments.
func runsMcplatch(pipeline []byte) bool {
	for line := range bytes.Lines(bytes.ToLower(pipeline)) {
		if before, _, named := bytes.Cut(line, []byte("mcplatch")); named && !opensComment(string(before)) {
			return true
		}
	}
	return false
}

// opensComment reports whether the rest of a line that starts so is a comment, in YAML, a shell or Groovy.
func opensComment(start string) bool {
	start = strings.TrimLeft(start, " \t")
	for _, mark := range []string{"#", "//", "/*", "* "} {
		if strings.HasPrefix(start, mark) && !strings.Contains(start, "*/") {
			return true
		}
	}
	for _, mark := range []string{" #", " // "} {
		code, _, found := strings.Cut(start, mark)
		if found && strings.Count(code, `"`)%2 == 0 && strings.Count(code, "'")%2 == 0 {
			return true
		}
	}
	return false
}
