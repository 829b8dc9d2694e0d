package main

import (
	"os/exec"
	"path/filepath"
	"testing"
)

func TestEveryStarterIsCertifiedOnCore(t *testing.T) {
	for language, program := range map[string]string{"python": "python3", "node": "node", "go": "go"} {
		t.Run(language, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil || testing.Short() {
				t.Skipf("needs %s, and a run without -short", program)
			}
			folder := t.TempDir()
			run := func(name string, args ...string) {
				t.Helper()
				cmd := exec.Command(name, args...)
				cmd.Dir = folder
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%s %v: %v\n%s", name, args, err, output)
				}
			}
			certify := []string{"certify", "--profile", "core", "--require", "core+certified", "--"}
			run("turndrill", "init", language, folder)
			switch language {
			case "python":
				certify = append(certify, program, "adapter.py")
			case "node":
				certify = append(certify, program, "adapter.mjs")
			default:
				run(program, "build", "-o", "adapter.exe")
				certify = append(certify, filepath.Join(folder, "adapter.exe"))
			}
			run("turndrill", certify...)
		})
	}
}
