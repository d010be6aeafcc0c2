//go:build linux || (external && unix)

package app_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"mcplatch/internal/spareport"
)

// build compiles the product as a release does.
func build(t testing.TB) string {
	binary := filepath.Join(t.TempDir(), "mcplatch")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", binary, "mcplatch/cmd/mcplatch").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}

// A process is a replica that runs as the real binary.
type process struct {
	*world
	binary, address string
	environment     []string
	cmd             *exec.Cmd
	ended           chan struct{}
}

func (w *world) spawn(binary string) *process {
	key := filepath.Join(w.t.TempDir(), "app.pem")
	w.must(os.WriteFile(key, w.app.PrivateKey, 0o600))
	free, err := spareport.Reserve()
	w.must(err)
	p := &process{world: w, binary: binary, address: "http://" + free.String(), environment: []string{
		"MCPLATCH_PROBE_PAUSE=0s",
		"MCPLATCH_LISTEN=" + free.String(), fmt.Sprint("MCPLATCH_APP_ID=", w.app.ID), "MCPLATCH_PRIVATE_KEY_FILE=" + key,
		"MCPLATCH_WEBHOOK_SECRET=" + w.app.WebhookSecret, "MCPLATCH_API_URL=" + w.URL, "MCPLATCH_DATABASE=" + w.config.Database,
		"MCPLATCH_ADMIN_TOKEN=" + adminToken, "MCPLATCH_PROBE=off",
	}}
	w.replicas = append(w.replicas, p.address)
	p.launch()
	w.t.Cleanup(p.kill)
	return p
}

// launch starts the process and waits until it is ready.
func (p *process) launch() {
	cmd, ended := exec.Command(p.binary, "serve"), make(chan struct{})
	cmd.Env, cmd.Stderr = p.environment, &p.log
	p.must(cmd.Start())
	p.cmd, p.ended = cmd, ended
	go func() {
		_ = cmd.Wait() // the state says how it ended
		close(ended)
	}()
	p.until("the process is ready", func() bool {
		p.mustLive()
		resp, err := http.Get(p.address + "/readyz")
		if err != nil {
			return false
		}
		resp.Body.Close()
		return resp.StatusCode == http.StatusOK
	})
}

func (p *process) mustLive() {
	select {
	case <-p.ended:
		p.t.Fatal("the process ended by itself:", p.cmd.ProcessState)
	default:
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.ended
}
