package check

import (
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var cacheMarkerMisplaced = spec.Kind{
	ID: "cache-marker-misplaced", Requirement: "REPLAY-5", Severity: spec.Minor,
	Title: "The end of a request has no cache marker",
	Why:   "Anthropic caches only up to the last marker, so all that follows it is paid in full at every step.",
	Fix:   "Put a marker on the last block of each request, a tool's result included, and take the older ones off.",
}

var cacheMarkerCheck = Check{Kinds: kinds(cacheMarkerMisplaced), Needs: needs(timeline.Declared),
	Run: checkCacheMarkers}

// checkCacheMarkers leaves too many markers to the fake, which refuses them.
func checkCacheMarkers(j *judge) {
	if !j.Session.Options.CacheMarkers || !j.has(protocol.CanMarkCache) {
		return
	}
	for _, r := range j.Requests {
		if !replayable(r) || !asksClaude(r.Request) {
			continue
		}
		markers, end := r.Request.CacheMarkers, len(r.Request.Messages)-1
		atEnd := func(m wire.CacheMarker) bool { return m.Path == "" || m.Message == end }
		switch {
		case len(markers) == 0:
			j.flag(cacheMarkerMisplaced, r.Received, "Cache markers are turned on, and request %d has none.", r.Number)
		case count(markers, atEnd) == 0:
			j.flag(cacheMarkerMisplaced, r.Received,
				"The last cache marker of request %d is at %s, and the request goes on to %s.",
				r.Number, last(markers).Path, last(r.Request.Messages).Path)
		}
	}
}
