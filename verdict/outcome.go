package verdict

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/traffic"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Outcome is how one prompt ended, as the client's own user would see it. Every field may be left out.
type Outcome struct {
	// Status is completed, failed, incomplete or cancelled. Without one, an Error means failed and a Text completed.
	Status string `json:"status"`
	Text   string `json:"text"`
	Error  string `json:"error"`
	// ToolRuns are the runs during this prompt. They are not judged if it is nil.
	ToolRuns []ToolRun `json:"tool_runs"`
	// At is when the prompt ended. Zero means now.
	At time.Time `json:"-"`
}

// Validate says what is wrong with an outcome, if anything.
func (o Outcome) Validate() error {
	statuses := []protocol.Status{protocol.Completed, protocol.Failed, protocol.Incomplete, protocol.Cancelled}
	if o.Status != "" && !slices.Contains(statuses, protocol.Status(o.Status)) {
		return nearest.Unknown("status", fmt.Sprintf("%.60s", o.Status), statuses)
	}
	if slices.ContainsFunc(o.ToolRuns, func(run ToolRun) bool { return run.Name == "" }) {
		return errors.New("a tool run needs a name")
	}
	return nil
}

func (o Outcome) status() protocol.Status {
	switch {
	case o.Status != "":
		return protocol.Status(o.Status)
	case o.Error != "":
		return protocol.Failed
	case o.Text != "":
		return protocol.Completed
	}
	return ""
}

func (o Outcome) account(now time.Time) traffic.Account {
	account := traffic.Account{At: cmp.Or(o.At, now), Outcome: protocol.Outcome{Status: o.status(), Text: o.Text}}
	if o.Error != "" {
		account.Outcome.Error = &protocol.Error{Message: o.Error}
	}
	if o.ToolRuns != nil {
		account.Runs = []traffic.Run{}
	}
	for _, run := range o.ToolRuns {
		// Many clients hold arguments as JSON text, and so send them as a string. A null leaves it empty.
		var text string
		if json.Unmarshal(run.Arguments, &text) == nil && (text == "" || json.Valid([]byte(text))) {
			run.Arguments = json.RawMessage(text)
		}
		account.Runs = append(account.Runs, traffic.Run(run))
	}
	return account
}

// ToolRun is one run of a tool. Report those that have an effect: a harmless one may well run twice.
type ToolRun struct {
	Name string `json:"name"`
	// Arguments are those that the tool ran with, as JSON. They may be left out.
	Arguments json.RawMessage `json:"arguments,omitempty"`
}
