package action

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	"mcplatch/internal/artifact"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/probe"
)

// userNamespaceLimit is the switch by which Ubuntu keeps bubblewrap from working.
const userNamespaceLimit = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"

// A sandboxHost makes a hosted runner ready for the sandbox. It waits until a
// package is about to be probed, so that other pull requests pay nothing.
type sandboxHost struct {
	runner
	limitFile string
	ready     sync.Once
}

// newProber leaves a self-hosted runner as it is: only a hosted one is thrown away after the job.
func (h *sandboxHost) newProber(settings policies.Probe) (gate.Prober, error) {
	prober, err := probe.New(probe.Options{Settings: settings})
	if err != nil || !settings.Sandbox || h.getenv("RUNNER_ENVIRONMENT") != "github-hosted" || h.getenv("RUNNER_OS") != "Linux" {
		return prober, err
	}
	return preparingProber{prober, h}, nil
}

type preparingProber struct {
	gate.Prober
	host *sandboxHost
}

func (p preparingProber) Probe(ctx context.Context, ref scan.Ref, mode policies.ProbeMode) *scan.Observation {
	if artifact.FitsSandbox(ref) {
		p.host.ready.Do(func() {
			if err := p.host.prepare(ctx); err != nil { // the probe then reports the server as not checked
				p.host.annotate(annotation{level: levelWarning, title: "mcplatch", lines: []string{"The runner could not be made ready for the sandbox: " + err.Error()}})
			}
		})
	}
	return p.Prober.Probe(ctx, ref, mode)
}

func (h *sandboxHost) prepare(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	var steps [][]string
	if _, err := exec.LookPath("bwrap"); err != nil {
		steps = append(steps, []string{"apt-get", "update", "-q"}, []string{"apt-get", "install", "-q", "-y", "--no-install-recommends", "bubblewrap"})
	}
	if limit, _ := os.ReadFile(h.limitFile); bytes.HasPrefix(limit, []byte("1")) { // other kernels lack the file
		steps = append(steps, []string{"sysctl", "-w", "kernel.apparmor_restrict_unprivileged_userns=0"})
	}
	for _, words := range steps {
		cmd := exec.CommandContext(ctx, "sudo", append([]string{"--non-interactive"}, words...)...)
		cmd.WaitDelay = time.Second
		if out, err := cmd.CombinedOutput(); err != nil {
			h.logVerbatim(string(out))
			return fmt.Errorf("sudo %s: %w", words[0], err)
		}
	}
	return nil
}
