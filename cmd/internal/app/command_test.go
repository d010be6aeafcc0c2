package app_test

import (
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"
)

// A command is mcplatch, running in a process of its own.
type command struct {
	t      testing.TB
	output lockedBuffer
	ended  chan struct{}
	cmd    *exec.Cmd
}

func startCommand(t testing.TB, directory string, environment []string, args ...string) *command {
	t.Helper()
	self, err := os.Executable()
	c := &command{t: t, ended: make(chan struct{}), cmd: exec.Command(self, args...)}
	c.cmd.Dir, c.cmd.Stdout, c.cmd.Stderr = directory, &c.output, &c.output
	c.cmd.Env = append([]string{asProduct + "=1", "MCPLATCH_PROBE_PAUSE=0s", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}, environment...)
	if err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = c.cmd.Wait() // the state says how it ended
		close(c.ended)
	}()
	t.Cleanup(c.kill)
	return c
}

func (c *command) kill() {
	_ = c.cmd.Process.Kill() // it may have ended
	<-c.ended
}

func (c *command) wait() (status int, output string) {
	c.t.Helper()
	select {
	case <-c.ended:
	case <-time.After(time.Minute):
		c.t.Fatal("it does not end:", c.output.String())
	}
	return c.cmd.ProcessState.ExitCode(), c.output.String()
}

// prints waits for output that matches a pattern, and returns its first group.
func (c *command) prints(pattern string) (group string) {
	c.t.Helper()
	until(c.t, "it prints "+pattern, func() bool {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(c.output.String()); match != nil {
			group = match[1]
			return true
		}
		select {
		case <-c.ended:
			c.t.Fatal("it ended:", c.output.String())
		default:
		}
		return false
	})
	return group
}

// address waits until `serve` listens.
func (c *command) address() string {
	return "http://" + c.prints(`"msg":"listening","address":"([^"]+)"`)
}
