package freeport

import "testing"

func TestAPortComesAgainOnceItHasRested(t *testing.T) {
	ports := turns{latest: map[int]int{}}
	for port := range rest + 1 {
		if port > 0 && ports.claim(0) {
			t.Fatalf("the first port came again after %d others", port-1)
		}
		if !ports.claim(port) {
			t.Fatalf("the unused port %d was passed over", port)
		}
	}
	if !ports.claim(0) {
		t.Error("the first port never comes again, so a long run would use them all up")
	}
}
