//go:build !unix

package main

import "os"

func peakMemory(*os.ProcessState) (bytes int, known bool) { return 0, false }
