package reports

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/internal/inert"
)

// Merge joins all the shards of one run into the report that a whole run would have given.
// Its start is the earliest shard's and its duration the longest shard's.
func Merge(parts []*Report) (*Report, error) {
	parts, err := orderShards(parts)
	if err != nil {
		return nil, err
	}
	first := parts[0]
	merged := &Report{Format: Format, Command: first.Command, Suite: first.Suite, Subject: first.Subject, Seed: first.Seed, Started: first.Started}
	place := map[string]int{}
	for _, part := range parts {
		if part.Started.Before(merged.Started) {
			merged.Started = part.Started
		}
		merged.DurationMS = max(merged.DurationMS, part.DurationMS)
		merged.Filtered = merged.Filtered || part.Filtered
		merged.Baselined = merged.Baselined || part.Baselined
		merged.Incomplete = merged.Incomplete || part.Incomplete
		merged.addProblems(part.Problems...)
		for _, note := range part.Notes {
			if !slices.Contains(merged.Notes, note) {
				merged.Notes = append(merged.Notes, note)
			}
		}
		for _, c := range part.Cases {
			switch at, seen := place[c.ID]; {
			case !seen:
				place[c.ID] = len(merged.Cases)
				merged.Cases = append(merged.Cases, c)
			case merged.Command == commandExplore:
				merged.Cases[at] = fold(merged.Cases[at], c)
			default:
				return nil, fmt.Errorf("case %q appears twice, the second time in shard %d", c.ID, part.Shard.Index)
			}
		}
	}
	// What explore selects are runs, and its cases are what those runs found.
	if merged.Command != commandExplore && !merged.Incomplete &&
		selectionDigest(slices.Collect(maps.Keys(place))) != first.Shard.Selection {
		return nil, errors.New("the shards do not hold the cases that were selected: some are missing, or were added")
	}
	merged.Certify()
	return merged, nil
}

// orderShards returns the parts by index, if they are each shard of one run, once.
func orderShards(parts []*Report) ([]*Report, error) {
	if len(parts) == 0 {
		return nil, errors.New("there are no reports to merge")
	}
	for i, part := range parts {
		if part.Shard == nil || !part.Shard.valid() {
			return nil, fmt.Errorf("report %d of %d is not a shard; only runs with --shard can be merged", i+1, len(parts))
		}
		if err := sameRun(parts[0], part); err != nil {
			return nil, fmt.Errorf("reports 1 and %d are not from one run: %w", i+1, err)
		}
	}
	ordered := make([]*Report, parts[0].Shard.Count)
	for _, part := range parts {
		if ordered[part.Shard.Index-1] != nil {
			return nil, fmt.Errorf("shard %d/%d is given twice", part.Shard.Index, len(ordered))
		}
		ordered[part.Shard.Index-1] = part
	}
	var missing []string
	for i, part := range ordered {
		if part == nil {
			missing = append(missing, fmt.Sprintf("%d/%d", i+1, len(ordered)))
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("missing %s: %s", plural(len(missing), "shard"), inert.Clip(strings.Join(missing, ", "), 200))
	}
	return ordered, nil
}

func sameRun(a, b *Report) error {
	mine, theirs := a.shardIdentity(), b.shardIdentity()
	for i, fact := range mine {
		if fact != theirs[i] {
			return fmt.Errorf("they differ in %s (%q and %q)", fact.Name, fact.Value, theirs[i].Value)
		}
	}
	return nil
}

func (r *Report) shardIdentity() []fact {
	return append(r.identity(),
		fact{"shard count", strconv.Itoa(r.Shard.Count)},
		fact{"selection of cases", r.Shard.Selection})
}

// fold joins two shards' sightings of one finding.
func fold(a, b Case) Case {
	kept := a
	if b.Verdict.rank() < a.Verdict.rank() {
		kept = b
	}
	kept.DurationMS = a.DurationMS + b.DurationMS
	kept.Repeats = &Repeats{Runs: a.repeats().Runs + b.repeats().Runs, Failed: a.repeats().Failed + b.repeats().Failed}
	return kept
}

func (c Case) repeats() Repeats {
	switch {
	case c.Repeats != nil:
		return *c.Repeats
	case c.Verdict == Pass || c.Verdict == Unsupported:
		return Repeats{Runs: 1}
	}
	return Repeats{Runs: 1, Failed: 1}
}
