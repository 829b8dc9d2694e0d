package mutants

// sessionMutants go wrong only in a session that has been through several things.
var sessionMutants = []Mutant{}
