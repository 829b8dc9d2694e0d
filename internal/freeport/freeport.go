// Package freeport listens on a port whose number cannot sway a verdict.
package freeport

import (
	"errors"
	"net"
	"regexp"
	"strconv"
	"syscall"
)

// likeStatus finds the statuses that clients look for in an error's text. Errors quote the port, so a client would take
// a refused connection to 42917 for a rate limit.
var likeStatus = regexp.MustCompile(`40[0-489]|413|42[29]|498|50[0234]|529`)

// Listen is net.Listen for TCP. Given port 0, it passes over the free ports that could mislead a client.
func Listen(addr string) (*net.TCPListener, error) {
	const tries = 200
	if host, asked, _ := net.SplitHostPort(addr); asked == "0" {
		for range tries {
			listener, err := listenOnNext(host)
			if errors.Is(err, syscall.EADDRINUSE) {
				continue
			}
			if err != nil {
				break
			}
			if !likeStatus.MatchString(strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)) {
				return listener.(*net.TCPListener), nil
			}
			// It stays bound until a better one is found, so that the system moves on.
			defer func() { _ = listener.Close() }()
		}
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, err
	}
	return listener.(*net.TCPListener), nil
}
