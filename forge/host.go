package forge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcplatch/policies"
)

// ErrUnsupported is wrapped by the parts of a [Repository] that its [Host] lacks.
var ErrUnsupported = errors.New("not offered by this host")

// A Feature is something that not every host offers.
type Feature string

// The features, by the names that notices give them.
const (
	CodeScanning Feature = "code scanning"
	CheckRuns    Feature = "check runs"
	MergeQueue   Feature = "merge queue"
)

// A Host describes the forge that a [Repository] is on.
type Host struct {
	Name string // as people know the product, such as "Gitea"
	// ID is part of every approval digest, so that one that is carried over from another forge
	// approves nothing. It holds no address, as an instance can move or have several. GitHub's is empty.
	ID string
	// WorkflowDirs hold the control files that the host itself runs.
	WorkflowDirs []string
	Permissions  Permissions
	// TrustedBots are those of the presets' trusted account ids that mean the same accounts here.
	TrustedBots []int64
	// SharedBots are the ids of accounts that work for anybody, and that the host does not mark as bots.
	SharedBots []int64
	Lacks      []Feature
}

// Permissions say what a token needs, in the host's own words. Each completes "That takes ...".
type Permissions struct {
	Read     string // files and pull requests
	Comment  string // and to close a pull request, or change its labels
	NewLabel string // empty if Comment is enough
	Status   string
	Issues   string
	Scanning string
	// OnForks is added to any of them for a pull request from a fork.
	OnForks string
}

// GitHub describes every edition of GitHub. It is the host of a [Repository] that names none.
func GitHub() *Host {
	return &Host{
		Name:         "GitHub",
		WorkflowDirs: []string{".github/workflows"},
		TrustedBots:  presetBots(),
		Permissions: Permissions{
			Read:     "`contents: read` and `pull-requests: read`",
			Comment:  "`pull-requests: write`",
			NewLabel: "`issues: write` the first time, unless you create the label `" + Label + "` by hand",
			Status:   "`statuses: write`",
			Issues:   "issues in the repository and `issues: write`",
			Scanning: "code scanning in the repository and `security-events: write`",
			OnForks:  ", which a fork's own `pull_request` run never has",
		},
	}
}

// Has reports whether the host offers a feature.
func (h *Host) Has(feature Feature) bool { return !slices.Contains(h.Lacks, feature) }

// scope names a pull request, so that its approval digest holds nowhere else.
func (h *Host) scope(repository string, pull PullRequest) string {
	scope := fmt.Sprintf("%s#%d into %s", strings.ToLower(repository), pull.Number, pull.BaseBranch)
	if h.ID == "" {
		return scope
	}
	return h.ID + " " + scope
}

// trusts reports whether the policy spares an account the search for bursts. An id in the
// presets may be anybody's on another host.
func (h *Host) trusts(policy *policies.Policy, account Account) bool {
	return slices.Contains(policy.TrustedBots, account.ID) &&
		(slices.Contains(h.TrustedBots, account.ID) || !slices.Contains(presetBots(), account.ID))
}

func presetBots() []int64 {
	preset, _ := policies.Preset("default")
	return preset.TrustedBots
}

func (r *Reviewer) host() *Host {
	if r.Repository.Host == nil {
		return GitHub()
	}
	return r.Repository.Host
}
