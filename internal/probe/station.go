package probe

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/preset"
	"github.com/turndrill/turndrill/internal/proc"
	"github.com/turndrill/turndrill/internal/service"
	"github.com/turndrill/turndrill/internal/timeline"
)

// keys are the dummies that a program gets for the primary and for the fallback.
var keys = []string{"sk-turndrill-probe-5d1c7e0b94a3f862", "sk-turndrill-probe-fallback-a07e3c91d6"}

// station is all that one copy of the program has to itself: fakes, a scratch folder and, if the program is a
// service, its process. It serves one case at a time.
type station struct {
	options *Options
	env     *proc.Environment
	fakes   []*fakes.Server
	values  values
	service *service.Service
	// workDir and presetEnv are set for a coding agent.
	workDir   string
	presetEnv []string
	// spoilt means that a case left it in a state that could reach the next.
	spoilt bool
	// working counts the job in progress.
	working sync.WaitGroup
}

// newStation returns once a service listens.
func newStation(ctx context.Context, options *Options, env *proc.Environment) (*station, error) {
	s := &station{options: options, env: env, values: values{}}
	if err := s.build(ctx); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *station) build(ctx context.Context) (err error) {
	if s.values[scratchDir], err = os.MkdirTemp("", "turndrill-probe-"); err != nil {
		return err
	}
	names := [][2]string{{primaryURL, primaryKey}, {fallbackURL, fallbackKey}}
	for i, name := range names[:s.options.providers()] {
		server, err := fakes.Listen("127.0.0.1:0", fakes.Config{})
		if err != nil {
			return err
		}
		s.fakes = append(s.fakes, server)
		s.values[name[0]], s.values[name[1]] = "http://"+server.Addr(), keys[i]
	}
	if s.options.Preset != nil {
		return s.furnish()
	}
	if !s.options.isService() {
		return nil
	}
	port, release, err := service.ClaimPort(s.options.Port)
	if err != nil {
		return err
	}
	defer release()
	s.values[servicePort] = strconv.Itoa(port)
	s.service, err = service.Start(ctx, service.Options{
		Noun: "service", Command: s.values.fillAll(s.options.Command), Env: s.environ(s.values),
		Port: port, Limit: s.options.Timeout,
		Advice: "(--timeout); it must take its port from $PORT or from " + servicePort + " in its command, or --port must name it",
	})
	if hint := s.env.Hint(); err != nil && hint != "" {
		return fmt.Errorf("%w\n%s", err, hint)
	}
	return err
}

func (s *station) environ(v values) []string {
	settings := slices.Concat(s.fakes[0].Environ(keys[0]), s.options.squeeze().Env(), s.presetEnv)
	if s.options.isService() {
		settings = append(settings, "PORT="+v[servicePort])
	}
	return append(s.env.With(settings...), v.fillAll(s.options.Env)...)
}

// forJob adds a job's id to the station's values.
func (s *station) forJob(id string) values {
	v := maps.Clone(s.values)
	v[jobID] = id
	return v
}

// deliver gives the program a job, and waits for its end or for that of ctx. It fills in only how the job ended.
func (s *station) deliver(ctx context.Context, v values, output io.Writer, log *watchedOutput) (timeline.Job, error) {
	if s.options.Request != nil {
		return s.options.Request.send(ctx, s.service.Address, v, output)
	}
	words := v.fillAll(s.options.Command)
	if s.workDir != "" {
		words = preset.Anchor(words)
	}
	if s.service != nil {
		words = inShell(v.fill(s.options.Client))
	}
	state, err := runToEnd(ctx, words, s.environ(v), s.workDir, output, log)
	if err != nil {
		return timeline.Job{}, err
	}
	job := timeline.Job{Ending: state.String(), Succeeded: state.Success()}
	if s.service == nil && ctx.Err() == nil && crashed(state, log.String()) {
		job.Crash = "died (" + job.Ending + ")"
	}
	return job, nil
}

// unsettled reports whether a service is unfit for another case, once a job has ended. One that is still at work
// would mix its requests into that case. One that asked nothing may have given up on its provider, as a circuit
// breaker does.
func (s *station) unsettled() bool {
	_, open := s.traffic()
	return open || len(s.fakes[0].Journal()) == 0
}

// traffic counts the case's requests, and says whether a response is still open.
func (s *station) traffic() (requests int, open bool) {
	for _, server := range s.fakes {
		for _, exchange := range server.Journal() {
			requests, open = requests+1, open || (exchange.Ended.IsZero() && !exchange.Sent.End)
		}
	}
	return requests, open
}

// awaitQuiet reports whether the service came to rest within the time that a stall may take.
func (s *station) awaitQuiet(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, s.options.stallLimit()+s.options.Quiet)
	defer cancel()
	seen, since := -1, time.Now()
	for ctx.Err() == nil {
		if requests, open := s.traffic(); open || requests != seen {
			seen, since = requests, time.Now()
		} else if time.Since(since) > s.options.Quiet {
			return true
		}
		time.Sleep(pollEvery)
	}
	return false
}

func (s *station) close() {
	if s.service != nil {
		s.service.Stop()
	}
	for _, server := range s.fakes {
		_ = server.Close()
	}
	_ = os.RemoveAll(s.values[scratchDir])
}
