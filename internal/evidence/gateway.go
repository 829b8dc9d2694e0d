package evidence

import (
	"fmt"
	"strings"

	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
)

const gatewayName = "gateway"

// relayNumber numbers the requests to a gateway after those to the providers.
func relayNumber(t *timeline.Timeline, index int) int { return len(t.Requests) + index + 1 }

func (s *story) addRelays(t *timeline.Timeline) {
	for i, relay := range t.Relays {
		s.addEntry(relay.Ended, reports.Entry{
			Lane: reports.LaneSubject, Actor: gatewayName, Request: relayNumber(t, i),
			Text: fmt.Sprintf("to the client (request %d): %s", relayNumber(t, i), short(relay.Ending)),
		})
	}
}

// relayTraffic gives the first exchanges between a gateway and its client raw.
func relayTraffic(t *timeline.Timeline) []reports.Traffic {
	var all []reports.Traffic
	for i, relay := range t.Relays[:min(len(t.Relays), firstRequests)] {
		frames := strings.SplitAfterN(clip.Text(relay.Body, requestBytes), "\n\n", mostFrames)
		if frames[len(frames)-1] == "" {
			frames = frames[:len(frames)-1]
		}
		all = append(all, reports.Traffic{
			Number: relayNumber(t, i), Provider: gatewayName, Request: clip.Text(relay.Request, requestBytes),
			Status: relay.Status, Frames: frames,
		})
	}
	return all
}
