package mutants

// vendorMutants misread a form of reply, or write a form of request, that only some services show up.
var vendorMutants = []Mutant{}
