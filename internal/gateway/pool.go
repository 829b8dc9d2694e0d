package gateway

import (
	"context"
	"slices"
	"sync"

	"github.com/turndrill/turndrill/internal/driver"
)

const (
	// mostLanes bounds a stock, since each lane holds a port for each of its providers.
	mostLanes = 1500
	// A shape that was missed gets twice as many lanes as it has used so far, within these bounds.
	fewestSpare, mostSpare = 24, 400
	// reruns is how many more lanes a foreseen shape gets, for cases that are played again.
	reruns = 2
)

// pool keeps one process running for many cases. A gateway that reads its routes from a file is started with a stock of
// lanes, and again only when it is lost or a case finds no lane that fits. The new process is given all that is left of
// the stock, and the old one finishes the cases that it has.
type pool struct {
	*Driver
	// solo means that its cases take turns.
	solo bool
	// restocking is held while the process is replaced.
	restocking sync.Mutex

	// The driver's lock guards the rest. stock has the lanes that the current process knows and no case has had.
	current *process
	stock   []*lane
	// missed has the shapes that the stock lacked, and used counts the lanes taken of each.
	missed map[string]driver.Route
	used   map[string]int
}

func newPool(d *Driver, solo bool) *pool {
	return &pool{Driver: d, solo: solo, missed: map[string]driver.Route{}, used: map[string]int{}}
}

// foresee starts the gateway, unless the running one can serve all the routes.
func (p *pool) foresee(ctx context.Context, routes []driver.Route) error {
	p.restocking.Lock()
	defer p.restocking.Unlock()
	p.mu.Lock()
	var lacking []driver.Route
	if p.needsStock {
		lacking = lackedBy(p.stock, routes[:min(len(routes), mostLanes)])
	}
	running := p.running()
	p.mu.Unlock()
	if running && len(lacking) == 0 {
		return nil
	}
	return p.restart(ctx, lacking)
}

// lackedBy returns the routes for which the stock has no lane, and a few more of each such shape.
func lackedBy(stock []*lane, routes []driver.Route) (lacking []driver.Route) {
	have, padded := map[string]int{}, map[string]bool{}
	for _, l := range stock {
		have[l.shape]++
	}
	for _, route := range routes {
		shape := shapeOf(route)
		if have[shape]--; have[shape] >= 0 {
			continue
		}
		if lacking = append(lacking, route); !padded[shape] {
			lacking, padded[shape] = append(lacking, slices.Repeat([]driver.Route{route}, reruns)...), true
		}
	}
	return lacking
}

// find gives a case a lane, and starts another process if it must.
func (p *pool) find(ctx context.Context, route driver.Route) (*use, error) {
	if use, err := p.take(route); use != nil || err != nil {
		return use, err
	}
	p.restocking.Lock()
	defer p.restocking.Unlock()
	for restarted := false; ; restarted = true {
		// Another case may have had the gateway started while this one waited.
		if use, err := p.take(route); use != nil || err != nil {
			return use, err
		}
		// A gateway that dies as soon as it listens must not be started for ever.
		if restarted && p.current.Death(0) != "" {
			return nil, p.loss(p.current, 0)
		}
		if err := p.restart(ctx, p.missedRoutes()); err != nil {
			return nil, err
		}
	}
}

// take returns nil if the running gateway cannot serve the route.
func (p *pool) take(route driver.Route) (*use, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := p.seek(route)
	switch {
	case !p.running() || (p.needsStock && at < 0):
		return nil, nil
	case !p.needsStock:
		l, err := p.newLane(route)
		if err != nil {
			return nil, err
		}
		return p.current.admit(l), nil
	}
	l := p.stock[at]
	p.stock = slices.Delete(p.stock, at, at+1)
	p.used[l.shape]++
	delete(p.missed, l.shape)
	return p.current.admit(l), nil
}

// seek returns the place in the stock of a lane for the route. If there is none, it notes that for the next start, and
// returns -1. The caller holds mu.
func (p *pool) seek(route driver.Route) int {
	shape := shapeOf(route)
	at := slices.IndexFunc(p.stock, func(l *lane) bool { return l.shape == shape })
	if at < 0 && p.needsStock {
		p.missed[shape] = route
	}
	return at
}

// running is for a caller that holds mu.
func (p *pool) running() bool { return p.current != nil && p.current.Death(0) == "" }

func (p *pool) missedRoutes() (routes []driver.Route) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for shape, route := range p.missed {
		spare := min(max(2*p.used[shape], fewestSpare), mostSpare)
		routes = append(routes, slices.Repeat([]driver.Route{route}, spare)...)
	}
	clear(p.missed)
	return routes
}

// restart replaces the process with one that knows the stock and a new lane for each route.
// The caller holds restocking.
func (p *pool) restart(ctx context.Context, routes []driver.Route) error {
	var fresh []*lane
	for _, route := range routes {
		l, err := p.newLane(route)
		if err != nil {
			closeAll(fresh)
			return err
		}
		fresh = append(fresh, l)
	}
	p.mu.Lock()
	surplus := min(max(len(p.stock)+len(fresh)-mostLanes, 0), len(p.stock))
	closeAll(p.stock[:surplus])
	p.stock = p.stock[surplus:]
	known := slices.Concat(p.stock, fresh)
	p.mu.Unlock()
	started, err := p.startProcess(ctx, known)
	if err != nil {
		closeAll(fresh)
		return err
	}
	p.mu.Lock()
	old := p.current
	p.current, p.stock, started.solo = started, append(p.stock, fresh...), p.solo
	p.mu.Unlock()
	if old != nil {
		p.leave(old, 0, true)
	}
	return nil
}

func closeAll(lanes []*lane) {
	for _, l := range lanes {
		l.close()
	}
}
