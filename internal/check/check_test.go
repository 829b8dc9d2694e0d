package check

import (
	"slices"
	"strings"
	"testing"
)

func TestTheValveModelBreaksWhereTheRuleSays(t *testing.T) {
	for _, c := range []struct{ readings, breaks []int }{
		{[]int{35_000, 60_000, 90_000}, []int{60_000}},
		{[]int{90_000, 120_000, 150_000, 200_000, 400_000}, []int{120_000}},
		{[]int{35_000, 60_000, 20_000, 61_000}, []int{60_000, 61_000}},
		{[]int{44_999, 45_000}, []int{45_000}},
		{[]int{50_000, 69_999, 70_000}, []int{70_000}},
		{[]int{35_000, 60_000, 60_000, 20_000, 90_000}, []int{60_000}},
		{[]int{20_000, 44_999}, nil},
	} {
		var turn valveTurn
		var breaks []int
		for _, reading := range c.readings {
			if turn.breaksAt(reading, 45_000) {
				breaks, turn = append(breaks, reading), valveTurn{cause: reading}
			}
		}
		if !slices.Equal(breaks, c.breaks) {
			t.Errorf("%v broke at %v, want %v", c.readings, breaks, c.breaks)
		}
	}
}

func TestOnlyCacheMarkersMayChangeAMessagesBytes(t *testing.T) {
	const plain = `{"role":"user","content":"a \"b\""}`
	for other, same := range map[string]bool{
		`{"role":"user","content":[{"type":"text","text":"a \"b\"","cache_control":{"type":"ephemeral"}}]}`: true,
		`{"role":"user","content":[{"cache_control":{"type":"ephemeral"},"text":"a \"b\"","type":"text"}]}`: true,
		`{"role":"user","content":[{"text":"a \"b\""},{"cachePoint":{"type":"default"}}]}`:                  true,
		`{"content":"a \"b\"","role":"user"}`:  false,
		`{"role":"user","content":"a  \"b\""}`: false,
	} {
		if sameBytes([]byte(plain), []byte(other)) != same {
			t.Errorf("%s: want same = %t", other, same)
		}
	}
}

func TestAResultMayBeWrappedButNotAltered(t *testing.T) {
	for observed, holds := range map[string]bool{
		" a\n": true, `{"output":" a\n"}`: true, `{"content":[{"text":" a\n"}]}`: true,
		"a": false, `{"output":"a"}`: false, "Result: a\n": false, "": false,
	} {
		if holdsResult(observed, " a\n", false) != holds {
			t.Errorf("%q: want %t", observed, holds)
		}
	}
}

// go-cmp mixes them in at random, so that no one depends on its output.
func TestDiffsHaveNoNonBreakingSpaces(t *testing.T) {
	f := Finding{Kind: historyAltered}
	f.compare("path", shape{Text: "a"}, shape{Text: "b"})
	if strings.Contains(f.Diff, "\u00a0") || !strings.Contains(f.Diff, `"b"`) {
		t.Errorf("the diff is %q", f.Diff)
	}
}
