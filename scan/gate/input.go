package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/pin"
	"mcplatch/scan/rules"
)

// Input names what is to be judged.
type Input struct {
	// Base is the trusted tip that policy and pins are read from. When it is
	// nil, all of Head is judged against its own policy and lock file.
	Base            scan.Tree
	MergeBase, Head scan.Tree
	Edits           []scan.Edit // from MergeBase to Head
	PolicyPath      string      // empty for the usual place
	SharedPins      []scan.Pin  // an organisation's
}

func (in Input) trusted() scan.Tree {
	if in.Base == nil {
		return in.Head
	}
	return in.Base
}

// policyPaths lists where a policy is looked for, in order.
func (in Input) policyPaths() []string {
	if in.PolicyPath != "" {
		return []string{in.PolicyPath}
	}
	return usualPolicyPaths()
}

func usualPolicyPaths() []string {
	return []string{scan.PolicyPath, strings.TrimSuffix(scan.PolicyPath, "yml") + "yaml"}
}

func (in Input) edits(paths ...string) bool {
	for _, edit := range in.Edits {
		for _, path := range paths {
			if edit.Before.Path == path || edit.After.Path == path {
				return true
			}
		}
	}
	return false
}

// editedPaths holds each path that the change touches, and the directories above it.
func (in Input) editedPaths() map[string]bool {
	paths := map[string]bool{}
	for _, edit := range in.Edits {
		for _, name := range []string{edit.Before.Path, edit.After.Path} {
			for ; name != "" && !paths[name]; name = name[:max(0, strings.LastIndexByte(name, '/'))] {
				paths[name] = true
			}
		}
	}
	return paths
}

// ParsePolicy reads a policy file, and checks the rule ids in it.
func ParsePolicy(name string, data []byte) (*policies.Policy, error) {
	var ids []string
	for _, rule := range rules.All() {
		ids = append(ids, rule.ID)
	}
	return policies.Parse(name, data, ids)
}

// LoadPolicy returns the policy of the trusted tree, or the default one. A
// change that repairs a broken policy or lock file is judged under the strict
// preset; otherwise a broken policy is a [*policies.Error].
func LoadPolicy(ctx context.Context, in Input) (*policies.Policy, error) {
	strict, _ := policies.Preset("strict")
	policy, err := readPolicy(ctx, in)
	var invalid *policies.Error
	if errors.As(err, &invalid) && in.edits(in.policyPaths()...) {
		return strict, nil
	}
	if err != nil || !in.edits(scan.LockPath) {
		return policy, err
	}
	_, problem, err := readLock(ctx, in.trusted())
	if problem != nil {
		policy = policy.AtLeast(strict)
	}
	return policy, err
}

func readPolicy(ctx context.Context, in Input) (*policies.Policy, error) {
	files, err := in.trusted().Files(ctx)
	if err != nil {
		return nil, err
	}
	for _, path := range in.policyPaths() {
		file := scan.Lookup(files, path)
		if !file.Exists() {
			continue
		}
		data, problem, err := readControl(ctx, in.trusted(), file, policies.MaxSize)
		switch {
		case err != nil:
			return nil, err
		case problem != nil:
			return nil, &policies.Error{File: path, Message: problem.Error()}
		}
		return ParsePolicy(path, data)
	}
	if in.PolicyPath != "" && in.PolicyPath != scan.PolicyPath {
		return nil, &policies.Error{File: in.PolicyPath, Message: "the base has no such file; name one that it has, or a preset: default, strict or audit"}
	}
	policy, _ := policies.Preset("default")
	return policy, nil
}

// readLock returns a tree's lock file, which is nil if there is none. A
// problem is the file's fault, and an error the tree's.
func readLock(ctx context.Context, tree scan.Tree) (lock *pin.Lock, problem, err error) {
	files, err := tree.Files(ctx)
	file := scan.Lookup(files, scan.LockPath)
	if err != nil || !file.Exists() {
		return nil, nil, err
	}
	data, problem, err := readControl(ctx, tree, file, pin.MaxSize)
	if problem != nil || err != nil {
		return nil, problem, err
	}
	lock, problem = pin.Parse(data)
	return lock, problem, nil
}

// readControl refuses links: their targets could be edited without notice.
func readControl(ctx context.Context, tree scan.Tree, file scan.File, limit int64) (data []byte, problem, err error) {
	if file.Mode != scan.Regular {
		return nil, errors.New("it is a link; put the file itself there"), nil
	}
	data, err = tree.Read(ctx, file, limit)
	if errors.Is(err, scan.ErrTooLarge) {
		return nil, fmt.Errorf("it is over the limit of %d MiB; make it smaller", limit>>20), nil
	}
	return data, nil, err
}
