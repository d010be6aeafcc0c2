package minimum

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"mcplatch/policies"
)

// A Machine holds the policies of the computer that the proxy runs on. Either may be nil.
type Machine struct{ System, User *policies.Policy }

// systemPath depends on no variable, since a repository's config sets those of the
// proxy. Only an administrator can write there.
func systemPath() string {
	switch runtime.GOOS {
	case "windows":
		return `C:\Program Files\mcplatch\policy.yml`
	case "darwin":
		return "/Library/Application Support/mcplatch/policy.yml"
	}
	return "/etc/mcplatch/policy.yml"
}

// OfMachine reads the system's policy and the user's. One that is there but
// cannot be used is an error.
func OfMachine() (Machine, error) {
	user := ""
	if dir, err := os.UserConfigDir(); err == nil {
		user = filepath.Join(dir, "mcplatch", "policy.yml")
	}
	return readMachine(systemPath(), user)
}

func readMachine(system, user string) (m Machine, err error) {
	if _, err := os.Lstat(system); !errors.Is(err, fs.ErrNotExist) {
		if m.System, err = read(system); err != nil {
			return m, fmt.Errorf("this machine's policy cannot be used, so no server is started; ask its administrator to mend it: %w", err)
		}
	}
	// A service's home may be closed to it, or be no directory at all.
	if _, err := os.Lstat(user); err == nil {
		if m.User, err = read(user); err != nil {
			return m, fmt.Errorf("your own policy cannot be used, so no server is started; mend or remove it: %w", err)
		}
	}
	return m, nil
}

// Hold returns the chosen policy, raised to the machine's. If none is chosen, the
// user's takes its place, and may be laxer than the default.
func (m Machine) Hold(chosen *policies.Policy) *policies.Policy {
	if chosen == nil {
		standard, _ := policies.Preset("default")
		return cmp.Or(m.User, standard).AtLeast(m.System)
	}
	floor := m.System
	if m.User != nil {
		floor = m.User.AtLeast(m.System)
	}
	// A policy inherits what it leaves at the default, but a lax floor must not loosen `--policy strict`.
	held := chosen.AtLeast(floor)
	held.FailOn = min(held.FailOn, chosen.FailOn)
	for i, action := range actionsOf(&chosen.Proxy) {
		if *action == policies.ActionBlock {
			*actionsOf(&held.Proxy)[i] = *action
		}
	}
	return held
}

// OverrulesAcceptances is true if the system's policy does not delegate suppressions.
// The user's has no say: they are who accepts a finding.
func (m Machine) OverrulesAcceptances() bool {
	return !Machine{System: m.System}.Hold(nil).HonoursAcceptances()
}

func actionsOf(p *policies.Proxy) []*policies.Action {
	return []*policies.Action{&p.OnDrift, &p.OnDenied, &p.OnRisky, &p.OnOversize, &p.OnInjection, &p.OnSecret}
}
