package browsertest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/turndrill/turndrill/reports"
)

// tab is a report.html open in its own browser.
type tab struct {
	testing.TB
	ctx context.Context
	url string
}

func open(t testing.TB, r *reports.Report, fragment string) tab {
	t.Helper()
	dir := t.TempDir()
	if err := r.WriteDir(dir); err != nil {
		t.Fatal(err)
	}
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(chromium), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	page := tab{t, ctx, (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(dir, "report.html"))}).String()}
	page.do(chromedp.EmulateViewport(1360, 900), chromedp.Navigate(page.url+fragment))
	return page
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func (p tab) press(keys string)     { p.Helper(); p.do(chromedp.KeyEvent(keys)) }
func (p tab) click(selector string) { p.Helper(); p.do(chromedp.Click(chromedp.CSS(selector))) }

// eval returns the value of a JavaScript expression as a string.
func (p tab) eval(expression string) string {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (p tab) want(expression, want string) {
	p.Helper()
	if got := p.eval(expression); got != want {
		p.Errorf("%s\n got %q\nwant %q", expression, got, want)
	}
}

// wantText compares the text of every match, joined by |.
func (p tab) wantText(selector, want string) {
	p.Helper()
	p.want(fmt.Sprintf("[...document.querySelectorAll(%q)].map((e) => e.textContent).join('|')", selector), want)
}

func (p tab) wantCount(selector string, want int) {
	p.Helper()
	p.want(fmt.Sprintf("document.querySelectorAll(%q).length", selector), fmt.Sprint(want))
}

func (p tab) wantCase(id string)  { p.Helper(); p.wantText("#detail .identity code", id) }
func (p tab) wantFocus(id string) { p.Helper(); p.want("document.activeElement.id", id) }
