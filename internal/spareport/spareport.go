// Package spareport gives tests a loopback port on which nothing listens. A port
// that is merely closed may go to the next server of a parallel test.
package spareport

import (
	"context"
	"net"
	"sync"
)

// held keeps both ends of each connection from being collected, which would close them.
var held sync.Map

// Reserve returns an address that refuses connections until a server asks for it by
// number. It stays reserved until the process ends, also when that server stops.
func Reserve() (*net.TCPAddr, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	// The system hands out no port that has an open connection.
	client, err := new(net.Dialer).DialContext(context.Background(), "tcp", listener.Addr().String())
	if err != nil {
		return nil, err
	}
	accepted, err := listener.Accept()
	if err != nil {
		return nil, err
	}
	held.Store(client, accepted)
	return listener.Addr().(*net.TCPAddr), nil
}
