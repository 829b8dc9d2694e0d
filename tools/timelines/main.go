// Command timelines writes the saved timelines that test the checks. For each kind it finds a case in which a mutant
// raises that kind, plays the same case on the unchanged reference as the near miss, and cuts both down.
//
// With no arguments it writes those that are missing. With ids of kinds it writes those again.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/steps"
	"github.com/turndrill/turndrill/internal/subject"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/tools/mutants"
)

const (
	folder = "internal/check/testdata"
	// smallEnough is the size of a pair at which the search for a smaller one ends.
	smallEnough = 12 << 10
)

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

// search holds what is needed to play cases, and the kinds that are still wanted.
type search struct {
	binary    string
	cases     []trial.Spec
	reference *trial.Harness
	wanted    []string
	// sizes has the size of the smallest pair that was written for a kind.
	sizes map[string]int
}

func run(ctx context.Context, wanted []string) error {
	if len(wanted) == 0 {
		wanted = missing()
	}
	dir, err := os.MkdirTemp("", "timelines-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	builtin, err := steps.Builtin()
	if err != nil {
		return err
	}
	s := &search{cases: builtin.Specs, wanted: wanted, sizes: map[string]int{}}
	if s.binary, err = mutants.Build(ctx, dir); err != nil {
		return err
	}
	reference, stop, err := start(ctx, s.binary)
	if err != nil {
		return err
	}
	defer stop()
	s.reference = reference
	// A mutant that names a kind shows it most plainly. Others may still raise it on the side.
	for _, named := range []bool{true, false} {
		for _, m := range mutants.All() {
			if len(s.wanted) > 0 && (!named || slices.Contains(s.wanted, m.Kind)) {
				if err := s.try(ctx, m, named); err != nil {
					return err
				}
			}
		}
		s.wanted = slices.DeleteFunc(s.wanted, func(kind string) bool { return s.sizes[kind] > 0 })
	}
	if len(s.wanted) > 0 {
		return fmt.Errorf("no mutant raises %v: add one that does, or write the timelines by hand", s.wanted)
	}
	return nil
}

func missing() (ids []string) {
	for _, kind := range check.Kinds() {
		if _, err := os.Stat(filepath.Join(folder, kind.ID)); err != nil {
			ids = append(ids, kind.ID)
		}
	}
	return ids
}

func start(ctx context.Context, command ...string) (*trial.Harness, func(), error) {
	pool, err := subject.Start(ctx, subject.Options{Command: command, Scale: 1})
	if err != nil {
		return nil, nil, err
	}
	return trial.NewHarness(ctx, pool, trial.Options{Scale: 1, Seed: 1}), pool.Close, nil
}

// try plays a mutant's quickest scenarios, or else all those of its requirements, on its first dialect.
func (s *search) try(ctx context.Context, m mutants.Mutant, onlyNamed bool) error {
	harness, stop, err := start(ctx, s.binary, m.Name)
	if err != nil {
		return err
	}
	defer stop()
	shortcut := mutants.SavedShortcuts()[m.Name]
	for _, spec := range s.cases {
		c := spec.Case
		inShortcut := slices.Contains(shortcut, mutants.Scenario(c))
		tagged := len(shortcut) == 0 && slices.Contains(c.Requirements, m.Requirements[0])
		if c.Dialect != string(m.OccursOn()[0]) || !inShortcut && !tagged {
			continue
		}
		result := harness.Run(ctx, spec, 0)
		for _, finding := range result.Findings {
			kind := finding.Kind.ID
			if !slices.Contains(s.wanted, kind) || (onlyNamed && kind != m.Kind) {
				continue
			}
			p := pair{kind: kind, sentences: c.Scenario}
			p.raises = saved{About: fmt.Sprintf("%s, on a runtime with this bug: %s", c.ID, m.Bug), Timeline: result.Timeline}
			p.nearMiss = saved{About: c.ID + ", on a sound runtime", Timeline: s.reference.Run(ctx, spec, 0).Timeline}
			if err := s.keep(p); err != nil {
				return err
			}
		}
	}
	return nil
}

// keep writes a pair if it is the smallest so far for its kind.
func (s *search) keep(p pair) error {
	shrunk, usable := p.shrink()
	if best := s.sizes[p.kind]; !usable || (best > 0 && best <= shrunk.size()) {
		return nil
	}
	if s.sizes[p.kind] = shrunk.size(); shrunk.size() <= smallEnough {
		s.wanted = slices.DeleteFunc(s.wanted, func(kind string) bool { return kind == p.kind })
	}
	log.Printf("%s, %d bytes: %s", p.kind, shrunk.size(), p.raises.About)
	return shrunk.write(filepath.Join(folder, p.kind))
}
