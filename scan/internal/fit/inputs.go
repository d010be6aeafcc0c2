package fit

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The environment variables that say where the inputs from outside the repository are.
const (
	ReferenceData = "MCPLATCH_TEST_DATA"
	NodeModules   = "MCPLATCH_TEST_NODE_MODULES"
	Skills        = "MCPLATCH_TEST_SKILLS"
)

// The generated files, from the detector's directory.
const (
	WeightsFile  = "weights.txt"
	ManifestFile = "train/manifest.json"
)

// A Source is files of one origin that the weights are fitted on.
type Source struct {
	Name    string `json:"name"`
	Origin  string `json:"origin"`
	Licence string `json:"licence,omitempty"`
	Root    string `json:"root,omitempty"` // an environment variable; without one, the detector's directory
	Pattern string `json:"pattern"`
	// Packages, if set, each take the place of {package} in the pattern.
	Packages []string `json:"-"`
}

// A File is one file of a source.
type File struct {
	Path string
	Data []byte
}

// An Input is a source as it was read.
type Input struct {
	Source
	Count  int    `json:"files"`
	SHA256 string `json:"sha256"` // of a line for each file: its digest, two spaces and its path
	files  []File
}

// Inputs are all that one weights file is fitted on.
type Inputs []Input

// A manifest ties a weights file to what it was fitted on.
type manifest struct {
	Weights string `json:"weightsSha256"`
	Inputs  Inputs `json:"inputs"`
}

// Read reads every source. dir is the detector's directory.
func Read(dir string, sources []Source) (all Inputs, err error) {
	for _, s := range sources {
		in, err := s.read(dir)
		if err != nil {
			return nil, err
		}
		all = append(all, in)
	}
	return all, nil
}

func (s Source) read(dir string) (Input, error) {
	if s.Root != "" {
		if dir = os.Getenv(s.Root); dir == "" {
			return Input{}, fmt.Errorf("%s is not set; run `. .ci/env` in the repository's root", s.Root)
		}
	}
	root, in, sums := os.DirFS(dir), Input{Source: s}, ""
	for _, pattern := range s.patterns() {
		paths, _ := fs.Glob(root, pattern) // the patterns are well formed
		if len(paths) == 0 {
			return Input{}, fmt.Errorf("no file in %s matches %s, which comes from: %s", dir, pattern, s.Origin)
		}
		for _, path := range paths {
			data, err := fs.ReadFile(root, path)
			if err != nil {
				return Input{}, err
			}
			in.files, sums = append(in.files, File{path, data}), sums+digest(data)+"  "+path+"\n"
		}
	}
	in.Count, in.SHA256 = len(in.files), digest([]byte(sums))
	return in, nil
}

// digest hashes a text file. Git may have given it CRLF line ends, which count as LF.
func digest(data []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))))
}

// Files returns the files of all the sources with a name.
func (all Inputs) Files(name string) (files []File) {
	for _, in := range all {
		if in.Name == name {
			files = append(files, in.files...)
		}
	}
	return files
}

// Manifest returns the text of the manifest for a weights file.
func (all Inputs) Manifest(weights string) []byte {
	data, _ := json.MarshalIndent(manifest{digest([]byte(weights)), all}, "", "  ") // strings and numbers always encode
	return append(data, '\n')
}

func (s Source) patterns() (patterns []string) {
	if s.Packages == nil {
		return []string{s.Pattern}
	}
	for _, name := range s.Packages {
		patterns = append(patterns, strings.Replace(s.Pattern, "{package}", name, 1))
	}
	return patterns
}

// write writes a weights file and its manifest below the detector's directory.
func (all Inputs) write(dir, weights string) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, WeightsFile), []byte(weights), 0o644),
		os.WriteFile(filepath.Join(dir, ManifestFile), all.Manifest(weights), 0o644))
}

// Fresh returns an error unless the generated files are what [Main] would write.
func (all Inputs) Fresh(dir, weights string) error {
	return errors.Join(holds(dir, WeightsFile, digest([]byte(weights))), holds(dir, ManifestFile, digest(all.Manifest(weights))))
}

func holds(dir, name, sum string) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err == nil && digest(data) != sum {
		return fmt.Errorf("%s is not what fitting gives", name)
	}
	return err
}

// Check returns an error if the weights, or a source within the repository, changed
// after the manifest was written. Unlike [Inputs.Fresh], it needs nothing from outside.
func Check(dir string, sources []Source) error {
	var recorded manifest
	data, err := os.ReadFile(filepath.Join(dir, ManifestFile))
	if err == nil {
		err = json.Unmarshal(data, &recorded)
	}
	if err != nil {
		return err
	}
	if len(recorded.Inputs) != len(sources) {
		return fmt.Errorf("the manifest has %d sources, want %d", len(recorded.Inputs), len(sources))
	}
	faults := []error{holds(dir, WeightsFile, recorded.Weights)}
	for i, s := range sources {
		if s.Root != "" {
			continue
		}
		in, err := s.read(dir)
		if err == nil && in.SHA256 != recorded.Inputs[i].SHA256 {
			err = fmt.Errorf("%s changed after the weights were fitted", s.Pattern)
		}
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}
