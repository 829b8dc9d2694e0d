package subject

import "github.com/turndrill/turndrill/runtime/protocol"

// checkMishaps refuses a misspelt promise, to which the subject would otherwise never be held.
func checkMishaps(mishaps []protocol.Mishap) (faults []error) {
	for _, mishap := range mishaps {
		faults = append(faults, oneOf("recovers_from", mishap, protocol.Mishaps()))
	}
	return faults
}
