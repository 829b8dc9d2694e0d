package gating

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/reports"
)

// Merge joins all the shards of one run into the report that a whole run would have given.
// Its start is the earliest shard's and its duration the longest shard's.
func Merge(parts []*reports.Report) (*reports.Report, error) {
	parts, err := orderShards(parts)
	if err != nil {
		return nil, err
	}
	first := parts[0]
	merged := &reports.Report{
		Format: reports.Format, Command: first.Command, Suite: first.Suite, Subject: first.Subject, Seed: first.Seed,
		TimeoutScale: first.TimeoutScale, Started: first.Started, FailOn: first.FailOn,
	}
	place := map[string]int{}
	for _, part := range parts {
		if part.Started.Before(merged.Started) {
			merged.Started = part.Started
		}
		merged.DurationMS = max(merged.DurationMS, part.DurationMS)
		merged.Filtered = merged.Filtered || part.Filtered
		merged.Baselined = merged.Baselined || part.Baselined
		merged.Incomplete = merged.Incomplete || part.Incomplete
		if part.FailOn == "" || merged.FailOn != "" && part.FailOn.Compare(merged.FailOn) > 0 {
			merged.FailOn = part.FailOn
		}
		AddProblems(merged, part.Problems...)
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
			case merged.Command == "explore":
				merged.Cases[at] = fold(merged.Cases[at], c)
			default:
				return nil, fmt.Errorf("case %q appears twice, the second time in shard %d", c.ID, part.Shard.Index)
			}
		}
	}
	// What explore selects are runs, and its cases are what those runs found.
	if merged.Command != "explore" && !merged.Incomplete &&
		selectionDigest(slices.Collect(maps.Keys(place))) != first.Shard.Selection {
		return nil, errors.New("the shards do not hold the cases that were selected: some are missing, or were added")
	}
	merged.Certify()
	return merged, settleShards(merged, parts)
}

// settleShards judges what the shards were asked for and could not judge alone.
func settleShards(merged *reports.Report, parts []*reports.Report) error {
	unmet := parts[0].Shard.Unmet
	var demands []string
	for _, part := range parts {
		unmet = without(unmet, without(unmet, part.Shard.Unmet))
		demands = set(demands, part.Shard.Demands)
	}
	AddProblems(merged, unmet...)
	for _, text := range demands {
		demand, err := ParseDemand(text)
		if err != nil {
			return err
		}
		demand.Enforce(merged)
	}
	return nil
}

// orderShards returns the parts by index, if they are each shard of one run, once.
func orderShards(parts []*reports.Report) ([]*reports.Report, error) {
	if len(parts) == 0 {
		return nil, errors.New("there are no reports to merge")
	}
	for i, part := range parts {
		if !validShard(part.Shard) {
			return nil, fmt.Errorf("report %d of %d is not a shard; only runs with --shard can be merged",
				i+1, len(parts))
		}
		if err := sameRun(parts[0], part); err != nil {
			return nil, fmt.Errorf("reports 1 and %d are not from one run: %w", i+1, err)
		}
	}
	ordered := make([]*reports.Report, parts[0].Shard.Count)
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
		return nil, fmt.Errorf("missing %s: %s",
			plural(len(missing), "shard"), inert.Clip(strings.Join(missing, ", "), 200))
	}
	return ordered, checkNoGap(parts)
}

const nameTheRun = "run every shard again, or give shards that do belong together the same TURNDRILL_RUN_ID"

func sameRun(a, b *reports.Report) error {
	mine, theirs := shardIdentity(a), shardIdentity(b)
	for i, f := range mine {
		if f != theirs[i] {
			return fmt.Errorf("they differ in %s (%q and %q)", f.name, f.value, theirs[i].value)
		}
	}
	if a.Shard.Files != b.Shard.Files {
		return errors.New("a file on the subject's command line changed between them; " + nameTheRun)
	}
	return nil
}

func shardIdentity(r *reports.Report) []fact {
	return append(identity(r),
		fact{"shard count", strconv.Itoa(r.Shard.Count)},
		fact{"selection of cases", r.Shard.Selection},
		fact{"run id", r.Shard.Run})
}

// maxGap is the longest pause between the shards of a run that has no id.
const maxGap = time.Hour

// checkNoGap refuses a shard that was left over from an earlier run, where only the clock can tell.
func checkNoGap(parts []*reports.Report) error {
	if parts[0].Shard.Files == "" {
		return nil
	}
	var ended time.Time
	byStart := func(a, b *reports.Report) int { return a.Started.Compare(b.Started) }
	for i, part := range slices.SortedFunc(slices.Values(parts), byStart) {
		if gap := part.Started.Sub(ended); i > 0 && gap > maxGap {
			return fmt.Errorf("the shards are not from one run: shard %d started %s after the earlier ones ended; %s",
				part.Shard.Index, gap.Round(time.Minute), nameTheRun)
		}
		if end := part.Started.Add(time.Duration(part.DurationMS) * time.Millisecond); end.After(ended) {
			ended = end
		}
	}
	return nil
}

// fold joins two shards' sightings of one finding.
func fold(a, b reports.Case) reports.Case {
	worstFirst := []reports.Verdict{
		reports.Error, reports.Fail, reports.Inconclusive, reports.KnownFailing, reports.Pass, reports.Unsupported,
	}
	kept := a
	if slices.Index(worstFirst, b.Verdict) < slices.Index(worstFirst, a.Verdict) {
		kept = b
	}
	kept.DurationMS = a.DurationMS + b.DurationMS
	first, second := repeats(a), repeats(b)
	kept.Repeats = &reports.Repeats{Runs: first.Runs + second.Runs, Failed: first.Failed + second.Failed}
	return kept
}

func repeats(c reports.Case) reports.Repeats {
	switch {
	case c.Repeats != nil:
		return *c.Repeats
	case c.Verdict == reports.Pass || c.Verdict == reports.Unsupported:
		return reports.Repeats{Runs: 1}
	}
	return reports.Repeats{Runs: 1, Failed: 1}
}
