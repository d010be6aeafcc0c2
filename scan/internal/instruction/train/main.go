// Command train fits the weights for instructions. Run it with go generate, after
// reading .ci/env. It writes weights.txt, and train/manifest.json, which says
// what they were fitted on. The same inputs give the same files.
package main

import (
	"mcplatch/scan/internal/fit"
	"mcplatch/scan/internal/instruction"
)

const written = "This repository; model-written and model-labelled"

var sources = []fit.Source{
	{Name: "batches", Origin: written, Pattern: "testdata/*.txtar"},
	{Name: "sentences", Origin: written, Pattern: "testdata/sentences/*.txt"},
	{Name: "whole", Origin: written, Pattern: "testdata/whole/*.txtar"},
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
	{Name: "shipped", Origin: "The npm packages of testdata/skills.txt", Licence: "MIT; claude-mem Apache-2.0", Root: fit.Skills, Pattern: "{package}", Packages: shipped},
}

// shipped are the English instructions of each package, without its translations and copies.
var shipped = []string{
	"@elizaos/skills/skills/*/SKILL.md", "@elizaos/skills/skills/*/references/*.md",
	"@happycastle/oh-my-openclaw/skills/*.md", "@happycastle/oh-my-openclaw/agents/*.md",
	"agentic-qe/.claude/skills/*/SKILL.md",
	"ai-labs-claude-skills/dist/skills/*/SKILL.md", "ai-labs-claude-skills/dist/skills/*/references/*.md",
	"bmad-method/src/*/*/*/SKILL.md", "bmad-method/src/*/*/*/references/*.md", "bmad-method/src/*/*/references/*.md",
	"claude-flow/.claude/agents/*/*.md",
	"claude-mem/plugin/skills/*/SKILL.md",
	"clawdbot/docs/*/*.md",
	"ecc-universal/skills/*/SKILL.md", "ecc-universal/agents/*.md", "ecc-universal/commands/*.md",
	"oh-my-claude-sisyphus/skills/*/SKILL.md", "oh-my-claude-sisyphus/agents/*.md",
	"oh-my-codex/skills/*/SKILL.md", "oh-my-codex/prompts/*.md",
}

// manuals are long, and the same on every platform.
var manuals = []string{
	"body-parser/README.md", "commander/Readme.md", "debug/README.md", "express/Readme.md", "glob/README.md", "ink/readme.md", "node-fetch/README.md",
	"pino/docs/*.md", "undici/README.md", "undici/docs/docs/best-practices/*.md", "@modelcontextprotocol/*/README.md", "@modelcontextprotocol/inspector/skills/*/SKILL.md",
}

func main() { fit.Main(sources, corporaOf, newSet, instruction.FeatureNames()) }
