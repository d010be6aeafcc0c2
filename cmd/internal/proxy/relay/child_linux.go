package relay

import (
	"os/exec"
	"syscall"
)

// dieWithParent ends the server even when the proxy is killed outright.
func dieWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
