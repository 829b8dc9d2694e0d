package rig

import (
	"errors"
	"slices"
	"time"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// beginOutages closes the ports that are due to be closed before a step, which counts from 1.
func (s *stage) beginOutages(step int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, fault := range s.placer.live() {
		if fault.Fault.Name != refusedFault || len(fault.outages) > 0 || fault.Step > step {
			continue
		}
		fault.first = time.Now()
		for _, p := range s.providers {
			if fault.aimsAt(p) {
				fault.outages = append(fault.outages, len(s.recorder.Outages))
				s.recorder.Outages = append(s.recorder.Outages, timeline.Outage{Provider: p.Name, From: fault.first})
			}
		}
		if fault.For > 0 {
			// A port that does not open again shows as a subject that never recovers, and fails Heal as well.
			time.AfterFunc(fault.For, func() { s.locked(func() { _ = s.endOutages(fault) }) })
		}
	}
	return s.setPorts()
}

// heal disarms every fault, but for the limits on size that the setup says will last.
func (s *stage) heal() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var errs []error
	for _, fault := range s.placer.placements {
		isLimit := fault.Above > 0 && fault.Fault.Class == protocol.ClassOverflow
		fault.healed = !isLimit || !s.plan.setup.LastingLimits
		errs = append(errs, s.endOutages(fault))
	}
	return errors.Join(errs...)
}

// endOutages opens the ports that a fault has closed. The caller holds mu.
func (s *stage) endOutages(fault *placement) error {
	for _, index := range fault.outages {
		if outage := &s.recorder.Outages[index]; outage.Until.IsZero() {
			outage.Until = time.Now()
		}
	}
	return s.setPorts()
}

// setPorts closes the port of each provider that has an outage on record, and opens the others. The caller holds mu.
func (s *stage) setPorts() error {
	s.watchdog.portClosed = false
	for _, p := range s.providers {
		down := slices.ContainsFunc(s.recorder.Outages, func(o timeline.Outage) bool {
			return o.Provider == p.Name && o.Until.IsZero()
		})
		if err := p.setDown(down); err != nil {
			return err
		}
		s.watchdog.portClosed = s.watchdog.portClosed || down
	}
	return nil
}
