package gating_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turndrill/turndrill/internal/gating"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func idsOf(r *reports.Report) (ids []string) {
	for _, c := range r.Cases {
		ids = append(ids, c.ID)
	}
	return ids
}

func whole() *reports.Report {
	r := declaring(run("core/a/gemini=leak", "core/b/gemini=pass", "core/c/gemini=waste", "fallback/a/gemini=pass",
		"fallback/b/gemini=pass", "fallback/b/anthropic=exempt", "recovery/stall/gemini=inconclusive",
		"recovery/b/gemini=error", "valve/a/gemini=unsupported", "custom/a/gemini=pass"), "gemini", "fallback retry")
	r.Subject.Command, r.Subject.Libraries = []string{"adapter"}, map[string]string{"sample-core": "2"}
	return r
}

func shards(count int) (parts []*reports.Report) {
	for i := range count {
		r := whole()
		r.Shard = &reports.Shard{Index: i + 1, Count: count}
		picked := gating.Pick(r.Shard, idsOf(r))
		r.Cases = slices.DeleteFunc(r.Cases, func(c reports.Case) bool { return !slices.Contains(picked, c.ID) })
		r.Certify()
		parts = append(parts, r)
	}
	return parts
}

func TestParseShard(t *testing.T) {
	shard, err := gating.ParseShard(" 2 / 4 ")
	must(t, err)
	equal(t, reports.Shard{Index: 2, Count: 4}, shard)
	for _, bad := range []string{"", "2", "0/4", "5/4", "-1/4", "1/0", "1/2/3", "a/b", "1/99999999"} {
		_, err := gating.ParseShard(bad)
		refused(t, err, fmt.Sprintf("%q", bad))
	}
}

func TestPickIsABalancedPartition(t *testing.T) {
	var ids, all []string
	for i := range 402 {
		ids = append(ids, fmt.Sprintf("core/%03d/dialect-%d", i/4, i%4))
	}
	backwards := slices.Clone(ids)
	slices.Reverse(backwards)
	for index, size := range []int{101, 101, 100, 100} {
		shard := reports.Shard{Index: index + 1, Count: 4}
		other := shard
		picked := gating.Pick(&shard, ids)
		equal(t, size, len(picked))
		equal(t, picked, slices.Sorted(slices.Values(gating.Pick(&other, backwards))))
		equal(t, shard, other)
		if n := strings.Count(strings.Join(picked, " "), "dialect-0"); n < 10 || n > 40 {
			t.Errorf("shard %d has %d of one dialect's 101 cases", shard.Index, n)
		}
		all = append(all, picked...)
	}
	equal(t, ids, slices.Sorted(slices.Values(all)))
}

func TestMergedShardsEqualOneWholeRun(t *testing.T) {
	baseline := baselineFile(t, "core/**\nfallback/**\ngone\nrecovery/stall/*\n")
	for name, gate := range map[string]func(*reports.Report){
		"plain": func(*reports.Report) {},
		"gated": func(r *reports.Report) {
			apply(t, r, baseline, idsOf(whole())...)
			require(t, r, "core+safe+gemini", "valve", "replay", "fallback+certified")
		},
	} {
		for _, count := range []int{1, 3, 12} {
			t.Run(fmt.Sprint(name, count), func(t *testing.T) {
				one := whole()
				gate(one)
				var parts []*reports.Report
				for _, part := range slices.Backward(shards(count)) {
					gate(part)
					read, err := reports.Read(filepath.Join(written(t, part), "report.json"))
					must(t, err)
					parts = append(parts, read)
				}
				merged, err := gating.Merge(parts)
				must(t, err)
				equal(t, fileText(t, written(t, one), "report.json"), fileText(t, written(t, merged), "report.json"))
			})
		}
	}
}

