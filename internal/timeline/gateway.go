package timeline

import "time"

// Gateway means that the subject is a gateway, and that Relays holds all that passed between it and its client.
const Gateway Evidence = "gateway"

// Relay is one request of the harness's client to a gateway, and the response.
type Relay struct {
	At time.Time
	// Ended is zero if the client was still waiting.
	Ended time.Time
	// Request is the request line and the body.
	Request string
	// Status is zero if no response came.
	Status       int
	Header, Body string
	// Whole means that the gateway presented the reply as finished, with no sign of trouble.
	Whole bool
	// Ending says in words how the response ended.
	Ending string
}

// Behind returns the requests for work that a gateway made while its client waited for a response.
func (t *Timeline) Behind(relay Relay) []*Request {
	var behind []*Request
	for _, r := range t.Requests {
		if r.IsWork() && r.Received.After(relay.At) && (relay.Ended.IsZero() || r.Received.Before(relay.Ended)) {
			behind = append(behind, r)
		}
	}
	return behind
}
