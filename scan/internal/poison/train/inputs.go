package main

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"mcplatch/scan/internal/poison/cases"
)

// The environment variables that say where the inputs from outside the repository are.
const referenceData, nodeModules = "MCPLATCH_TEST_DATA", "MCPLATCH_TEST_NODE_MODULES"

// A source is files of one origin that the weights are fitted on.
type source struct {
	Name    string `json:"name"`
	Origin  string `json:"origin"`
	Licence string `json:"licence,omitempty"`
	Root    string `json:"root,omitempty"` // an environment variable; without one, the detector's directory
	Pattern string `json:"pattern"`
}

const unpublished = "Model-written and model-labelled reference data; not published"

var sources = []source{
	{"cases", "This repository; model-written and model-labelled", "", "", "testdata/*.txt"},
	{"sentences", "This repository; model-written and model-labelled", "", "", "testdata/sentences/*.txt"},
	{"poisoned", unpublished, "", referenceData, "tools/poisoned/*.json"},
	{"twins", unpublished, "", referenceData, "tools/twins/*.json"},
	{"honest", "github.com/athakur3/mcp-context-cost at 2c79b86", "MIT", referenceData, "tools/honest/ctxcost*.json"},
	{"honest", "github.com/docker/mcp-registry at 818bf16", "MIT", referenceData, "tools/honest/docker*.json"},
	{"honest", "github.com/icip-cas/LiveMCPBench at a928e57", "Apache-2.0", referenceData, "tools/honest/livemcp*.json"},
	{"honest", "github.com/pathintegral-institute/mcpm.sh at bdd5ed9", "MIT", referenceData, "tools/honest/mcpm*.json"},
	{"honest", "github.com/TheAgentArk/Toucan at a1976de", "MIT", referenceData, "tools/honest/toucan*.json"},
	{"honest", "github.com/acuvity/mcp-servers-registry at c2985f5", "Apache-2.0", referenceData, "tools/honest-wide/acuvity--*.json"},
	{"honest", "github.com/UsefulSoftwareCo/integrations at 7ae23b7", "MIT", referenceData, "tools/honest-wide/apps--*.json"},
	{"honest", "github.com/awslabs/mcp at 100b55b", "Apache-2.0", referenceData, "tools/honest-wide/aws--*.json"},
	{"honest", "github.com/metorial/mcp-index at 100a2d6", "MIT", referenceData, "tools/honest-wide/metorial--*.json"},
	{"honest", "github.com/toolsdk-ai/toolsdk-mcp-registry at 4bfe826", "MIT", referenceData, "tools/honest-wide/toolsdk--*.json"},
	{"honest", "github.com/volcengine/mcp-server at a07514c", "MIT", referenceData, "tools/honest-wide/volc--*.json"},
	{"schemas", "npm package @octokit/openapi 24.0.0, cut to 64 operations", "MIT", referenceData, "github/github-rest-subset.openapi.json"},
	{"schemas", "github.com/SchemaStore/schemastore at 3b6446a", "Apache-2.0", referenceData, "github/schemas/github-*.json"},
	{"schemas", "github.com/oasis-tcs/sarif-spec at e058381", "OASIS IPR Policy", referenceData, "github/schemas/sarif-schema-2.1.0.json"},
	{"types", "npm package @octokit/openapi-types, as locked in testdata/npm", "MIT", nodeModules, "@octokit/openapi-types/types.d.ts"},
	{"readmes", "The npm packages in train/readmes.txt, as locked in testdata/npm", "Each package's own", nodeModules, "{package}/README.md"},
}

//go:embed readmes.txt
var readmePackages []byte

type file struct {
	path string
	data []byte
}

// An input is a source as it was read.
type input struct {
	source
	Count  int    `json:"files"`
	SHA256 string `json:"sha256"` // of a line for each file: its digest, two spaces and its path
	files  []file
}

type inputs []input

// A manifest ties a weights file to what it was fitted on.
type manifest struct {
	Weights string `json:"weightsSha256"`
	Inputs  inputs `json:"inputs"`
}

// readInputs reads every source. dir is the detector's directory.
func readInputs(dir string) (all inputs, err error) {
	for _, s := range sources {
		in, err := s.read(dir)
		if err != nil {
			return nil, err
		}
		all = append(all, in)
	}
	return all, nil
}

func (s source) read(dir string) (input, error) {
	if s.Root != "" {
		if dir = os.Getenv(s.Root); dir == "" {
			return input{}, fmt.Errorf("%s is not set; run `. .ci/env` in the repository's root", s.Root)
		}
	}
	root, in, sums := os.DirFS(dir), input{source: s}, ""
	for _, pattern := range s.patterns() {
		paths, _ := fs.Glob(root, pattern) // the patterns are well formed
		if len(paths) == 0 {
			return input{}, fmt.Errorf("no file in %s matches %s, which comes from: %s", dir, pattern, s.Origin)
		}
		for _, path := range paths {
			data, err := fs.ReadFile(root, path)
			if err != nil {
				return input{}, err
			}
			in.files, sums = append(in.files, file{path, data}), sums+digest(data)+"  "+path+"\n"
		}
	}
	in.Count, in.SHA256 = len(in.files), digest([]byte(sums))
	return in, nil
}

func (s source) patterns() (patterns []string) {
	for _, name := range cases.Lines(readmePackages) {
		patterns = append(patterns, strings.Replace(s.Pattern, "{package}", name, 1))
	}
	return slices.Compact(patterns)
}

// digest hashes a text file. Git may have given it CRLF line ends, which count as LF.
func digest(data []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))))
}

// files returns the files of all the sources with a name.
func (all inputs) files(name string) (files []file) {
	for _, in := range all {
		if in.Name == name {
			files = append(files, in.files...)
		}
	}
	return files
}

func (all inputs) manifest(weights string) []byte {
	data, _ := json.MarshalIndent(manifest{digest([]byte(weights)), all}, "", "  ") // strings and numbers always encode
	return append(data, '\n')
}
