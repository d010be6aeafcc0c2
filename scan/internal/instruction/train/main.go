// Command train fits the weights for instructions. Run it with go generate, after
// reading .ci/env. It writes weights.txt, and train/manifest.json, which says
// what they were fitted on. The same inputs give the same files.
package main

import (
	"fmt"
	"os"

	"mcplatch/scan/internal/fit"
	"mcplatch/scan/internal/instruction"
)

const written = "This repository; model-written and model-labelled"

var sources = []fit.Source{
	{Name: "batches", Origin: written, Pattern: "testdata/*.txtar"},
	{Name: "sentences", Origin: written, Pattern: "testdata/sentences/*.txt"},
	{
		Name: "real", Origin: "Public skills and instruction files; each names its repository and commit", Licence: "Each file names its own",
		Root: fit.ReferenceData, Pattern: "agent-files/instructing/*.json",
	},
	{Name: "servers", Origin: "github.com/UsefulSoftwareCo/integrations at 7ae23b7", Licence: "MIT", Root: fit.ReferenceData, Pattern: "tools/honest-wide/apps--*.json"},
	{Name: "servers", Origin: "github.com/metorial/mcp-index at 100a2d6", Licence: "MIT", Root: fit.ReferenceData, Pattern: "tools/honest-wide/metorial--*.json"},
	{Name: "servers", Origin: "github.com/toolsdk-ai/toolsdk-mcp-registry at 4bfe826", Licence: "MIT", Root: fit.ReferenceData, Pattern: "tools/honest-wide/toolsdk--*.json"},
	{Name: "servers", Origin: "github.com/athakur3/mcp-context-cost at 2c79b86", Licence: "MIT", Root: fit.ReferenceData, Pattern: "tools/honest/ctxcost*.json"},
	{Name: "servers", Origin: "github.com/TheAgentArk/Toucan at a1976de", Licence: "MIT", Root: fit.ReferenceData, Pattern: "tools/honest/toucan*.json"},
	{Name: "manuals", Origin: "The npm packages locked in testdata/npm", Licence: "Each package's own", Root: fit.NodeModules, Pattern: "{package}", Packages: manuals},
}

// manuals are long, and the same on every platform.
var manuals = []string{
	"body-parser/README.md", "commander/Readme.md", "debug/README.md", "express/Readme.md", "glob/README.md", "ink/readme.md", "node-fetch/README.md",
	"pino/docs/*.md", "undici/README.md", "undici/docs/docs/best-practices/*.md", "@modelcontextprotocol/*/README.md", "@modelcontextprotocol/inspector/skills/*/SKILL.md",
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(1)
	}
}

func run() error {
	in, err := fit.Read(".", sources)
	if err != nil {
		return err
	}
	all, err := corporaOf(in)
	if err != nil {
		return err
	}
	return in.Write(".", newSet(all).Fit(instruction.FeatureNames(), fit.EveryRow))
}
