package gateway

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/singleflight"

	"github.com/turndrill/turndrill/internal/service"
)

// process is one run of the gateway.
type process struct {
	*service.Service
	// serial counts the processes from 1.
	serial int
	dir    string
	// frozen means that it was killed for answering no one.
	frozen atomic.Bool
	asking singleflight.Group

	// The driver's lock guards the rest. cases counts those that use it now, and served all that ever did.
	cases, served int
	// retired means that it takes no more cases, and ends with the last of those that it has.
	retired bool
	// solo means that it never has two cases at once.
	solo bool
}

// startProcess starts a gateway that knows the lanes. After a start has failed, every later one fails at once.
func (d *Driver) startProcess(ctx context.Context, lanes []*lane) (*process, error) {
	select {
	case d.starts <- struct{}{}:
		defer func() { <-d.starts }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if failure := d.failure.Load(); failure != nil {
		return nil, *failure
	}
	dir, err := os.MkdirTemp("", "turndrill-gateway-")
	if err != nil {
		return nil, err
	}
	p := &process{dir: dir}
	if p.Service, err = d.launch(ctx, dir, lanes); err != nil {
		_ = os.RemoveAll(dir)
		if hint := d.env.Hint(); hint != "" {
			err = fmt.Errorf("%w\n%s", err, hint)
		}
		if ctx.Err() == nil {
			d.failure.Store(&err)
		}
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.processes = append(d.processes, p)
	p.serial = len(d.processes)
	return p, nil
}

func (d *Driver) launch(ctx context.Context, dir string, lanes []*lane) (*service.Service, error) {
	port, release, err := service.ClaimPort(0)
	if err != nil {
		return nil, err
	}
	defer release()
	launch := Launch{Port: port, Dir: dir}
	for _, l := range lanes {
		launch.Routes = append(launch.Routes, l.Route)
	}
	s, err := d.file.startFor(launch)
	if err != nil {
		return nil, err
	}
	for name, text := range s.files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return nil, err
		}
	}
	options := service.Options{
		Noun: "gateway", Command: s.command, Env: append(d.env.With("PORT="+strconv.Itoa(port)), s.env...),
		Dir: d.file.dir, Port: port, Limit: d.scaled(d.file.StartTimeout),
		Advice: "(start_timeout); it must take its port from {{.Port}} or $PORT",
	}
	if d.file.Ready != "" {
		options.Ready = d.askIfReady
	}
	return service.Start(ctx, options)
}

func (p *process) stop() {
	p.Stop()
	_ = os.RemoveAll(p.dir)
}

// leave counts a case out of a process, or retires the process. It ends one that is then of no more use.
func (d *Driver) leave(p *process, cases int, retire bool) {
	d.mu.Lock()
	p.cases, p.retired = p.cases-cases, p.retired || retire
	done := p.retired && p.cases == 0
	d.mu.Unlock()
	if done {
		p.stop()
	}
}
