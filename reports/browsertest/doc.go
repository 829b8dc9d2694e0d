// Package browsertest tests report.html in headless Chromium, which must be on PATH.
// It is a module of its own, so that the main one does not depend on a browser driver:
//
//	go test -C reports/browsertest .
//	go test -C reports/browsertest -run Layout . -screenshots /tmp/shots
package browsertest
