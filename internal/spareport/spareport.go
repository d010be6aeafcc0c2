// Package spareport gives tests a loopback port on which nothing listens. A port
// that is merely closed may go to the next server of a parallel test.
package spareport

import (
	"errors"
	"fmt"
	"net"
	"sync"
	"time"
)

// held keeps both ends of each connection from being collected, which would close them.
var held sync.Map

// Reserve returns an address that refuses connections until a server asks for it by
// number. It stays reserved until the process ends, also when that server stops.
func Reserve() (*net.TCPAddr, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	if err := errors.Join(hold(listener), listener.Close()); err != nil {
		return nil, err
	}
	address := listener.Addr().(*net.TCPAddr)
	// A program that is just being started has a copy of the listener for a moment.
	for accepts(address) {
		time.Sleep(time.Millisecond)
	}
	return address, nil
}

// Await waits until a server listens on the address.
func Await(address *net.TCPAddr, patience time.Duration) error {
	for deadline := time.Now().Add(patience); !accepts(address); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("no server listens on %s after %s", address, patience)
		}
	}
	return nil
}

// hold keeps a connection open, since the system hands out no port that has one.
func hold(listener *net.TCPListener) error {
	client, err := net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr))
	if err != nil {
		return err
	}
	accepted, err := listener.Accept()
	held.Store(client, accepted)
	return err
}

func accepts(address *net.TCPAddr) bool {
	conn, err := net.DialTCP("tcp", nil, address)
	if err == nil {
		conn.Close()
	}
	return err == nil
}
