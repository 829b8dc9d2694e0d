// Package freeport listens on a port whose number cannot sway a verdict.
package freeport

import (
	"net"
	"regexp"
	"strconv"
	"sync"
)

// Listen is net.Listen for TCP. Given port 0, it passes over the free ports that could mislead a client.
func Listen(addr string) (*net.TCPListener, error) {
	const tries = 50
	_, asked, _ := net.SplitHostPort(addr)
	for try := 1; ; try++ {
		listener, err := net.Listen("tcp", addr)
		if err != nil {
			return nil, err
		}
		port := listener.Addr().(*net.TCPAddr).Port
		if asked != "0" || try == tries || !likeStatus.MatchString(strconv.Itoa(port)) && recent.claim(port) {
			return listener.(*net.TCPListener), nil
		}
		// It stays bound until a better one is found, so that the system moves on.
		defer func() { _ = listener.Close() }()
	}
}

// likeStatus finds the statuses that clients look for in an error's text. Errors quote the port, so a client would take
// a refused connection to 42917 for a rate limit.
var likeStatus = regexp.MustCompile(`40[0-489]|413|42[29]|498|50[0234]|529`)

// rest is how many other ports are given out before one comes again. A subject serves many cases, and may still hold a
// dead connection to the port's last owner. It would spend an attempt on that, which no fake would see. Linux chooses
// among about 7,000 ports, so a longer rest would leave too few.
const rest = 4000

var recent = turns{latest: map[int]int{}}

// turns numbers the ports in the order in which they were given out.
type turns struct {
	mu     sync.Mutex
	given  int
	latest map[int]int
}

// claim reports whether a port has rested, and if so counts it as given out.
func (t *turns) claim(port int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if turn, used := t.latest[port]; used && t.given-turn < rest {
		return false
	}
	t.given++
	t.latest[port] = t.given
	return true
}