func TestMergeRefuses(t *testing.T) {
	for message, change := range map[string]func(*reports.Report){
		"report 2 of 3 is not a shard":   func(r *reports.Report) { r.Shard = nil },
		"shard 1/3 is given twice":       func(r *reports.Report) { r.Shard.Index = 1 },
		"differ in shard count":          func(r *reports.Report) { r.Shard.Count = 4 },
		"differ in selection":            func(r *reports.Report) { gating.Pick(r.Shard, []string{"other"}) },
		"differ in suite digest":         func(r *reports.Report) { r.Suite.Digest = "other" },
		"differ in command":              func(r *reports.Report) { r.Command = "drill" },
		"differ in seed":                 func(r *reports.Report) { r.Seed++ },
		"differ in subject (":            func(r *reports.Report) { r.Subject.Version = "3" },
		"differ in subject command":      func(r *reports.Report) { r.Subject.Command = nil },
		"differ in subject libraries":    func(r *reports.Report) { r.Subject.Libraries["sample-core"] = "3" },
		"differ in subject capabilities": func(r *reports.Report) { r.Subject.Capabilities[protocol.CanFallback] = protocol.Glue },
		"differ in subject policy":       func(r *reports.Report) { r.Subject.Policy.HopelessRetries = 1 },
		"differ in --timeout-scale":      func(r *reports.Report) { r.TimeoutScale = 2 },
		"differ in the rest":             func(r *reports.Report) { r.Subject.MaxSessions = 2 },
		"differ in run id":               func(r *reports.Report) { r.Shard.Run = "7" },
		"changed between them":           func(r *reports.Report) { r.Shard.Files = "other" },
		"appears twice":                  func(r *reports.Report) { r.Cases = whole().Cases },
		"some are missing":               func(r *reports.Report) { r.Cases = r.Cases[1:] },
	} {
		parts := shards(3)
		change(parts[1])
		_, err := gating.Merge(parts)
		refused(t, err, message)
	}
	_, err := gating.Merge(shards(3)[1:2])
	refused(t, err, "missing 2 shards: 1/3, 3/3")
	_, err = gating.Merge(nil)
	refused(t, err, "no reports")
}

func TestShardsLongApartMergeOnlyUnderOneRunID(t *testing.T) {
	merge := func(id string, apart time.Duration) error {
		parts := shards(2)
		for _, part := range parts {
			gating.Identify(part.Shard, func(name string) string { return map[string]string{"GITHUB_RUN_ID": id}[name] }, nil)
		}
		parts[0].Started = parts[1].Started.Add(apart)
		_, err := gating.Merge(parts)
		return err
	}
	must(t, merge("", time.Minute))
	must(t, merge("7", 24*time.Hour))
	refused(t, merge("", 24*time.Hour), "shard 1 started 24h0m0s after", "TURNDRILL_RUN_ID")
}

func TestAMergeFailsOnWhatItsStrictestShardDid(t *testing.T) {
	for want, shardsFailOn := range map[reports.Severity][]reports.Severity{
		"": {reports.Critical, ""}, reports.Major: {reports.Major, reports.Critical},
	} {
		parts := shards(2)
		parts[0].FailOn, parts[1].FailOn = shardsFailOn[0], shardsFailOn[1]
		merged, err := gating.Merge(parts)
		must(t, err)
		equal(t, want, merged.FailOn)
	}
}

func TestAnInterruptedShardMakesTheMergeIncomplete(t *testing.T) {
	parts := shards(3)
	parts[0].Cases, parts[0].Incomplete = nil, true
	merged, err := gating.Merge(parts)
	must(t, err)
	equal(t, true, merged.Incomplete)
	equal(t, false, slices.ContainsFunc(merged.Profiles, func(p reports.Profile) bool { return p.Certified }))
}

func TestExploreFoldsEqualFindings(t *testing.T) {
	parts := []*reports.Report{run("explore/a=pass", "explore/b=fail"), run("explore/a=flaky"), run("explore/a=inconclusive")}
	for i, part := range parts {
		part.Command, part.Shard = "explore", &reports.Shard{Index: i + 1, Count: 3}
	}
	merged, err := gating.Merge(parts)
	must(t, err)
	want := run("explore/a=fail", "explore/b=fail").Cases
	want[0].Repeats = &reports.Repeats{Runs: 5, Failed: 2}
	equal(t, want, merged.Cases)
	equal(t, reports.Repeats{Runs: 3, Failed: 1}, *parts[1].Cases[0].Repeats)
}
