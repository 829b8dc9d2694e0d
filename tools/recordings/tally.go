package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/turndrill/turndrill/fakes/wire"
)

// measure is one row of the results.
type measure string

const (
	accepted      measure = "Accepted requests that the fakes accept"
	repliesRead   measure = "Replies that the fakes decode to their end"
	modelled      measure = "Refusals for a rule that the fakes model"
	refusedAlike  measure = "Of those, the same status, type, code and parameter"
	usualOrder    measure = "Streams whose order of events is the default one"
	variedOrder   measure = "Streams whose order is the default or a variation's"
	fieldsSent    measure = "Fields in most real replies that the fakes send"
	fieldsReal    measure = "Fields that the fakes send and some real reply has"
	referenceRead measure = "Streams that the reference reads correctly"
)

var measures = []measure{
	accepted, repliesRead, modelled, refusedAlike, usualOrder, variedOrder, fieldsSent, fieldsReal, referenceRead,
}

// leastAccepted leaves room for recordings that were edited by hand.
const leastAccepted = 0.998

type cell struct {
	measure measure
	// dialect is empty for the sum of all.
	dialect wire.Dialect
}

type tally struct {
	agreed, total map[cell]int
	exceptions    map[measure][]string
}

// count notes one comparison. exception says how it disagreed, and is empty if it agreed.
func (t *tally) count(m measure, d wire.Dialect, exception string) {
	if t.total == nil {
		t.agreed, t.total, t.exceptions = map[cell]int{}, map[cell]int{}, map[measure][]string{}
	}
	for _, c := range []cell{{m, d}, {m, ""}} {
		if t.total[c]++; exception == "" {
			t.agreed[c]++
		}
	}
	if exception != "" {
		t.exceptions[m] = append(t.exceptions[m], fmt.Sprintf("%s: %s", d, exception))
	}
}

// unless is the exception for a comparison that disagreed, and otherwise empty.
func unless(agreed bool, format string, args ...any) string {
	if agreed {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func (t *tally) write(out io.Writer) {
	header, rule := "| |", "|---|---|"
	for _, d := range wire.Dialects() {
		header, rule = header+" `"+string(d)+"` |", rule+"---|"
	}
	fmt.Fprintf(out, "%s All |\n%s\n", header, rule)
	for _, m := range measures {
		fmt.Fprintf(out, "| %s |", m)
		for _, d := range append(wire.Dialects(), "") {
			fmt.Fprintf(out, " %d of %d |", t.agreed[cell{m, d}], t.total[cell{m, d}])
		}
		fmt.Fprintln(out)
	}
	for _, m := range measures {
		// What the default order misses, the next measure lists if no variation has it.
		if len(t.exceptions[m]) > 0 && m != usualOrder {
			fmt.Fprintf(out, "\nExceptions to %q:\n", m)
			for _, exception := range slices.Sorted(slices.Values(t.exceptions[m])) {
				fmt.Fprintf(out, "- %q\n", exception)
			}
		}
	}
}

// verdict fails on the disagreements that would raise a false alarm, or hide a broken reader.
func (t *tally) verdict() error {
	var failures []error
	if all := (cell{measure: accepted}); float64(t.agreed[all]) < leastAccepted*float64(t.total[all]) {
		failures = append(failures, fmt.Errorf("under %g%% of the accepted requests are accepted", 100*leastAccepted))
	}
	for _, m := range []measure{refusedAlike, referenceRead} {
		if n := len(t.exceptions[m]); n > 0 {
			failures = append(failures, fmt.Errorf("%q has %d exceptions", m, n))
		}
	}
	return errors.Join(failures...)
}
