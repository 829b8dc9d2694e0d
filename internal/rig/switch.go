package rig

import (
	"errors"
	"os"
	"time"

	"github.com/turndrill/turndrill/internal/driver"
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

func (s Switch) play(r *Rig) error {
	if err := r.openSession(); err != nil {
		return err
	}
	var err error
	if s.SavingFails {
		err = withoutFolder(r.opening.Params.StateDir, func() error { return r.configure(s, false) })
	} else {
		err = r.configure(s, false)
	}
	if err != nil {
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
	session, err := sessionAs[driver.Configurer](r)
	if err != nil {
		return err
	}
	change, next := s.change(r.stage.recorder.settings, r.stage.providers[0].models)
	record := timeline.Switch{
		At: time.Now(), Change: change, DuringPrompt: duringPrompt, SavingFails: s.SavingFails, Invalid: s.Invalid,
	}
	err = session.Configure(r.ctx, change)
	refused, isRefusal := errors.AsType[*driver.Refused](err)
	if err != nil && !isRefusal {
		return r.unserved(protocol.MethodConfigure, err)
	}
	r.stage.mu.Lock()
	defer r.stage.mu.Unlock()
	recorder := r.stage.recorder
	if isRefusal {
		record.Refused, record.Refusal, record.Message = true, refused.Refusal, refused.Message
	} else {
		recorder.settings = next
	}
	recorder.Switches = append(recorder.Switches, record)
	return nil
}

// change gives the message for a switch, and the settings that it leads to.
func (s Switch) change(current timeline.Settings, models [2]protocol.Model) (protocol.Configure, timeline.Settings) {
	var change protocol.Configure
	next := current
	if s.Model != "" {
		next.Model = models[1]
		switch s.Model {
		case FirstModel:
			next.Model = models[0]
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
