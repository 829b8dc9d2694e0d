package rig

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/turndrill/turndrill/internal/subject"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Switch is a change of the primary's model, of the reasoning, or of both.
type Switch struct {
	Model     ModelChoice
	Reasoning *protocol.Reasoning
	// Short uses the short forms: the model's id alone, and the effort alone.
	Short bool
	// Invalid marks a change that a subject may refuse as nonsense.
	Invalid bool
	// SavingFails takes the state folder away for the length of the switch.
	SavingFails bool
}

// ModelChoice picks a model.
type ModelChoice string

// The choices. LookAlike is model B under a provider whose name only begins like the primary's.
const (
	FirstModel  ModelChoice = "A"
	SecondModel ModelChoice = "B"
	LookAlike   ModelChoice = "look-alike"
)

// Switch sends session/configure between prompts.
func (r *Rig) Switch(s Switch) error {
	needs := []protocol.Capability{protocol.CanSwitch}
	if s.Reasoning != nil {
		needs = append(needs, protocol.CanOptions)
	}
	if err := r.Need(needs...); err != nil {
		return err
	}
	if s.SavingFails {
		if err := r.needSaved(); err != nil {
			return err
		}
	}
	if err := r.Open(); err != nil {
		return err
	}
	configure := func() error { return r.configure(s, false) }
	if s.SavingFails {
		configure = func() error {
			return withoutFolder(r.record.Session.StateDir, func() error { return r.configure(s, false) })
		}
	}
	if err := configure(); err != nil {
		return err
	}
	return r.readState()
}

// withoutFolder puts a plain file in a folder's place, which stops writes even by root.
func withoutFolder(dir string, action func() error) error {
	aside := dir + ".aside"
	if err := os.Rename(dir, aside); err != nil {
		return err
	}
	if err := os.WriteFile(dir, nil, 0o600); err != nil {
		return err
	}
	return errors.Join(action(), os.RemoveAll(dir), os.Rename(aside, dir))
}

func (r *Rig) configure(s Switch, duringPrompt bool) error {
	change, next := r.change(s)
	record := timeline.Switch{
		At: time.Now(), Change: change, DuringPrompt: duringPrompt, SavingFails: s.SavingFails, Invalid: s.Invalid,
	}
	err := r.session.Configure(r.ctx, change)
	refused, isRefusal := errors.AsType[*subject.RPCError](err)
	if err != nil && !isRefusal {
		return fmt.Errorf("%s: %w", protocol.MethodConfigure, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if isRefusal {
		record.Refused, record.Refusal, record.Message = true, refused.Refusal, refused.Message
	} else {
		r.settings = next
	}
	r.record.Switches = append(r.record.Switches, record)
	return nil
}

// change gives the message for a switch, and the settings that it leads to.
func (r *Rig) change(s Switch) (protocol.Configure, timeline.Settings) {
	var change protocol.Configure
	next := r.settings
	if s.Model != "" {
		next.Model = r.providers[0].models[1]
		switch s.Model {
		case FirstModel:
			next.Model = r.providers[0].models[0]
		case LookAlike:
			next.Model.Provider += "-eu"
		}
		if s.Short {
			change.ModelID = next.Model.ID
			next.Model = protocol.Model{ID: next.Model.ID, Provider: next.Model.Provider}
		} else {
			change.Model = new(next.Model)
		}
	}
	if s.Reasoning != nil {
		next.Reasoning = *s.Reasoning
		if s.Short {
			change.Effort, next.Reasoning.Summary = s.Reasoning.Effort, ""
		} else {
			change.Reasoning = s.Reasoning
		}
	}
	return change, next
}
