package probe

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/proc"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	// key is the dummy that the program gets for every provider.
	key = "sk-turndrill-probe-5d1c7e0b94a3f862"
	// mostOutput bounds stdout, and stderr too.
	mostOutput = 4 << 20
	// grace is how late a loaded program may be for its own stall limit.
	grace     = 2 * time.Second
	pollEvery = 20 * time.Millisecond
)

// stop is why the harness ended a run. The zero value means that the program ended by itself.
type stop int

const (
	interrupted stop = iota + 1
	overTime
	overStall
	overAttempts
	overTraffic
	overOutput
)

// run is the record of one run of the program.
type run struct {
	*timeline.Timeline
	stop  stop
	ended time.Time
	// exit reads "exit status 1" or "signal: killed".
	exit           string
	succeeded      bool
	stdout, stderr string
	// squashed is stdout less its white space, and lowered is stdout in lower case, as markers are.
	squashed, lowered string
}

// play runs the program once against fakes of its own. When it returns, the program's process
// group is gone.
func play(ctx context.Context, options Options, s scenario, a *aim) (*run, error) {
	stdout, stderr := proc.NewTail(mostOutput), proc.NewTail(mostOutput)
	halts := make(chan stop, 1)
	m := newModel(options, s, a, stdout, func(why stop) {
		select {
		case halts <- why:
		default:
		}
	})
	squeeze := options.squeeze()
	server, err := fakes.Listen("127.0.0.1:0", fakes.Config{Window: squeeze.Window, Respond: m.respond, OnEnd: m.ended})
	if err != nil {
		return nil, err
	}
	defer server.Close()

	env, err := proc.NewEnvironment(options.KeepEnv)
	if err != nil {
		return nil, err
	}
	defer env.Close()
	cmd := exec.Command(options.Command[0], options.Command[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env.With(slices.Concat(server.Environ(key), squeeze.Env())...), stdout, stderr
	started := time.Now()
	group, err := proc.Start(cmd)
	if err != nil {
		return nil, fmt.Errorf("cannot start the program: %w%s", err, proc.LaunchHint(options.Command[0], err))
	}
	w := watch{options: options, server: server, started: started, outputs: []*proc.Tail{stdout, stderr}}
	r := &run{stop: w.until(ctx, group.Done(), halts), ended: time.Now()}
	group.Kill()
	_ = group.Wait() // ProcessState has the status, even if a descendant kept the pipes open
	if err := server.Close(); err != nil {
		return nil, err
	}
	// A quick program can pass a bound and exit before the watch has seen it.
	switch {
	case r.stop != 0:
	case len(halts) > 0:
		r.stop = <-halts
	case w.flooded():
		r.stop = overOutput
	}
	r.exit, r.succeeded = cmd.ProcessState.String(), cmd.ProcessState.Success()
	r.stdout, r.stderr = stdout.String(), stderr.String()
	r.squashed, r.lowered = squash(r.stdout), strings.ToLower(r.stdout)
	r.record(options, started, server.Journal(), m.served)
	return r, nil
}

// squeeze is the armed one, less any attempt to enlarge the window.
func (o Options) squeeze() chaos.Squeeze {
	return chaos.Squeeze{Window: min(o.Armed.Squeeze.Window, chaos.DefaultWindow)}
}

// patience is how long a stall may stay open.
func (o Options) patience() time.Duration {
	if o.StallLimit > 0 {
		return o.StallLimit + grace
	}
	return o.StallWatch
}

// watch keeps a running program within its bounds.
type watch struct {
	options Options
	server  *fakes.Server
	started time.Time
	outputs []*proc.Tail
}

func (w watch) until(ctx context.Context, exited <-chan struct{}, halts <-chan stop) stop {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for {
		select {
		case <-exited:
			return 0
		case <-ctx.Done():
			return interrupted
		case why := <-halts:
			return why
		case <-ticker.C:
			if why := w.overstepped(); why != 0 {
				return why
			}
		}
	}
}

func (w watch) overstepped() stop {
	if w.flooded() {
		return overOutput
	}
	allowed := w.options.Timeout
	for _, exchange := range w.server.Journal() {
		if timeline.ClassOf(exchange) != protocol.ClassStall {
			continue
		}
		if exchange.Ended.IsZero() && time.Since(exchange.Fault.At) > w.options.patience() {
			return overStall
		}
		allowed += w.options.patience()
	}
	if time.Since(w.started) > allowed {
		return overTime
	}
	return 0
}

func (w watch) flooded() bool {
	return slices.ContainsFunc(w.outputs, func(output *proc.Tail) bool { return output.Written() > mostOutput })
}
