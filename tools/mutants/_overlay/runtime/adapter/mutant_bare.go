package adapter

import (
	"time"

	"github.com/turndrill/turndrill/runtime/protocol"
)

func isOptional(method string) bool {
	return method == protocol.MethodCancel || method == protocol.MethodConfigure || method == protocol.MethodState
}

// loadSlowly takes as long as Node does to load a large framework.
func loadSlowly() { time.Sleep(3 * time.Second) }
