//go:build !linux

package freeport

import "net"

// listenOnNext leaves the choice to the system. A port of our own choosing could take the loopback traffic of a program
// that listens there on every address.
func listenOnNext(host string) (net.Listener, error) {
	return net.Listen("tcp", net.JoinHostPort(host, "0"))
}
