// Package basepolicy reads the setting by which a review of a pull request names its policy.
package basepolicy

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"mcplatch/policies"
)

// Choose returns a preset, or a path to read from the base branch; neither for an empty value.
// The workspace is never read: it may hold the pull request's own files.
func Choose(value, workspace string) (preset *policies.Policy, name string, err error) {
	if preset, isPreset := policies.Preset(value); isPreset || value == "" {
		return preset, "", nil
	}
	name = filepath.ToSlash(value)
	if workspace != "" {
		name = strings.TrimPrefix(name, path.Clean(filepath.ToSlash(workspace))+"/")
	}
	switch name = path.Clean(name); {
	case !filepath.IsLocal(name):
		return nil, "", fmt.Errorf("%q is outside the repository; the policy is read from the base branch, so give its path there", value)
	case !strings.ContainsAny(name, "./"):
		return nil, "", fmt.Errorf("%q is neither a preset (default, strict, audit) nor a file such as .github/mcplatch.yml", value)
	}
	return nil, name, nil
}
