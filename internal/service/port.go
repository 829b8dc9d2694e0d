package service

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"time"
)

// A service's port lies under those that systems hand out by themselves. It stays free until the service has started,
// and a fake that was given it meanwhile would be taken for the service.
const firstPort, ports, portTries = 20_000, 10_000, 50

// ClaimPort finds a free port, unless one is given. A given one must be free too, or the work would go to a
// program that turndrill did not start, and that program's provider may be real. Call release once Start has returned.
func ClaimPort(given int) (port int, release func(), err error) {
	if given != 0 {
		if listensOn(given) != "" {
			return 0, nil, fmt.Errorf(
				"something listens on port %d already; stop it, since turndrill starts the service itself", given)
		}
		return given, func() {}, nil
	}
	for range portTries {
		port = firstPort + rand.IntN(ports)
		if release, err = claim(port); err == nil {
			return port, release, nil
		}
	}
	return 0, nil, fmt.Errorf("finding a free port: %w", err)
}

// claim holds the UDP port of the same number, which leaves the TCP one to the service. So no other run of turndrill,
// and no other copy in this one, takes the port while the service is starting.
func claim(port int) (release func(), err error) {
	address := "127.0.0.1:" + strconv.Itoa(port)
	held, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		held.Close()
		return nil, err
	}
	listener.Close()
	return func() { held.Close() }, nil
}

// listensOn returns the loopback address that takes connections on a port, if one does. A service that binds
// "localhost" may get either.
func listensOn(port int) string {
	for _, host := range []string{"127.0.0.1", "::1"} {
		address := net.JoinHostPort(host, strconv.Itoa(port))
		if conn, err := net.DialTimeout("tcp", address, time.Second); err == nil {
			conn.Close()
			return address
		}
	}
	return ""
}
