package browsertest

import (
	"context"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/turndrill/turndrill/reports"
)

// browser is one Chromium for all the tests, each of which opens a tab in it.
var browser context.Context

func TestMain(m *testing.M) {
	stop, err := startBrowser()
	if err != nil {
		// A skip would let a machine with no browser pass.
		log.Fatal(err)
	}
	defer stop()
	m.Run()
}

func startBrowser() (stop func(), err error) {
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if found < 0 {
		return nil, fmt.Errorf("these tests need one of %v on PATH", names)
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(names[found]), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	browser, _ = chromedp.NewContext(allocator)
	return stop, chromedp.Do(browser)
}

// tab is an open report.html.
type tab struct {
	testing.TB
	ctx      context.Context
	dir, url string
}

func open(t testing.TB, r *reports.Report, fragment string) tab {
	t.Helper()
	dir := t.TempDir()
	if err := r.WriteDir(dir); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := chromedp.NewContext(browser)
	t.Cleanup(cancel)
	ctx, cancel = context.WithTimeout(ctx, 40*time.Second)
	t.Cleanup(cancel)
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(dir, "report.html"))}
	page := tab{t, ctx, dir, address.String()}
	page.do(chromedp.EmulateViewport(1360, 900), chromedp.Navigate(page.url+fragment))
	return page
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

// press sends each key's text with its keydown, as a keyboard does. chromedp.KeyEvent sends the text
// apart, and so types a key even if the page has taken it as a shortcut.
func (p tab) press(keys string) {
	p.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			if _, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, *event); err != nil {
				p.Fatal(err)
			}
		}
	}
}

// click presses the mouse on the first match. It goes by position, since the list replaces its rows as it scrolls.
func (p tab) click(selector string) {
	p.Helper()
	p.want(fmt.Sprintf("document.querySelector(%q)?.checkVisibility()", selector), "true")
	centre := p.eval(fmt.Sprintf(`((e) => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getClientRects()[0];
		return (box.x + box.width / 2) + " " + (box.y + box.height / 2);
	})(document.querySelector(%q))`, selector))
	var x, y float64
	if _, err := fmt.Sscan(centre, &x, &y); err != nil {
		p.Fatal(err)
	}
	p.do(chromedp.MouseClickXY(x, y))
}

// eval returns the value of a JavaScript expression as a string.
func (p tab) eval(expression string) string {
	p.Helper()
	script := "(async () => String(await (" + expression + ")))()"
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatalf("%s: %v", expression, err)
	}
	return value
}

// want gives the page some time, since it follows a link or Back a moment after the click.
func (p tab) want(expression, want string) {
	p.Helper()
	got := p.eval(expression)
	for deadline := time.Now().Add(3 * time.Second); got != want && time.Now().Before(deadline); got = p.eval(expression) {
		time.Sleep(20 * time.Millisecond)
	}
	if got != want {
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

// wantRows compares the ids in the list of cases.
func (p tab) wantRows(ids ...string) {
	p.Helper()
	p.wantText(".row > [title]", strings.Join(ids, "|"))
}

// wantInSight checks that the first match is on the screen, and that no box around it has scrolled it away.
func (p tab) wantInSight(selector string) {
	p.Helper()
	p.want(fmt.Sprintf(`new Promise((done) => new IntersectionObserver(([seen]) => done(seen.intersectionRatio > 0.99))
		.observe(document.querySelector(%q)))`, selector), "true")
}

// choose picks an option of a menu.
func (p tab) choose(id, value string) {
	p.Helper()
	p.eval(fmt.Sprintf(`Object.assign(document.getElementById(%q), {value: %q}).dispatchEvent(new Event("input"))`, id, value))
}

// travel goes Back, with -1, or Forward, with 1.
func (p tab) travel(steps int) {
	p.Helper()
	p.eval(fmt.Sprintf(`new Promise((done) => { addEventListener("hashchange", done); history.go(%d); })`, steps))
}
