package chaos_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/chaos"
)

func TestParseArming(t *testing.T) {
	for spec, want := range map[string]string{
		"reset": "reset", "reset@headers:once": "reset", "early_end@call:3": "early_end@call:3", "crlf:always": "crlf:always",
		"stall@frame:3": "stall@frame:3", "stall@frame3:2": "stall@frame:3:2", "stall@frame:0:always": "stall@frame:0:always",
		"same_reply_id:2": "same_reply_id", "same_reply_id:once": "same_reply_id:1",
		"refused_connection": "refused_connection", "refused_connection:always": "refused_connection:always",
	} {
		if got, err := chaos.ParseArming(spec); err != nil || got.String() != want {
			t.Errorf("%q gave %s, %v", spec, got, err)
		}
	}
	for spec, words := range map[string]string{
		"rset": `nearest is "reset"`, "reset@txet": `nearest is "text"`, "reset:0": "count", "reset:": "count",
		"crlf@text": "takes no position", "context_squeeze:2": "whole run",
		"refused_connection:once": "use reset:once", "refused_connection:2": "a closed port sees no requests",
	} {
		if _, err := chaos.ParseArming(spec); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%q gave %v", spec, err)
		}
	}
}

func TestEveryArmingReadsBack(t *testing.T) {
	for _, fault := range chaos.Catalogue() {
		for times := range 3 {
			if _, err := chaos.ParseArming(chaos.Arming{Fault: fault, At: fault.Default, Times: times}.String()); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestArm(t *testing.T) {
	for _, c := range []struct {
		flags          []string
		window         int
		fault, setting string
		want           string
	}{
		{nil, 0, "", "450000", "[] 0 0"},
		{nil, 30_000, "", "450000", "[] 30000 0"},
		{nil, 0, "context_squeeze, reset:2,", "", "[reset:2] 250000 0"},
		{nil, 0, "context_squeeze", " 450000", "[] 450000 0"},
		{nil, 0, "context_squeeze", "abc", "[] 250000 1"},
		{nil, 0, "context_squeeze", "-5", "[] 250000 1"},
		{nil, 0, "context_squeeze", "0", "[] 250000 1"},
		{[]string{"stall", "crlf"}, 0, "context_squeeze", "", "[stall crlf] 0 0"},
		{[]string{"context_squeeze"}, 200_000, "", "abc", "[] 200000 0"},
	} {
		env := map[string]string{"TURNDRILL_FAULT": c.fault, "TURNDRILL_FAULT_WINDOW": c.setting}
		armed, err := chaos.Arm(c.flags, c.window, func(name string) string { return env[name] })
		if got := fmt.Sprint(armed.Faults, armed.Squeeze.Window, len(armed.Warnings)); got != c.want || err != nil {
			t.Errorf("%+v gave %s, %v", c, got, err)
		}
	}
	armed, err := chaos.Arm([]string{"reset", "context_squeez"}, 0, func(string) string { return "" })
	if len(armed.Faults) > 0 || err == nil || !strings.Contains(err.Error(), `"context_squeez"; the nearest is "context_squeeze"`) {
		t.Errorf("a misspelt fault gave %+v, %v", armed, err)
	}
}

func TestSqueeze(t *testing.T) {
	for _, c := range []struct {
		squeeze, window, trigger int
		eligible                 bool
		announced                string
	}{
		{0, 1_000_000, 180_000, true, ""},
		{chaos.DefaultSqueeze, 250_000, 45_000, true, "window 250,000, trigger 45,000"},
		{450_000, 450_000, 81_000, true, "81,000"},
		{170_000, 170_000, 30_600, true, "30,600"},
		{169_999, 169_999, 30_599, false, "too little room"},
		{30_000, 30_000, 5_400, false, "30,257 tokens is already over the trigger of 5,400"},
		{2_000_000, 1_000_000, 180_000, true, "would enlarge"},
	} {
		squeeze := chaos.Squeeze{Window: c.squeeze}
		window, ceiling := squeeze.Apply(chaos.DefaultWindow, chaos.DefaultCeiling)
		trigger := chaos.Trigger(window, ceiling, chaos.DefaultTriggerPercent)
		said := strings.Join(squeeze.Announce(chaos.DefaultWindow), "\n")
		if window != c.window || trigger != c.trigger || squeeze.Eligible() != c.eligible ||
			!strings.Contains(said, c.announced) || strings.Contains(said, "INELIGIBLE") == c.eligible {
			t.Errorf("%d gave window %d and trigger %d: %s", c.squeeze, window, trigger, said)
		}
	}
	if got := chaos.Trigger(200_000, chaos.DefaultCeiling, chaos.DefaultTriggerPercent); got != 130_000 {
		t.Errorf("a window of 200,000 has the trigger %d", got)
	}
}
