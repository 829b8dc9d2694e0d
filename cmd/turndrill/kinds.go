package main

// kindIDs lists the kinds that a baseline may name.
func kindIDs() []string { return nil }
