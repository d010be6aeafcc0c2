//go:build !linux

package relay

import "os/exec"

// dieWithParent has no means here: if the proxy is killed outright, the server
// only sees its input end.
func dieWithParent(*exec.Cmd) {}
