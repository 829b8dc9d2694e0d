package mutants

// Variants returns every sound variant.
func Variants() []Variant { return nil }
