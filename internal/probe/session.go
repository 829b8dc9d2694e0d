package probe

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/proc"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// jobPrefix comes before a job's id in the text of its prompt.
const jobPrefix = "job "

// noticeDeath is how long a service that has dropped a job is given to be seen dead.
const noticeDeath = 100 * time.Millisecond

// session gives the jobs of one case to one station.
type session struct {
	driver  *execDriver
	station *station
	host    driver.Host
	// id is that of the latest job.
	id string

	mu     sync.Mutex
	jobs   []timeline.Job
	closed bool
}

// Prompt delivers a job. To continue is to deliver the latest job again if it failed, as a queue does.
func (s *session) Prompt(ctx context.Context, prompt protocol.Prompt, answered func(protocol.Outcome)) error {
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return context.Canceled
	}
	s.station.working.Add(1)
	defer s.station.working.Done()
	done := prompt.Continue && (s.jobs[len(s.jobs)-1].Succeeded || s.jobs[len(s.jobs)-1].Crash != "")
	s.mu.Unlock()
	if done {
		return nil
	}
	id := strings.TrimPrefix(prompt.Text, jobPrefix)
	again := prompt.Continue || id == s.id
	if !again {
		s.id = id
	}
	job, err := s.run(ctx, answered)
	if err != nil {
		s.station.spoilt = true
		return s.driver.fail(err)
	}
	job.Again = again
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobs = append(s.jobs, job)
	return nil
}

var errFlooded = errors.New("too much output")

func (s *session) run(ctx context.Context, answered func(protocol.Outcome)) (timeline.Job, error) {
	station, v := s.station, s.station.forJob(s.id)
	before, err := station.readEffects(ctx, v)
	if err != nil {
		return timeline.Job{}, err
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	output := &watchedOutput{Tail: proc.NewTail(mostOutput), stop: stop, shown: s.host.Event}
	log := &watchedOutput{Tail: proc.NewTail(mostOutput), stop: stop}
	job, err := station.deliver(running, v, output, log)
	if err != nil {
		return job, err
	}
	job.Ended, job.Output, job.Log = time.Now(), output.String(), log.String()
	job.Flooded = errors.Is(context.Cause(running), errFlooded)
	if ctx.Err() == nil {
		answered(outcomeOf(job))
	}
	if service := station.service; service != nil {
		if healthy := s.driver.healthy; ctx.Err() == nil && (healthy == nil || healthy.worksLate()) {
			job.StillAtWork = !station.awaitQuiet(ctx)
			// A retry of such work may come at any time, and would land in the next case.
			station.spoilt = station.spoilt || healthy.worksLate()
		}
		wait := noticeDeath
		if job.Succeeded {
			wait = pollEvery // for the last lines of its log
		}
		job.Crash, job.ServiceLog = service.Death(wait), service.NewLog()
	}
	station.spoilt = station.spoilt || running.Err() != nil || job.Crash != "" || station.unsettled()
	// What a job did before it was stopped counts too.
	after, err := station.readEffects(context.WithoutCancel(ctx), v)
	for _, line := range added(before, after) {
		job.Effects = append(job.Effects, strings.ReplaceAll(line, s.id, jobID))
	}
	return job, err
}

// outcomeOf puts a job's ending in the terms of expectations and reports.
func outcomeOf(job timeline.Job) protocol.Outcome {
	if job.Succeeded {
		return protocol.Outcome{Status: protocol.Completed, Text: strings.TrimSpace(job.Output)}
	}
	message := job.Ending
	if said := strings.TrimSpace(job.Output + "\n" + job.Log); said != "" {
		message += ": " + said
	}
	return protocol.Outcome{Status: protocol.Failed, Error: &protocol.Error{Message: message}}
}

// Close waits for a job that the rig has stopped.
func (s *session) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.station.working.Wait()
	return nil
}

func (s *session) Stderr() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var log strings.Builder
	for _, job := range s.jobs {
		log.WriteString(job.Log + job.ServiceLog)
	}
	return log.String()
}

// Shared is false even for a service, which has one job at a time.
func (s *session) Shared() bool { return false }

// watchedOutput stops a job that writes too much, and tells the rig when text shows.
type watchedOutput struct {
	*proc.Tail
	stop  context.CancelCauseFunc
	shown func(protocol.Event)
}

func (w *watchedOutput) Write(p []byte) (int, error) {
	n, err := w.Tail.Write(p)
	if w.Written() > mostOutput {
		w.stop(errFlooded)
	} else if w.shown != nil {
		w.shown(protocol.Event{Type: protocol.EventText})
	}
	return n, err
}
