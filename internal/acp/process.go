package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/buildinfo"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/preset"
	"github.com/turndrill/turndrill/internal/proc"
)

const (
	// acpVersion is the one that has session/load, and a stop reason in the answer to a prompt.
	acpVersion = 1
	// answerLimit bounds every request but a prompt. The slowest known agent takes 14 s to open its first session.
	answerLimit = 30 * time.Second
	// exitGrace is how long a process that has closed its stdout may take to exit by itself.
	exitGrace    = time.Second
	logBytes     = 16 << 10
	longestError = 4000
)

// process is one running copy of the agent.
type process struct {
	serial int
	group  *proc.Group
	conn   *sdk.Connection
	log    *proc.Tail
	limit  time.Duration
	hello  sdk.InitializeResponse
	// alive ends once the process is gone, with how it ended as the cause.
	alive context.Context

	mu       sync.Mutex
	sessions map[sdk.SessionId]*session
	// opened counts the sessions that it has ever had.
	opened int
}

// launch starts the agent in a scratch home, pointed at a provider, and waits for its answer to initialize.
func (d *Driver) launch(
	ctx context.Context, settings preset.Settings, provider *fakes.Server, home string,
) (*process, error) {
	own, err := d.options.Preset.Furnish(settings,
		preset.Place{URL: "http://" + provider.Addr(), Key: dummyKey, Home: home})
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(d.options.Command[0], d.options.Command[1:]...)
	// An agent reads .env files and project settings in the folder where it starts.
	cmd.Dir, cmd.Env = home, d.env.With(slices.Concat(provider.Environ(dummyKey), own, []string{"PWD=" + home})...)
	p := &process{log: proc.NewTail(logBytes), limit: d.scaled(answerLimit), sessions: map[sdk.SessionId]*session{}}
	if err := p.start(cmd); err != nil {
		return nil, fmt.Errorf("cannot start the agent: %w%s", err, proc.LaunchHint(d.options.Command[0], err))
	}
	d.mu.Lock()
	d.processes = append(d.processes, p)
	p.serial = len(d.processes)
	closed := d.closed
	d.mu.Unlock()
	if closed {
		p.kill()
	}
	p.hello, err = ask[sdk.InitializeResponse](ctx, p, sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: acpVersion, ClientInfo: &sdk.Implementation{Name: "turndrill", Version: buildinfo.Version()},
	})
	if err == nil && p.hello.ProtocolVersion != acpVersion {
		err = fmt.Errorf("its protocolVersion is %d, and turndrill speaks %d", p.hello.ProtocolVersion, acpVersion)
	}
	if err != nil {
		p.kill()
		// Only the words are kept: an agent that never started is no finding of a case.
		return nil, p.explain(fmt.Sprintf("the agent did not start to speak ACP: %v. "+
			"If its log names no cause, its command may lack a word such as --acp or acp", err))
	}
	return p, nil
}

func (p *process) start(cmd *exec.Cmd) error {
	// A pipe of exec's own would be closed at the exit, with the agent's last words unread.
	fromAgent, stdout, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdout.Close()
	toAgent, err := cmd.StdinPipe()
	if err != nil {
		return errors.Join(err, fromAgent.Close())
	}
	cmd.Stdout, cmd.Stderr = stdout, p.log
	p.conn = sdk.NewConnection(p.serve, input{toAgent, p}, fromAgent)
	// The connection logs each line that is not JSON-RPC.
	p.conn.SetLogger(slog.New(slog.NewTextHandler(p.log, &slog.HandlerOptions{Level: slog.LevelError})))
	if p.group, err = proc.Start(cmd); err != nil {
		return errors.Join(err, fromAgent.Close())
	}
	alive, end := context.WithCancelCause(context.Background())
	p.alive = alive
	go func() {
		select {
		case <-p.conn.Done():
		case <-p.group.Done():
		}
		cause := "closed its stdout"
		if endsWithin(p.group.Done(), exitGrace) {
			cause = "ended (" + cmd.ProcessState.String() + ")"
		}
		p.group.Kill()
		<-p.group.Done()
		endsWithin(p.conn.Done(), exitGrace)
		_ = fromAgent.Close()
		end(errors.New(cause))
	}()
	return nil
}

// input is the agent's stdin. A write that fails waits for the agent's exit, which says more than a broken pipe does.
type input struct {
	pipe  io.Writer
	agent *process
}

func (i input) Write(data []byte) (int, error) {
	written, err := i.pipe.Write(data)
	if err != nil {
		endsWithin(i.agent.group.Done(), exitGrace)
	}
	return written, err
}

func endsWithin(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

// kill returns once the process is gone.
func (p *process) kill() {
	p.group.Kill()
	<-p.alive.Done()
}

// explain makes an error of a message and the end of the agent's log.
func (p *process) explain(message string) error {
	if log := p.log.String(); log != "" {
		return fmt.Errorf("%s\nIts log ends:\n%s", message, log[max(0, len(log)-longestError):])
	}
	return errors.New(message)
}

// ask sends a request that must be answered in good time.
func ask[Result any](ctx context.Context, p *process, method string, params any) (Result, error) {
	ctx, stop := context.WithTimeoutCause(ctx, p.limit, &driver.TimedOut{Method: method, Limit: p.limit})
	defer stop()
	return call[Result](ctx, p, method, params)
}

// call sends a request, and gives its failure as one of the driver's errors.
func call[Result any](ctx context.Context, p *process, method string, params any) (Result, error) {
	result, err := sdk.SendRequest[Result](p.conn, ctx, method, params)
	if err == nil {
		return result, nil
	}
	// The SDK words its own failures as errors from the agent, so those must be ruled out first.
	if lost := p.lost(); lost != nil {
		return result, lost
	}
	if ctx.Err() != nil {
		return result, context.Cause(ctx)
	}
	refusal, ok := errors.AsType[*sdk.RequestError](err)
	if !ok {
		return result, err
	}
	message := refusal.Message
	if len(refusal.Data) > 0 {
		message += " " + string(refusal.Data)
	}
	return result, &driver.Refused{
		Message: message, Detail: fmt.Sprintf("the agent refused %s: %q", method, clip.Text(message, longestError)),
	}
}

// lost is nil while the agent can still answer.
func (p *process) lost() *driver.Lost {
	select {
	case <-p.conn.Done():
	case <-p.group.Done():
	default:
		return nil
	}
	<-p.alive.Done()
	return &driver.Lost{Process: p.serial, Shared: p.isShared(), Cause: context.Cause(p.alive).Error()}
}

func (p *process) isShared() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.opened > 1
}

func (p *process) session(id sdk.SessionId) *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sessions[id]
}

// serve takes what the agent sends. The harness offers it no files and no terminal.
func (p *process) serve(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	switch method {
	case sdk.ClientMethodSessionUpdate:
		var note sdk.SessionNotification
		if err := json.Unmarshal(params, &note); err != nil {
			return nil, sdk.NewInvalidParams(err.Error())
		}
		if s := p.session(note.SessionId); s != nil {
			s.update(note.Update, params)
		}
		return nil, nil
	case sdk.ClientMethodSessionRequestPermission:
		var request sdk.RequestPermissionRequest
		if err := json.Unmarshal(params, &request); err != nil {
			return nil, sdk.NewInvalidParams(err.Error())
		}
		outcome := sdk.NewRequestPermissionOutcomeCancelled()
		if s := p.session(request.SessionId); s != nil {
			outcome = s.permit(request, params)
		}
		return sdk.RequestPermissionResponse{Outcome: outcome}, nil
	}
	return nil, sdk.NewMethodNotFound(method)
}
