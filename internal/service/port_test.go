package service

import "testing"

// Among 500 ports drawn from 10,000 by chance alone, about a dozen would come twice.
func TestServicesThatAreStartingNeverShareAPort(t *testing.T) {
	claimed := map[int]bool{}
	for range 500 {
		port, release, err := ClaimPort(0)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(release)
		if claimed[port] {
			t.Fatalf("port %d was given out twice", port)
		}
		claimed[port] = true
	}
}
