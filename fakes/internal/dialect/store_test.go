package dialect

import "testing"

func TestStoreForgetsTheOldestButNeverTheNewest(t *testing.T) {
	store := Store[int]{limit: 25_000}
	has := func(key string) bool {
		_, found := store.Get(key)
		return found
	}
	for _, key := range []string{"a", "b", "b", "c"} {
		store.Put(key, 0, 10_000)
	}
	if has("a") || !has("b") || !has("c") {
		t.Errorf("it holds %v", store.order)
	}
	if store.Put("huge", 0, 1_000_000); !has("huge") || has("c") {
		t.Errorf("it holds %v", store.order)
	}
}
