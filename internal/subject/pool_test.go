package subject

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/turndrill/turndrill/internal/driver"
)

func TestSessionsShareAProcessUntilItIsFull(t *testing.T) {
	pool := startPool(t, declaring(plain+`,"max_sessions":2`))
	for i, want := range []int{1, 1, 2, 2, 3} {
		if s, _ := open(t, pool, fmt.Sprint(i), false); s.process.serial != want {
			t.Errorf("session %d is on process %d, want %d", i, s.process.serial, want)
		}
	}
}

func TestIsolateGivesEachSessionAFreshProcess(t *testing.T) {
	pool, err := Start(t.Context(), Options{Command: declaring(plain + `,"max_sessions":9`), Isolate: true, Scale: patient})
	must(t, err)
	defer pool.Close()
	for serial := 1; serial <= 3; serial++ {
		s, _ := open(t, pool, "s", false)
		must(t, s.Close())
		if s.process.serial != serial || s.process.alive() {
			t.Errorf("session %d had process %d, alive: %v", serial, s.process.serial, s.process.alive())
		}
	}
}

func TestARetiredProcessEndsWithItsLastSession(t *testing.T) {
	pool := startPool(t, declaring(plain+`,"max_sessions":9`))
	s, r := open(t, pool, "s", false)
	s.Retire()
	next, _ := open(t, pool, "next", false)
	must(t, run(t, s, r, completed))
	must(t, s.Close())
	if next.process == s.process || s.process.alive() {
		t.Error("the retired process is still in use")
	}
}

func TestAFullPoolWaitsAndAKillMakesRoom(t *testing.T) {
	pool := startPool(t, declaring(plain))
	var last *Session
	for range maxProcesses {
		last, _ = open(t, pool, "s", true)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := pool.Open(ctx, driver.Opening{Host: newRecorder(), Exclusive: true}); !errors.Is(err, context.DeadlineExceeded) || pool.serial != maxProcesses+1 {
		t.Fatalf("got %v, with %d processes", err, pool.serial)
	}
	last.Kill()
	open(t, pool, "s", true)
	pool.Close()
	_, err := pool.Open(t.Context(), driver.Opening{Host: newRecorder()})
	wantError(t, err, "shut down")
}

func TestManyCasesAtOnce(t *testing.T) {
	pool := startPool(t, declaring(plain+`,"max_sessions":32`))
	ctx := bounded(t)
	var cases errgroup.Group
	for i := range 300 {
		cases.Go(func() error {
			r := newRecorder()
			s, err := pool.Open(ctx, opening(fmt.Sprint(i), r, i%15 == 0))
			if err != nil {
				return err
			}
			if i%50 == 0 {
				s.(*Session).Retire()
			}
			err = errors.Join(run(t, s, r, "say "+textEvent, completed), s.Close())
			if err == nil && r.String() != "hi completed" {
				return fmt.Errorf("session %d got %q", i, r)
			}
			return err
		})
	}
	must(t, cases.Wait())
}
