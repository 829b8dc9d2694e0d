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

// silence is how long a gateway may do nothing. Its backoff is often fixed, and reaches 8 s and some jitter.
const silence = 15 * time.Second

// Options are the run's, as opposed to the file's.
type Options struct {
	KeepEnv []string
	// Isolate gives each case a process of its own.
	Isolate bool
	// Scale multiplies the time allowed for a start.
	Scale float64
}

// Driver is a driver.Router for one gateway. It starts nothing until a case is foreseen or begun.
type Driver struct {
	file      *File
	options   Options
	declared  protocol.Declaration
	env       *proc.Environment
	transport *http.Transport
	ports     ports
	// isolates gives each case a process. needsStock means that a shared process knows only the lanes that it began with.
	isolates, needsStock bool

	// seats bounds the cases that run at once, and starts the processes that are starting.
	seats, starts chan struct{}
	// failure is why a start failed.
	failure atomic.Pointer[error]
	// restocking is held while the shared process is replaced.
	restocking sync.Mutex

	mu        sync.Mutex
	processes []*process
	// current is the shared process, and stock its lanes that no case has had.
	current *process
	stock   []*lane
	// missed has the shapes that the stock lacked, and used counts the lanes taken of each.
	missed map[string]driver.Route
	used   map[string]int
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
		missed: map[string]driver.Route{}, used: map[string]int{}, uses: map[*fakes.Server]*use{},
	}
	if d.isolates {
		d.declared.MaxSessions = 1
	}
	return d, nil
}

// Declaration implements driver.Driver.
func (d *Driver) Declaration() protocol.Declaration { return d.declared }

// Traits implements driver.Driver. The history is the client's, so a follow-up would tell nothing about the gateway.
func (d *Driver) Traits() driver.Traits {
	return driver.Traits{Gateway: true, OnePrompt: true, Limits: driver.Limits{Silence: silence + d.file.Policy.cooldown()}}
}

// Reserve implements driver.Router.
func (d *Driver) Reserve(ctx context.Context, wanted driver.Reservation) ([]driver.Endpoint, func(), error) {
	// A second session shares its case's seat. If it waited for one, cases could wait for each other for ever.
	standUp := func() {}
	if !wanted.Beside {
		select {
		case d.seats <- struct{}{}:
			standUp = func() { <-d.seats }
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
	find := d.inShared
	if wanted.Exclusive || d.isolates {
		find = d.alone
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
	p.retired = true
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
	closeAll(d.stock)
	d.stock = nil
	d.env.Close()
}
