// Package subject is the driver for adapters: it runs their processes, and speaks the protocol on their stdio.
package subject

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/proc"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Options say how to run a subject.
type Options struct {
	Command []string
	// KeepEnv names the variables that the subject gets even if they may reach a real account.
	KeepEnv []string
	// Isolate makes every session exclusive.
	Isolate bool
	// Scale multiplies the deadlines. Zero means one.
	Scale float64
	// Waiting, if set, is called when the first process is slow to start, with the longest that it may take.
	Waiting func(limit time.Duration)
}

func (o Options) scaled(d time.Duration) time.Duration {
	if o.Scale <= 0 {
		return d
	}
	return time.Duration(float64(d) * o.Scale)
}

// Pool spreads sessions over processes of one subject. It is safe for concurrent use.
type Pool struct {
	opts        Options
	env         *proc.Environment
	declaration protocol.Declaration
	ignored     []string
	ctx         context.Context // ends with the pool
	cancel      context.CancelFunc
	starting    chan struct{} // a semaphore: starting is what costs processor time
	running     sync.WaitGroup

	mu      sync.Mutex
	workers []*worker
	serial  int
	changed chan struct{} // closed and replaced when a slot may have come free
}

// worker is a place in the pool, from before its process starts until after it has ended.
type worker struct {
	exclusive bool
	ready     chan struct{} // closed once the next three are set
	process   *process
	declared  protocol.Declaration
	err       error
	stop      context.CancelFunc

	// The pool's lock guards these.
	load    int
	retired bool
}

// Start starts the first process and checks its declaration. When ctx ends, so does every process.
func Start(ctx context.Context, opts Options) (*Pool, error) {
	if len(opts.Command) == 0 {
		return nil, errors.New("no command for the subject")
	}
	env, err := proc.NewEnvironment(opts.KeepEnv)
	if err != nil {
		return nil, err
	}
	p := &Pool{opts: opts, env: env, starting: make(chan struct{}, runtime.NumCPU()), changed: make(chan struct{})}
	p.ctx, p.cancel = context.WithCancel(ctx)
	p.mu.Lock()
	first := p.addWorker(opts.Isolate)
	p.mu.Unlock()
	<-first.ready
	if first.err != nil {
		p.Close()
		// A variable cannot explain a program that is not there, or a wrong declaration.
		missing := errors.Is(first.err, fs.ErrNotExist) || errors.Is(first.err, exec.ErrNotFound)
		_, answered := errors.AsType[declarationError](first.err)
		if hint := env.Hint(); hint != "" && !missing && !answered {
			return nil, fmt.Errorf("%w\n%s", first.err, hint)
		}
		return nil, first.err
	}
	p.declaration, p.ignored = first.declared, ignoredKeys(first.process.declared)
	return p, nil
}

// Declaration is what the first process answered to initialize.
func (p *Pool) Declaration() protocol.Declaration { return p.declaration }

// IgnoredKeys has a sentence on each key of the declaration that has no effect.
func (p *Pool) IgnoredKeys() []string { return p.ignored }

// Traits are the zero value, since an adapter is what other kinds of subject are compared with.
func (p *Pool) Traits() driver.Traits { return driver.Traits{} }

// Open waits for a slot and opens a session in it. An exclusive session has a fresh process,
// which ends with it.
func (p *Pool) Open(ctx context.Context, opening driver.Opening) (driver.Session, error) {
	w, err := p.acquire(ctx, opening.Exclusive || p.opts.Isolate)
	if err != nil {
		return nil, err
	}
	return p.openOn(ctx, w, opening)
}

// openOn opens a session in a slot that the caller has taken.
func (p *Pool) openOn(ctx context.Context, w *worker, opening driver.Opening) (driver.Session, error) {
	params := opening.Params
	s, err := p.attach(w, params.Session, opening.Host)
	if err != nil {
		p.release(w)
		return nil, err
	}
	if params.Tools == nil {
		params.Tools = []protocol.Tool{} // spares every adapter a check for null
	}
	err = w.process.doOrKill(ctx, requestLimit, &call{method: protocol.MethodNew, params: params, session: s})
	if err == nil {
		return s, nil
	}
	if _, refused := errors.AsType[*driver.Refused](err); !refused {
		s.Retire() // it may yet open the session, which nobody would close
	}
	s.detach()
	return nil, err
}

// Close ends every process and waits for that.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel()
	p.mu.Unlock()
	p.running.Wait()
	p.env.Close()
}

// acquire takes a slot and waits until its process has started.
func (p *Pool) acquire(ctx context.Context, exclusive bool) (*worker, error) {
	for {
		w, changed, err := p.reserve(exclusive)
		if err != nil {
			return nil, err
		}
		if w != nil {
			return w, p.awaitStart(ctx, w)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p *Pool) awaitStart(ctx context.Context, w *worker) error {
	select {
	case <-w.ready:
		return w.err
	case <-ctx.Done():
		p.release(w)
		return ctx.Err()
	}
}

// reserve takes a slot if there is one, and otherwise says when to try again.
func (p *Pool) reserve(exclusive bool) (*worker, <-chan struct{}, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return nil, nil, errPoolClosed
	}
	slots, room := 1, maxProcesses
	if !exclusive {
		slots = max(1, p.declaration.MaxSessions)
		room = min(maxProcesses, max(2, enoughSessions/slots))
	}
	for _, w := range p.workers {
		if w.exclusive != exclusive || w.retired {
			continue // a retired worker leaves room, or its last session could block the run
		}
		if w.load < slots && w.usable() {
			w.load++
			return w, nil, nil
		}
		room--
	}
	if room <= 0 {
		return nil, p.changed, nil
	}
	w := p.addWorker(exclusive)
	w.load++
	return w, nil, nil
}

func (w *worker) usable() bool {
	return !isClosed(w.ready) || w.err == nil && w.process.alive()
}

// release gives a slot back. If that ends the process, it waits: the next one may need its files.
func (p *Pool) release(w *worker) {
	p.mu.Lock()
	w.load--
	w.retired = w.retired || w.exclusive
	ends := p.review(w)
	p.mu.Unlock()
	if ends && isClosed(w.ready) && w.err == nil {
		<-w.process.gone
	}
}

func (p *Pool) retire(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.retired = true
	p.review(w)
}

// review wakes those who wait for a slot, and stops a worker that has nothing left to do.
// The caller holds the lock.
func (p *Pool) review(w *worker) (ends bool) {
	close(p.changed)
	p.changed = make(chan struct{})
	if ends = w.retired && w.load == 0; ends {
		w.stop()
	}
	return ends
}

// addWorker starts a process in the background. The caller holds the lock.
func (p *Pool) addWorker(exclusive bool) *worker {
	ctx, stop := context.WithCancel(p.ctx)
	w := &worker{exclusive: exclusive, ready: make(chan struct{}), stop: stop}
	p.workers = append(p.workers, w)
	p.serial++
	serial := p.serial
	p.running.Go(func() {
		defer p.remove(w)
		w.process, w.declared, w.err = p.startProcess(ctx, serial)
		close(w.ready)
		if w.err != nil {
			return
		}
		select {
		case <-w.process.gone:
		case <-ctx.Done():
			w.process.shutDown()
		}
	})
	return w
}

func (p *Pool) remove(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.stop()
	p.workers = slices.DeleteFunc(p.workers, func(other *worker) bool { return other == w })
	p.review(w)
}
