package freeport

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync/atomic"
	"syscall"
)

// These are the ports that Linux hands out by default. The stride shares no factor with their number, so the walk
// meets each once in a round.
const firstPort, ports, stride = 32768, 28232, 7919

var (
	start = rand.Int64N(ports)
	steps atomic.Int64
)

// listenOnNext takes the ports in turn, where Linux would soon give one again: on a busy machine, within milliseconds.
// A subject serves many cases, and may still hold a dead connection to the port's last owner. It would spend an attempt
// on that, which no fake would see.
func listenOnNext(host string) (net.Listener, error) {
	port := firstPort + (start+steps.Add(1)*stride)%ports
	// Without SO_REUSEADDR it cannot take the port of a fake that is refusing connections.
	alone := net.ListenConfig{Control: func(_, _ string, socket syscall.RawConn) error { return setReuse(socket, 0) }}
	listener, err := alone.Listen(context.Background(), "tcp", net.JoinHostPort(host, strconv.FormatInt(port, 10)))
	if err != nil {
		return nil, err
	}
	// With it, this fake can listen again once it has refused them itself.
	socket, err := listener.(*net.TCPListener).SyscallConn()
	if err == nil {
		err = setReuse(socket, 1)
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func setReuse(socket syscall.RawConn, value int) error {
	var refused error
	err := socket.Control(func(fd uintptr) {
		refused = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_REUSEADDR, value)
	})
	return errors.Join(err, refused)
}
