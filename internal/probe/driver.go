package probe

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/proc"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	// mostRequests is how many a job may make beyond those of the control.
	mostRequests = 200
	// longestJob ends a job that keeps making requests, slowly.
	longestJob = time.Hour
	// mostOutput bounds stdout, and stderr too.
	mostOutput = 4 << 20
	// grace is how late a loaded program may be for its own stall limit.
	grace = 2 * time.Second
	// showText is how long a fault waits for the program to print what it was sent. A reset straight after the data
	// may destroy that data.
	showText  = 500 * time.Millisecond
	pollEvery = 20 * time.Millisecond
	// nameBytes is how much of the command line serves as the subject's name.
	nameBytes = 80
)

// execDriver drives a command or a service as it is. A prompt is one run of the command, or one job for the service.
type execDriver struct {
	options *Options
	env     *proc.Environment
	// healthy is set once the control has worked, before any other case starts.
	healthy *healthyRun

	mu sync.Mutex
	// lent maps the first fake of each station in use to that station. idle are the services that wait for a case.
	lent map[*fakes.Server]*station
	idle []*station
	// isolate gives every case a new service.
	isolate bool
	// failure is the first reason for which a job could not be given or its effects read.
	failure error
	// death says how a service died between two jobs, if one did.
	death string
}

func newDriver(options *Options) (*execDriver, error) {
	env, err := proc.NewEnvironment(options.KeepEnv)
	return &execDriver{options: options, env: env, lent: map[*fakes.Server]*station{}}, err
}

// Declaration claims a fallback only if the user has given the program one. The program itself declares nothing.
func (d *execDriver) Declaration() protocol.Declaration {
	declared := protocol.Declaration{
		Name: clip.Text(strings.Join(d.options.Command, " "), nameBytes), Dialects: protocol.Dialects(),
	}
	if d.options.hasFallback() {
		declared.Capabilities = map[protocol.Capability]protocol.Support{protocol.CanFallback: protocol.Native}
	}
	return declared
}

func (d *execDriver) Traits() driver.Traits {
	limits := driver.Limits{
		Silence: d.options.Timeout, Prompt: longestJob, Stall: d.options.stallLimit(), Requests: mostRequests,
	}
	if !d.options.isService() {
		limits.ShowText = showText
	}
	if d.healthy != nil {
		limits.Requests += len(d.healthy.requests)
	}
	return driver.Traits{
		OnePrompt: true, AnyClient: true, Limits: limits,
		Unobserved: []timeline.Evidence{
			timeline.Script, timeline.Chain, timeline.Declared, timeline.Frame, timeline.Tools, timeline.Outcomes,
			timeline.Events,
		},
	}
}

// Lend gives a case a service that is waiting, or else a new station.
func (d *execDriver) Lend(ctx context.Context, _ int) ([]*fakes.Server, func(), error) {
	s := d.takeIdle()
	if s == nil {
		var err error
		if s, err = newStation(ctx, d.options, d.env); err != nil {
			return nil, nil, d.fail(err)
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lent[s.fakes[0]] = s
	return s.fakes, func() { d.takeBack(s) }, nil
}

func (d *execDriver) takeIdle() *station {
	d.mu.Lock()
	defer d.mu.Unlock()
	for len(d.idle) > 0 {
		s := d.idle[0]
		d.idle = d.idle[1:]
		if death := s.service.Death(0); death != "" {
			d.death = death
		} else if !d.isolate {
			return s
		}
		s.close()
	}
	return nil
}

func (d *execDriver) takeBack(s *station) {
	s.working.Wait()
	reusable := s.service != nil && !s.spoilt
	if !reusable {
		s.close()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.lent, s.fakes[0])
	if reusable {
		d.idle = append(d.idle, s)
	}
}

func (d *execDriver) Open(_ context.Context, opening driver.Opening) (driver.Session, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return &session{driver: d, station: d.lent[opening.Fakes[0]], host: opening.Host}, nil
}

// fail returns its argument.
func (d *execDriver) fail(err error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.failure == nil && !errors.Is(err, context.Canceled) {
		d.failure = err
	}
	return err
}

// close ends every service. No case may be running.
func (d *execDriver) close() {
	d.isolate = true
	d.takeIdle()
	d.env.Close()
}
