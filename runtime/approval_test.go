package runtime

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// guardedBy has lookup need approval, and counts the questions.
func guardedBy(r *rig, approval protocol.Approval, err error) *int {
	asked := 0
	r.config.NeedsApproval = []string{"lookup"}
	r.approve = func(context.Context, protocol.ToolCall) (protocol.Approval, error) {
		asked++
		return approval, err
	}
	return &asked
}

func TestACallRunsOnlyAsApprovedAndOnce(t *testing.T) {
	edited := func(arguments string) protocol.Approval {
		return protocol.Approval{Approved: true, Arguments: []byte(arguments)}
	}
	for name, c := range map[string]struct {
		approval protocol.Approval
		err      error
		ran      []string
		told     string
	}{
		"approved":      {protocol.Approval{Approved: true}, nil, []string{`{"n":1}`}, "found"},
		"null edit":     {edited("null"), nil, []string{`{"n":1}`}, "found"},
		"edited":        {edited(`{"n": 2}`), nil, []string{`{"n":2}`}, `changed the arguments to {"n":2}`},
		"bad edit":      {edited(`[2]`), nil, nil, "not a JSON object"},
		"denied":        {protocol.Approval{Reason: "not today"}, nil, nil, "not today"},
		"asking failed": {protocol.Approval{Approved: true}, errors.New("no terminal"), nil, "no terminal"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "a", "b").script("a", reads(1, call(1)), fails(protocol.ClassServer)).script("b", says("done"))
			asked := guardedBy(r, c.approval, c.err)
			r.prompt("go", protocol.Completed)
			equal(t, "requests", r.asked(), "a a a a b")
			equal(t, "questions", *asked, 1)
			equal(t, "runs", r.ran, c.ran)
			result := r.last().Messages[2].Parts[0]
			contains(t, result.Text, c.told)
			equal(t, "error", result.IsError, c.ran == nil)
		})
	}
}

func TestTheWaitForApprovalEndsAtACancelButNotAtTheToolLimit(t *testing.T) {
	for status, runs := range map[protocol.Status]int{protocol.Completed: 1, protocol.Cancelled: 0} {
		timed(t, string(status), func(t *testing.T) {
			r := newRig(t, "a").script("a", reads(1, call(1)), says("done"))
			r.config.NeedsApproval = []string{"lookup"}
			r.approve = func(context.Context, protocol.ToolCall) (protocol.Approval, error) {
				time.Sleep(time.Hour)
				return protocol.Approval{Approved: true}, nil
			}
			if r.open(); status == protocol.Cancelled {
				time.AfterFunc(time.Minute, r.Cancel)
			}
			r.prompt("go", status)
			time.Sleep(2 * time.Hour)
			equal(t, "runs", len(r.ran), runs)
		})
	}
}

func TestAfterAKillTheModelIsToldHowFarAnApprovalCame(t *testing.T) {
	whole := newRig(t, "a").script("a", reads(1, call(1)), says("done"))
	guardedBy(whole, protocol.Approval{Approved: true, Arguments: []byte(`{"n":2}`)}, nil)
	whole.config.StateDir = t.TempDir()
	whole.prompt("go", protocol.Completed)
	lines := bytes.SplitAfter(read(t, filepath.Join(whole.config.StateDir, historyFile)), []byte("\n"))
	// The first four lines are the header, the settings, the prompt and the reply.
	for kept, told := range map[int][]string{
		5: {"not run"}, 6: {"may have taken effect", `{"n":2}`}, 7: {"found", `{"n":2}`},
	} {
		r := savedAs(t, t.TempDir(), bytes.Join(lines[:kept], nil))
		asked := guardedBy(r, protocol.Approval{Approved: true}, nil)
		r.prompt("next", protocol.Completed)
		contains(t, r.last().Messages[2].Parts[0].Text, told...)
		equal(t, "questions and runs", *asked+len(r.ran), 0)
	}
}

func TestAGuardThatCouldNotWorkIsRefused(t *testing.T) {
	r := newRig(t, "a")
	r.config.NeedsApproval = []string{"lookup"}
	_, unasked := Open(r.config, r.host())
	guardedBy(r, protocol.Approval{}, nil)
	r.config.NeedsApproval = []string{"look_up"}
	_, misspelt := Open(r.config, r.host())
	equal(t, "fields", refusal(t, unasked).Field+" "+refusal(t, misspelt).Field, "needs_approval needs_approval")
}
