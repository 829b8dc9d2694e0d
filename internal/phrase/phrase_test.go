package phrase

import (
	"slices"
	"testing"
)

func TestPhrasesReadNumbersAsPeopleWriteThem(t *testing.T) {
	phrase := New("step[s] {list} of {n}")
	args, ok := phrase.Match("steps 35,000, two and 60000 of 1,000,000")
	if !ok || !slices.Equal(args.Ints(0), []int{35_000, 2, 60_000}) || args.Int(1) != 1_000_000 {
		t.Errorf("read %q", args)
	}
	if _, ok := phrase.Match("step 1,00 of 2"); ok {
		t.Error("1,00 was taken for a number")
	}
}
