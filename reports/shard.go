package reports

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxShards is far above the 256 jobs of a GitHub matrix.
const maxShards = 10_000

// ParseShard reads "I/N", the Ith of N shards, counting from 1.
func ParseShard(s string) (Shard, error) {
	index, total, _ := strings.Cut(s, "/")
	i, indexErr := strconv.Atoi(strings.TrimSpace(index))
	n, totalErr := strconv.Atoi(strings.TrimSpace(total))
	if indexErr != nil || totalErr != nil {
		return Shard{}, fmt.Errorf("shard %q is not of the form I/N, such as 2/4", s)
	}
	shard := Shard{Index: i, Count: n}
	if !shard.valid() {
		return Shard{}, fmt.Errorf("there is no shard %q: I counts from 1 to N, and N is at most %d", s, maxShards)
	}
	return shard, nil
}

func (s *Shard) valid() bool { return 1 <= s.Index && s.Index <= s.Count && s.Count <= maxShards }

// Pick returns this shard's part of ids, in their order, and sets Selection.
// The parts differ in size by one at most, and do not depend on the order of ids.
func (s *Shard) Pick(ids []string) []string {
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
