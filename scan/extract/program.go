package extract

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/decode"
	"mcplatch/internal/jsontree"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

// A program is a repository file that an entry starts, or that steers what it starts.
type program struct {
	digest  string
	problem error // why it was not read, or not followed
	text    string
	runs    launch.Result  // of a shell script
	root    *jsontree.Node // of a package.json, deno.json or pyproject.toml
}

func digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

func (r *repository) program(file scan.File) program {
	return once(&r.programs, file.Path, func() (p program) {
		data, err := r.content(file)
		if err != nil && file.ID != "" {
			return program{digest: "git:" + file.ID, problem: err}
		} else if err != nil {
			return program{problem: err}
		}
		if bytes.IndexByte(data, 0) < 0 { // a checkout on Windows has other line ends
			data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		}
		p.digest = digest(data)
		if isLFSPointer(data) {
			return program{digest: p.digest, problem: r.inLFS()}
		}
		text, err := decode.Text(data)
		if err != nil {
			text = data // a shell reads on past bytes that are no text
		}
		if !r.keepOnce(p.digest, len(text)) {
			return program{problem: errFull}
		}
		p.text = string(text)
		base := fold(path.Base(file.Path))
		f := formatOf(base)
		if _, marked := installedPath(file.Path); marked {
			f = formatOf(strings.TrimSuffix(base, ".tmpl"))
		}
		manifest := oneOf(base, "package.json", "deno.json", "deno.jsonc", "pyproject.toml")
		script := f == scriptFormat || f == batchFormat || f == unnamedFormat && sniffUnnamed(base, text) == scriptFormat
		switch {
		case (manifest || script) && len(text) > maxParse:
			p.problem = fmt.Errorf("it is larger than %d MiB, so what it starts is unknown", maxParse>>20)
		case manifest:
			p.root, p.problem = parseLeniently(p.text, f)
			r.keep(countValues(p.root) * valueCost)
		case script && !strings.HasSuffix(base, "makefile") && !strings.HasSuffix(base, "justfile"):
			p.runs = launch.Script(p.text, f == batchFormat)
			p.runs.Tools = distinctTools(p.runs.Tools)
			r.keep((len(p.runs.Starts) + len(p.runs.Tools)) * valueCost)
		}
		return p
	})
}

// distinctTools spares each entry that starts a script its repeated commands. What is merely printed makes no difference.
func distinctTools(tools []launch.Tool) []launch.Tool {
	seen := map[string]bool{}
	return slices.DeleteFunc(tools, func(tool launch.Tool) bool {
		key := tool.Name
		if !tool.Is("echo printf") {
			key = toolKey(tool)
		}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func toolKey(tool launch.Tool) string {
	return strings.Join(append([]string{tool.Name, tool.Dir, tool.Spec}, tool.Args...), "\x00")
}

// parseLeniently returns what a document still says if it is broken. The error
// is for one that is past a limit.
func parseLeniently(text string, f format) (*jsontree.Node, error) {
	documents, err := parse(text, f)
	if fault, ok := errors.AsType[*jsontree.Error](err); ok && fault.Limit {
		return nil, errors.New(fault.Reason)
	}
	if len(documents) == 0 {
		return nil, nil
	}
	return documents[0], nil
}
