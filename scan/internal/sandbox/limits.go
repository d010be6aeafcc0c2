package sandbox

import (
	"fmt"
	"time"
)

// usage is what one start of a package takes, with all that it has started.
type usage struct {
	memory    int64 // resident, in bytes
	processes int
	threads   int
	cpu       time.Duration
}

// defaultCaps leaves room for the heaviest servers that were tried.
func defaultCaps() usage {
	return usage{memory: 768 << 20, processes: 64, threads: 512, cpu: 30 * time.Second}
}

// exceeds names the cap that u is past, or returns nil.
func (u usage) exceeds(caps usage) error {
	switch {
	case u.processes > caps.processes:
		return fmt.Errorf("it started more than %d processes", caps.processes)
	case u.threads > caps.threads:
		return fmt.Errorf("it started more than %d threads", caps.threads)
	case u.memory > caps.memory:
		return fmt.Errorf("it took more than %d MiB of memory", caps.memory>>20)
	case u.cpu > caps.cpu:
		return fmt.Errorf("it took more than %s of processor time", caps.cpu)
	}
	return nil
}
