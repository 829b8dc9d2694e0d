package gateway

import (
	"context"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/proc"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// silence is how long a gateway may do nothing. Its backoff is often fixed, and reaches 8 s and some jitter. It is also
// well above frozenAfter.
const silence = 15 * time.Second

// Options are the run's, as opposed to the file's.
type Options struct {
	KeepEnv []string
	// Isolate gives each case a process of its own.
	Isolate bool
	// Scale multiplies the time allowed for a start, and for a sign of life.
	Scale float64
}

// Driver is a driver.Router for one gateway. It starts nothing until a case is foreseen or begun.
type Driver struct {
	file      *File
	options   Options
	declared  protocol.Declaration
	env       *proc.Environment
	transport *http.Transport
	// isolates gives each case a process. needsStock means that a shared process knows only the lanes that it began with.
	isolates, needsStock bool

	// together serves the cases, as many at once as there are seats. inTurn serves, one at a time, those that run again
	// after a process was lost. A start for each of them would take minutes.
	together, inTurn *pool
	// seats, turn and starts are semaphores. starts bounds the processes that are starting.
	seats, turn, starts chan struct{}
	// failure is why a start failed.
	failure atomic.Pointer[error]

	mu        sync.Mutex
	processes []*process
	// uses are the running cases, by their primary.
	uses map[*fakes.Server]*use
}

// use is one case's lane, in the process that knows it.
type use struct {
	*lane
	process *process
}

// admit is for a caller that holds the driver's lock, or is alone in knowing the process.
func (p *process) admit(l *lane) *use {
	p.cases++
	p.served++
	return &use{l, p}
}

// New returns a driver, which the caller must close.
func New(file *File, options Options) (*Driver, error) {
	env, err := proc.NewEnvironment(options.KeepEnv)
	if err != nil {
		return nil, err
	}
	d := &Driver{
		file: file, options: options, declared: file.declaration(), env: env,
		// With a connection that is used again, net/http may resend a request by itself.
		transport: &http.Transport{DisableKeepAlives: true},
		isolates:  options.Isolate || file.Isolate || file.takesOneRoute(), needsStock: file.readsRoutesAtStart(),
		seats: make(chan struct{}, file.MaxSessions), starts: make(chan struct{}, runtime.NumCPU()),
		turn: make(chan struct{}, 1), uses: map[*fakes.Server]*use{},
	}
	d.together, d.inTurn = newPool(d, false), newPool(d, true)
	if d.isolates {
		d.declared.MaxSessions = 1
	}
	return d, nil
}

// Declaration implements driver.Driver.
func (d *Driver) Declaration() protocol.Declaration { return d.declared }

// Traits implements driver.Driver. The history is the client's, so a follow-up would test nothing.
func (d *Driver) Traits() driver.Traits {
	return driver.Traits{Gateway: true, OnePrompt: true, Limits: driver.Limits{Silence: silence + d.file.Policy.cooldown()}}
}

// Foresee implements driver.Router. If each case is to have a process, one is started only to see that it can be.
func (d *Driver) Foresee(ctx context.Context, routes []driver.Route) error {
	if !d.isolates {
		return d.together.foresee(ctx, routes)
	}
	d.mu.Lock()
	tried := len(d.processes) > 0
	d.mu.Unlock()
	if tried || len(routes) == 0 {
		return nil
	}
	u, err := d.alone(ctx, routes[0])
	if err == nil {
		d.release(u)
	}
	return err
}

// Reserve implements driver.Router.
func (d *Driver) Reserve(ctx context.Context, wanted driver.Reservation) ([]driver.Endpoint, func(), error) {
	find, seats := d.together.find, d.seats
	if d.isolates {
		find = d.alone
	} else if wanted.Exclusive {
		find, seats = d.inTurn.find, d.turn
	}
	// A second session shares its case's seat. If it waited for one, cases could wait for each other for ever.
	standUp := func() {}
	if !wanted.Beside {
		select {
		case seats <- struct{}{}:
			standUp = func() { <-seats }
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
	u, err := find(ctx, wanted.Route)
	if err != nil {
		standUp()
		return nil, nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.uses[u.endpoints[0].Server] = u
	return u.endpoints, func() {
		d.release(u)
		standUp()
	}, nil
}

// alone starts a process for one case.
func (d *Driver) alone(ctx context.Context, route driver.Route) (*use, error) {
	l, err := d.newLane(route)
	if err != nil {
		return nil, err
	}
	p, err := d.startProcess(ctx, []*lane{l})
	if err != nil {
		l.close()
		return nil, err
	}
	p.retired, p.solo = true, true
	return p.admit(l), nil
}

func (d *Driver) release(u *use) {
	d.mu.Lock()
	delete(d.uses, u.endpoints[0].Server)
	d.mu.Unlock()
	d.leave(u.process, 1, false)
	u.close()
}

// Open implements driver.Driver.
func (d *Driver) Open(_ context.Context, opening driver.Opening) (driver.Session, error) {
	d.mu.Lock()
	u := d.uses[opening.Fakes[0]]
	d.mu.Unlock()
	address, err := d.file.addressOf(u.Route)
	if err != nil {
		return nil, err
	}
	return newSession(d, u.process, address, opening), nil
}

// Close ends every process. No case may be running. It may be called twice.
func (d *Driver) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, p := range d.processes {
		p.stop()
	}
	for _, p := range []*pool{d.together, d.inTurn} {
		closeAll(p.stock)
		p.stock = nil
	}
	d.env.Close()
}
