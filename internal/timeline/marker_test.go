package timeline

import (
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMarkersAreWhatTheirPatternFinds(t *testing.T) {
	pattern := regexp.MustCompile(`\[td[0-9a-f]{6} [prkmcs]\d{1,9}\]`)
	nearMarker := rapid.StringMatching(`\[td[0-9a-g]{5,7} ?[prkmcsx][0-9x]{0,10}\]?|\[td[0-9a-f]{6} [prkmcs]\d{0,10}\]|\[td|\]`)
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(nearMarker).Draw(t, "pieces"), "")
		var got []string
		for _, marker := range Markers(text) {
			got = append(got, marker.Text)
		}
		if want := pattern.FindAllString(text, -1); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
