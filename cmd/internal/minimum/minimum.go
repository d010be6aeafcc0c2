// Package minimum finds the policies that a repository cannot go below: an
// organisation's for a review, and the machine's and the user's for the proxy.
package minimum

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mcplatch/internal/safefile"
	"mcplatch/policies"
	"mcplatch/scan/gate"
)

// Variable gives an organisation's minimum to every command that reviews.
const Variable = "MCPLATCH_MINIMUM_POLICY"

// Load returns a floor in which each source holds, or nil if all are empty. A source
// is a preset, a policy's text, or a file outside the directory under review.
func Load(reviewed string, sources ...string) (floor *policies.Policy, err error) {
	for _, source := range sources {
		if strings.TrimSpace(source) == "" {
			continue
		}
		policy, err := load(reviewed, source)
		if err != nil {
			return nil, fmt.Errorf("the minimum policy cannot be used: %w", err)
		}
		floor = policy.AtLeast(floor)
	}
	return floor, nil
}

func load(reviewed, source string) (*policies.Policy, error) {
	name := strings.TrimSpace(source)
	if preset, ok := policies.Preset(name); ok {
		return preset, nil
	}
	if strings.Contains(name, "\n") || strings.Contains(name, ": ") || strings.HasPrefix(name, "{") {
		return gate.ParsePolicy("its text", []byte(source))
	}
	resolved, err := filepath.EvalSymlinks(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%q is neither a file, a policy's text nor a preset (default, strict, audit)", name)
	case err != nil:
		return nil, err
	case within(reviewed, name) || within(reviewed, resolved):
		return nil, fmt.Errorf("%s lies in the tree under review, which could edit it; keep it elsewhere, or give its text", name)
	}
	return read(name)
}

// within compares directories, not their names, so links and letter case hide nothing.
func within(root, name string) bool {
	top, rootErr := os.Stat(root)
	name, err := filepath.Abs(name)
	if rootErr != nil || err != nil {
		return err != nil
	}
	for name != filepath.Dir(name) {
		name = filepath.Dir(name)
		if dir, err := os.Stat(name); err == nil && os.SameFile(top, dir) {
			return true
		}
	}
	return false
}

func read(name string) (*policies.Policy, error) {
	data, err := safefile.Read(name, policies.MaxSize) // the parser refuses what this cuts
	if err != nil {
		return nil, err
	}
	return gate.ParsePolicy(name, data)
}
