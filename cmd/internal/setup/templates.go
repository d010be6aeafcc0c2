package setup

import (
	"embed"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Placeholder stands for the Action until the user names it. No commit has this
// SHA, so whoever owns the name, nothing can be fetched from it.
const Placeholder = "OWNER/mcplatch@0000000000000000000000000000000000000000"

const (
	mainWorkflow  = ".github/workflows/mcplatch.yml"
	defaultRunner = "ubuntu-latest"
)

var (
	//go:embed templates/workflows
	templates embed.FS
	//go:embed templates/mcplatch.yml
	policy string
)

type file struct{ name, contents string }

func workflows(action, branch, runner string) ([]file, error) {
	if !regexp.MustCompile(`^\w[\w.-]*(/[\w.-]+)+@\w[\w./-]*$`).MatchString(action) {
		return nil, fmt.Errorf("--action %q is not OWNER/REPO@REF", action)
	}
	runsOn, err := runnerLabels(runner)
	if err != nil {
		return nil, err
	}
	// A branch filter is a pattern, in which these characters must be escaped.
	filter := strconv.Quote(regexp.MustCompile(`[*?+\[\]!\\]`).ReplaceAllString(branch, `\$0`))
	fill := strings.NewReplacer("uses: ACTION", "uses: "+action, "runs-on: "+defaultRunner, "runs-on: "+runsOn, "[BRANCH]", "["+filter+"]", "\r\n", "\n")
	var files []file
	for _, name := range []string{"mcplatch.yml", "mcplatch-status.yml", "mcplatch-signal.yml", "mcplatch-watch.yml"} {
		template, err := templates.ReadFile(path.Join("templates/workflows", name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{path.Join(".github/workflows", name), fill.Replace(string(template))})
	}
	return files, nil
}

// actionIn finds the Action's reference in a workflow, so that a second run
// does not put the placeholder back.
func actionIn(workflow []byte) string {
	match := regexp.MustCompile(`(?im)^[ -]*uses: *["']?(\w[\w./-]*mcplatch[\w./-]*@\w[\w./-]*)`).FindSubmatch(workflow)
	if match == nil {
		return ""
	}
	return string(match[1])
}

// runnerLabels writes labels that are separated by commas as a job's runs-on.
func runnerLabels(runner string) (string, error) {
	if !regexp.MustCompile(`^\w[\w.-]*(, *\w[\w.-]*)*$`).MatchString(runner) {
		return "", fmt.Errorf("--runner %q is not a runner's label, or several with commas between them, such as self-hosted,linux", runner)
	}
	if labels := strings.Split(strings.ReplaceAll(runner, " ", ""), ","); len(labels) > 1 {
		return "[" + strings.Join(labels, ", ") + "]", nil
	}
	return runner, nil
}

// runnerIn finds a workflow's runner, so that a second run keeps it.
func runnerIn(workflow []byte) string {
	match := regexp.MustCompile(`(?m)^ *runs-on: *\[?(\w[\w.-]*(?:, *\w[\w.-]*)*)\]?\s*$`).FindSubmatch(workflow)
	if match == nil {
		return ""
	}
	return string(match[1])
}

func pinnedToCommit(action string) bool {
	return regexp.MustCompile(`@[0-9a-f]{40}$`).MatchString(action)
}
