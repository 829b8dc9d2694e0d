package freeport

import (
	"net"
	"testing"
)

func listenAnywhere(t *testing.T) *net.TCPListener {
	t.Helper()
	listener, err := Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

func TestAPortDoesNotComeAgainSoon(t *testing.T) {
	given := map[string]bool{}
	for range 2000 {
		listener := listenAnywhere(t)
		listener.Close()
		addr := listener.Addr().String()
		if given[addr] {
			t.Fatalf("%s came again after at most %d others", addr, len(given)-1)
		}
		given[addr] = true
	}
}

func TestAPortThatIsHeldByAConnectionIsOnlyItsOwners(t *testing.T) {
	listener := listenAnywhere(t)
	addr := listener.Addr().String()
	near, err := net.Dial("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	defer near.Close()
	far, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer far.Close()
	listener.Close()

	// The walk comes to the same port, as that of another process may.
	steps.Add(-1)
	other := listenAnywhere(t)
	other.Close()
	if other.Addr().String() == addr {
		t.Errorf("%s was given to another", addr)
	}
	again, err := Listen(addr)
	if err != nil {
		t.Fatalf("its owner cannot listen again: %v", err)
	}
	again.Close()
}
