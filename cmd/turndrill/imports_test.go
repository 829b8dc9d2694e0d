package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/turndrill/turndrill/"

// ownImports lists the packages of this module that the given ones depend on, themselves included.
func ownImports(t *testing.T, patterns ...string) []string {
	t.Helper()
	list := exec.Command("go", append([]string{"list", "-deps"}, patterns...)...)
	list.Dir = "../.."
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	var own []string
	for path := range strings.FieldsSeq(string(output)) {
		if name, ours := strings.CutPrefix(path, module); ours {
			own = append(own, name)
		}
	}
	return own
}

// outside forbids all but a folder's own packages, the suggesting of names, and those allowed.
func outside(folder string, allowed ...string) func(string) bool {
	return func(name string) bool {
		return !strings.HasPrefix(name, folder) && name != "internal/nearest" && !slices.Contains(allowed, name)
	}
}

func TestImportsRunOneWay(t *testing.T) {
	harness := []string{"./internal/suite", "./internal/steps", "./internal/drill", "./internal/probe", "./internal/gateway", "./internal/explore", "./internal/serve", "./reports"}
	for _, rule := range []struct {
		why       string
		packages  []string
		forbidden func(string) bool
	}{
		{"the harness knows the reference only through the protocol", harness, func(name string) bool {
			return strings.HasPrefix(name, "runtime") && name != "runtime/protocol"
		}},
		{"a mistake shared by the fakes and the clients would cancel out", []string{"./fakes/..."}, outside("fakes", "internal/freeport")},
		{"a mistake shared by the clients and the fakes would cancel out", []string{"./runtime/..."}, outside("runtime")},
		{"checks read a timeline and drive nothing", []string{"./internal/check"}, func(name string) bool {
			return slices.Contains([]string{"internal/rig", "internal/subject", "internal/proc"}, name)
		}},
		{"the rig and the trial serve any driver", []string{"./internal/rig", "./internal/trial"}, func(name string) bool {
			return slices.Contains([]string{"internal/subject", "internal/probe", "internal/proc"}, name)
		}},
		{"mutants stay out of the binary", []string{"./cmd/turndrill"}, func(name string) bool { return strings.Contains(name, "mutants") }},
	} {
		imports := ownImports(t, rule.packages...)
		if at := slices.IndexFunc(imports, rule.forbidden); at >= 0 || len(imports) == 0 {
			t.Errorf("%s, but %v depend on %v", rule.why, rule.packages, imports[max(at, 0):])
		}
	}
}
