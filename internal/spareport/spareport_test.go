package spareport

import (
	"context"
	"net"
	"os/exec"
	"runtime"
	"sync"
	"testing"
)

func reserve(t *testing.T) *net.TCPAddr {
	t.Helper()
	address, err := Reserve()
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func listenAndClose(t *testing.T, address string) (port int) {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestAReservedPortRefusesConnections(t *testing.T) {
	if conn, err := net.DialTCP("tcp", nil, reserve(t)); err == nil {
		conn.Close()
		t.Error("something listens there")
	}
}

// Were the ports only closed, dozens of these listeners would get one of them.
func TestAReservedPortGoesOnlyToWhoAsksForIt(t *testing.T) {
	reserved := map[int]bool{}
	for range 100 {
		reserved[listenAndClose(t, reserve(t).String())] = true
	}
	runtime.GC()
	for range 3000 {
		if port := listenAndClose(t, "127.0.0.1:0"); reserved[port] {
			t.Fatalf("the reserved port %d was handed out", port)
		}
	}
}

func TestAReservedPortIsFreeWhileProgramsStart(t *testing.T) {
	var starting sync.WaitGroup
	defer starting.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	for range 4 {
		starting.Go(func() {
			for ctx.Err() == nil {
				if err := exec.Command("git", "version").Run(); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	for range 300 {
		listenAndClose(t, reserve(t).String())
	}
}
