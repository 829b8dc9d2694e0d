package gateway

import (
	"context"
	"slices"

	"github.com/turndrill/turndrill/internal/driver"
)

// A gateway that reads its routes from a file is started with a stock of lanes, and again only when a case finds none
// that fits. The new process is given all that is left of the stock, and the old one finishes the cases that it has.
const (
	// mostLanes bounds the stock, since each lane holds a port for each of its providers.
	mostLanes = 1500
	// A shape that was missed gets twice as many lanes as it has used so far, within these bounds.
	fewestSpare, mostSpare = 24, 400
	// reruns is how many more lanes a foreseen shape gets, for cases that are played again.
	reruns = 2
)

// Foresee starts the gateway, unless the running one can serve all the routes.
func (d *Driver) Foresee(ctx context.Context, routes []driver.Route) error {
	if d.isolates {
		return d.tryStart(ctx, routes)
	}
	d.restocking.Lock()
	defer d.restocking.Unlock()
	d.mu.Lock()
	var lacking []driver.Route
	if d.needsStock {
		lacking = lackedBy(d.stock, routes[:min(len(routes), mostLanes)])
	}
	running := d.running()
	d.mu.Unlock()
	if running && len(lacking) == 0 {
		return nil
	}
	return d.restart(ctx, lacking)
}

// tryStart starts a process and ends it, once, so that a gateway which cannot start stops the run before its cases.
func (d *Driver) tryStart(ctx context.Context, routes []driver.Route) error {
	d.mu.Lock()
	tried := len(d.processes) > 0
	d.mu.Unlock()
	if tried || len(routes) == 0 {
		return nil
	}
	use, err := d.alone(ctx, routes[0])
	if err == nil {
		d.release(use)
	}
	return err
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

// inShared finds a lane in the process that cases share, and starts another process if it must.
func (d *Driver) inShared(ctx context.Context, route driver.Route) (*use, error) {
	if use, err := d.take(route); use != nil || err != nil {
		return use, err
	}
	d.restocking.Lock()
	defer d.restocking.Unlock()
	for {
		// Another case may have had the gateway started while this one waited.
		if use, err := d.take(route); use != nil || err != nil {
			return use, err
		}
		if err := d.restart(ctx, d.missedRoutes()); err != nil {
			return nil, err
		}
		if use, err := d.take(route); use != nil || err != nil {
			return use, err
		}
		if err := d.loss(d.current, 0); err != nil {
			return nil, err
		}
	}
}

// take returns nil if the running gateway cannot serve the route, and then notes the miss.
func (d *Driver) take(route driver.Route) (*use, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	shape := shapeOf(route)
	at := slices.IndexFunc(d.stock, func(l *lane) bool { return l.shape == shape })
	if d.needsStock && at < 0 {
		d.missed[shape] = route
		return nil, nil
	}
	if !d.running() {
		return nil, nil
	}
	if !d.needsStock {
		l, err := d.newLane(route)
		if err != nil {
			return nil, err
		}
		return d.current.admit(l), nil
	}
	l := d.stock[at]
	d.stock, d.used[shape] = slices.Delete(d.stock, at, at+1), d.used[shape]+1
	delete(d.missed, shape)
	return d.current.admit(l), nil
}

// running is for a caller that holds mu.
func (d *Driver) running() bool { return d.current != nil && d.current.Death(0) == "" }

func (d *Driver) missedRoutes() (routes []driver.Route) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for shape, route := range d.missed {
		routes = append(routes, slices.Repeat([]driver.Route{route}, min(max(2*d.used[shape], fewestSpare), mostSpare))...)
	}
	clear(d.missed)
	return routes
}

// restart replaces the shared process with one that knows the stock and a new lane for each route. The caller holds
// restocking.
func (d *Driver) restart(ctx context.Context, routes []driver.Route) (err error) {
	var fresh []*lane
	defer func() {
		if err != nil {
			closeAll(fresh)
		}
	}()
	for _, route := range routes {
		l, err := d.newLane(route)
		if err != nil {
			return err
		}
		fresh = append(fresh, l)
	}
	d.mu.Lock()
	surplus := min(max(len(d.stock)+len(fresh)-mostLanes, 0), len(d.stock))
	closeAll(d.stock[:surplus])
	d.stock = d.stock[surplus:]
	known := slices.Concat(d.stock, fresh)
	d.mu.Unlock()
	started, err := d.startProcess(ctx, known)
	if err != nil {
		return err
	}
	d.mu.Lock()
	old := d.current
	d.current, d.stock = started, append(d.stock, fresh...)
	d.mu.Unlock()
	if old != nil {
		d.leave(old, 0, true)
	}
	return nil
}

func closeAll(lanes []*lane) {
	for _, l := range lanes {
		l.close()
	}
}
