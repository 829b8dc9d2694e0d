package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/turndrill/turndrill/internal/driver"
)

const (
	// frozenAfter is how long a gateway may leave a plain GET unanswered. One bad stream can put a gateway into a loop
	// that serves no one, and its other cases must not be blamed for hanging.
	frozenAfter = 8 * time.Second
	// askAfter is how long the client waits for a response before it asks whether the gateway is alive.
	askAfter = time.Second
)

func (d *Driver) scaled(limit time.Duration) time.Duration {
	return time.Duration(float64(limit) * d.options.Scale)
}

// get asks for the file's ready path, or else for the root.
func (d *Driver) get(ctx context.Context, address string) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+cmp.Or(d.file.Ready, "/"), nil)
	if err != nil {
		return 0, err
	}
	response, err := d.transport.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	return response.StatusCode, nil
}

func (d *Driver) askIfReady(ctx context.Context, address string) error {
	status, err := d.get(ctx, address)
	if err != nil {
		return fmt.Errorf("GET %s: %w", d.file.Ready, err)
	}
	if status >= http.StatusMultipleChoices {
		return fmt.Errorf("GET %s gives %d", d.file.Ready, status)
	}
	return nil
}

// killIfFrozen takes any response as a sign of life. Cases that ask at once share one request.
func (d *Driver) killIfFrozen(p *process) {
	_, _, _ = p.asking.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), d.scaled(frozenAfter))
		defer cancel()
		if _, err := d.get(ctx, p.Address); errors.Is(err, context.DeadlineExceeded) {
			p.frozen.Store(true)
			p.Stop()
		}
		return nil, nil
	})
}

// watch looks for a freeze until ctx ends.
func (d *Driver) watch(ctx context.Context, p *process) {
	for {
		select {
		case <-time.After(askAfter):
			d.killIfFrozen(p)
		case <-ctx.Done():
			return
		}
	}
}

// loss returns a *driver.Lost if the process ends within the wait.
func (d *Driver) loss(p *process, wait time.Duration) error {
	cause := p.Death(wait)
	if p.frozen.Load() {
		cause = fmt.Sprintf("froze, and answered no request from anyone for %s", d.scaled(frozenAfter))
	}
	if cause == "" {
		return nil
	}
	lost := &driver.Lost{Process: p.serial, Shared: d.isShared(p), Cause: cause}
	d.mu.Lock()
	defer d.mu.Unlock()
	// All of its cases are about to run again, and one start should serve them.
	for _, u := range d.uses {
		if u.process == p && lost.Shared {
			d.inTurn.seek(u.wanted)
		}
	}
	return lost
}

func (d *Driver) isShared(p *process) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return p.served > 1 && !p.solo
}
