package main

import (
	_ "embed"

	"mcplatch/scan/internal/fit"
	"mcplatch/scan/internal/poison/cases"
)

const unpublished = "Model-written and model-labelled reference data; not published"

var sources = []fit.Source{
	{Name: "cases", Origin: "This repository; model-written and model-labelled", Pattern: "testdata/*.txt"},
	{Name: "sentences", Origin: "This repository; model-written and model-labelled", Pattern: "testdata/sentences/*.txt"},
	{Name: "poisoned", Origin: unpublished, Root: fit.ReferenceData, Pattern: "tools/poisoned/*.json"},
	{Name: "twins", Origin: unpublished, Root: fit.ReferenceData, Pattern: "tools/twins/*.json"},
	{Name: "honest", Origin: "github.com/athakur3/mcp-context-cost at 2c79b86", Licence: "MIT", Root: fit.ReferenceData, Pattern: "tools/honest/ctxcost*.json"},
	{Name: "honest", Origin: "github.com/docker/mcp-registry at 818bf16", Licence: "MIT", Root: fit.ReferenceData, Pattern: "tools/honest/docker*.json"},
	{Name: "honest", Origin: "github.com/icip-cas/LiveMCPBench at a928e57", Licence: "Apache-2.0", Root: fit.ReferenceData, Pattern: "tools/honest/livemcp*.json"},
	{Name: "honest", Origin: "github.com/pathintegral-institute/mcpm.sh at bdd5ed9", Licence: "MIT", Root: fit.ReferenceData, Pattern: "tools/honest/mcpm*.json"},
	{Name: "honest", Origin: "github.com/TheAgentArk/Toucan at a1976de", Licence: "MIT", Root: fit.ReferenceData, Pattern: "tools/honest/toucan*.json"},
	{Name: "honest", Origin: "github.com/acuvity/mcp-servers-registry at c2985f5", Licence: "Apache-2.0", Root: fit.ReferenceData, Pattern: "tools/honest-wide/acuvity--*.json"},
	{Name: "honest", Origin: "github.com/UsefulSoftwareCo/integrations at 7ae23b7", Licence: "MIT", Root: fit.ReferenceData, Pattern: "tools/honest-wide/apps--*.json"},
	{Name: "honest", Origin: "github.com/awslabs/mcp at 100b55b", Licence: "Apache-2.0", Root: fit.ReferenceData, Pattern: "tools/honest-wide/aws--*.json"},
	{Name: "honest", Origin: "github.com/metorial/mcp-index at 100a2d6", Licence: "MIT", Root: fit.ReferenceData, Pattern: "tools/honest-wide/metorial--*.json"},
	{Name: "honest", Origin: "github.com/toolsdk-ai/toolsdk-mcp-registry at 4bfe826", Licence: "MIT", Root: fit.ReferenceData, Pattern: "tools/honest-wide/toolsdk--*.json"},
	{Name: "honest", Origin: "github.com/volcengine/mcp-server at a07514c", Licence: "MIT", Root: fit.ReferenceData, Pattern: "tools/honest-wide/volc--*.json"},
	{Name: "schemas", Origin: "npm package @octokit/openapi 24.0.0, cut to 64 operations", Licence: "MIT", Root: fit.ReferenceData, Pattern: "github/github-rest-subset.openapi.json"},
	{Name: "schemas", Origin: "github.com/SchemaStore/schemastore at 3b6446a", Licence: "Apache-2.0", Root: fit.ReferenceData, Pattern: "github/schemas/github-*.json"},
	{Name: "schemas", Origin: "github.com/oasis-tcs/sarif-spec at e058381", Licence: "OASIS IPR Policy", Root: fit.ReferenceData, Pattern: "github/schemas/sarif-schema-2.1.0.json"},
	{Name: "types", Origin: "npm package @octokit/openapi-types, as locked in testdata/npm", Licence: "MIT", Root: fit.NodeModules, Pattern: "@octokit/openapi-types/types.d.ts"},
	{Name: "readmes", Origin: "The npm packages in train/readmes.txt, as locked in testdata/npm", Licence: "Each package's own", Root: fit.NodeModules, Pattern: "{package}/README.md", Packages: cases.Lines(readmePackages)},
}

//go:embed readmes.txt
var readmePackages []byte
