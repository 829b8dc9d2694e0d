package rig

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// openSession starts the providers and opens the session, unless that was done already.
func (r *Rig) openSession() error {
	if r.session != nil {
		return nil
	}
	s := r.stage
	params := s.sessionParams(r.opening.Params.Session)
	var err error
	if params.Providers, r.opening.Fakes, err = s.startProviders(r.ctx, r.options); err != nil {
		return err
	}
	if s.plan.setup.Saved {
		if params.StateDir, err = makeStateDir(); err != nil {
			return err
		}
	}
	r.opening.Params = params
	s.locked(func() {
		s.recorder.Session = params
		s.recorder.settings = timeline.Settings{Model: params.Providers[0].Model, Reasoning: params.Reasoning}
	})
	if r.session, err = r.open(r.ctx, r.opening); err != nil {
		return fmt.Errorf("%s: %w", protocol.MethodNew, err)
	}
	s.locked(func() { s.recorder.Start = time.Now() })
	return r.readState()
}

// makeStateDir puts the folder inside another, so that it can be moved aside there.
func makeStateDir() (string, error) {
	parent, err := os.MkdirTemp("", "turndrill-")
	if err != nil {
		return "", err
	}
	dir := filepath.Join(parent, "state")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", errors.Join(err, os.Remove(parent))
	}
	return dir, nil
}

func (r *Rig) removeStateDir() error {
	if r.opening.Params.StateDir == "" {
		return nil
	}
	return os.RemoveAll(filepath.Dir(r.opening.Params.StateDir))
}

func (r *Rig) closeSession() error {
	if r.session == nil {
		return nil
	}
	err := r.session.Close()
	if logger, ok := r.session.(driver.Logger); ok {
		r.log = Log{Text: r.log.Text + logger.Stderr(), Shared: r.log.Shared || logger.Shared()}
	}
	return err
}

// sessionAs returns the session as one of the driver's optional interfaces.
func sessionAs[T any](r *Rig) (T, error) {
	session, ok := r.session.(T)
	if !ok {
		return session, fmt.Errorf("the driver declares a capability for which its session must be a %v",
			reflect.TypeFor[T]())
	}
	return session, nil
}

// unserved handles the error of an optional method that the subject declared. If the subject kept silent or refused,
// that is its own fault: it goes on record, and the result is ErrStopped.
func (r *Rig) unserved(method string, err error) error {
	ignored := timeline.Ignored{At: time.Now(), Method: method}
	if refused, ok := errors.AsType[*driver.Refused](err); ok {
		ignored.Error = refused.Error()
	} else if _, ok := errors.AsType[*driver.TimedOut](err); !ok {
		return fmt.Errorf("%s: %w", method, err)
	}
	r.stage.locked(func() { r.stage.recorder.Ignored = append(r.stage.recorder.Ignored, ignored) })
	return ErrStopped
}

func (r *Rig) cancel() error {
	session, err := sessionAs[driver.Canceller](r)
	if err != nil {
		return err
	}
	if err := session.Cancel(r.ctx); err != nil {
		return r.unserved(protocol.MethodCancel, err)
	}
	return nil
}

// readState records the session's state, for subjects that have one. A subject that does not give it is not asked
// again, and the case goes on, since nothing else depends on the answer.
func (r *Rig) readState() error {
	recorder := r.stage.recorder
	if !recorder.Subject.Has(protocol.CanState) || len(recorder.Ignored) > 0 {
		return nil
	}
	session, err := sessionAs[driver.StateReader](r)
	if err != nil {
		return err
	}
	state, err := session.State(r.ctx)
	if err != nil {
		if err := r.unserved(protocol.MethodState, err); !errors.Is(err, ErrStopped) {
			return err
		}
		return nil
	}
	r.stage.locked(func() {
		recorder.States = append(recorder.States, timeline.State{
			At: time.Now(), Prompts: len(recorder.Prompts), State: state, Want: recorder.settings,
		})
	})
	return nil
}

// restart kills the subject's process, and resumes the session in another.
func (r *Rig) restart() error { return r.restartAfter(func() error { return nil }) }

// restartAfter does something in between, while no process has the session.
func (r *Rig) restartAfter(meanwhile func() error) error {
	session, err := sessionAs[driver.Killer](r)
	if err != nil {
		return err
	}
	restart := timeline.Restart{At: time.Now()}
	session.Kill()
	// The process is gone, so closing can only report that.
	_ = r.closeSession()
	if err := meanwhile(); err != nil {
		return err
	}
	r.kills++
	r.opening.Params.Resume, r.opening.Exclusive = true, r.needsOwnProcess()
	r.session, err = r.open(r.ctx, r.opening)
	if refused, ok := errors.AsType[*driver.Refused](err); ok {
		restart.Error, err = refused.Message, ErrStopped
	}
	r.stage.locked(func() { r.stage.recorder.Restarts = append(r.stage.recorder.Restarts, restart) })
	return err
}

// sessionParams are all that the subject is told, but for its providers and its state folder.
func (s *stage) sessionParams(handle string) protocol.NewSession {
	tag, setup := s.recorder.Tag, s.plan.setup
	_, ceiling := setup.Squeeze.Apply(setup.Window, chaos.DefaultCeiling)
	params := protocol.NewSession{
		Session:   handle,
		AgentID:   fmt.Sprintf("agent-%s", tag),
		System:    tag.Mark(timeline.MarkSetting, 1) + " You keep a harbour's records. Use the tools, then answer briefly.",
		Tools:     hostedTools(tag, s.plan.firstScript.Awkward, setup.SchemaReferences),
		Reasoning: setup.Reasoning,
		Options:   protocol.Options{MaxOutputTokens: 1024, CacheMarkers: setup.CacheMarkers},
		Retry:     protocol.Retry{MaxAttempts: setup.MaxAttempts, BackoffMS: int(s.limits.backoff.Milliseconds())},
		Timeouts:  protocol.Timeouts{IdleMS: int(s.limits.idle.Milliseconds()), ToolMS: int(s.limits.tool.Milliseconds())},
		Context: protocol.Context{
			Ceiling: ceiling, TriggerPercent: chaos.DefaultTriggerPercent, MaxContinuations: setup.MaxContinuations,
		},
		MaxSteps: cmp.Or(setup.MaxSteps, 2*maxSteps),
	}
	if setup.ProviderOptions {
		setProviderOptions(&params.Options, s.plan.dialect, tag)
	}
	if setup.Approval != "" {
		params.NeedsApproval = []string{guardedTool}
	}
	if setup.SessionOptions {
		params.SessionOptions = protocol.SessionOptions{
			StickyTurnState: true, TurnMetadata: tag.Mark(timeline.MarkSetting, 2), ConnectionReuse: new(false),
		}
	}
	return params
}

func setProviderOptions(options *protocol.Options, dialect protocol.Dialect, tag timeline.Tag) {
	if dialect == protocol.Gemini {
		options.IncludeThoughts = true
		return
	}
	if dialect == protocol.Bedrock {
		options.ServiceTier = "flex"
		return
	}
	options.ParallelToolCalls = new(false)
	if dialect != protocol.Anthropic {
		options.ServiceTier, options.PromptCacheKey = "flex", fmt.Sprintf("cache-%s", tag)
	}
	if dialect == protocol.OpenAIResponses {
		options.Include = []string{"reasoning.encrypted_content"}
	}
}
