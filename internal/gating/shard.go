package gating

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/reports"
)

// maxShards is far above the 256 jobs of a GitHub matrix.
const maxShards = 10_000

// ParseShard reads "I/N", the Ith of N shards, counting from 1.
func ParseShard(s string) (reports.Shard, error) {
	index, total, _ := strings.Cut(s, "/")
	i, indexErr := strconv.Atoi(strings.TrimSpace(index))
	n, totalErr := strconv.Atoi(strings.TrimSpace(total))
	if indexErr != nil || totalErr != nil {
		return reports.Shard{}, fmt.Errorf("shard %q is not of the form I/N, such as 2/4", s)
	}
	shard := reports.Shard{Index: i, Count: n}
	if !validShard(&shard) {
		return reports.Shard{}, fmt.Errorf(
			"there is no shard %q: I counts from 1 to N, and N is at most %d", s, maxShards)
	}
	return shard, nil
}

func validShard(s *reports.Shard) bool {
	return s != nil && 1 <= s.Index && s.Index <= s.Count && s.Count <= maxShards
}

// isPart reports whether the run is one shard of several.
func isPart(r *reports.Report) bool { return r.Shard != nil && r.Shard.Count > 1 }

// Pick returns a shard's part of ids, in their order, and sets Selection.
// The parts differ in size by one at most, and do not depend on the order of ids.
func Pick(s *reports.Shard, ids []string) []string {
	s.Selection = selectionDigest(ids)
	// Dealing in id order would hand each of four shards one dialect, and a
	// subject with a single dialect would do all its work in one of them.
	hashes := make([]string, len(ids))
	for i, id := range ids {
		hashes[i] = digest(id)
	}
	deck := slices.Sorted(slices.Values(hashes))
	var picked []string
	for i, id := range ids {
		if place, _ := slices.BinarySearch(deck, hashes[i]); place%s.Count == s.Index-1 {
			picked = append(picked, id)
		}
	}
	return picked
}

func selectionDigest(ids []string) string {
	return digest(strings.Join(slices.Sorted(slices.Values(ids)), "\x00"))
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
