package browsertest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/turndrill/turndrill/reports"
)

var (
	screenshots = flag.String("screenshots", "", "folder in which TestLayout leaves pictures")
	reportFile  = flag.String("report", "", "report.json for TestLayout to show in place of an invented one")
	shownCases  = flag.String("cases", twice+","+refused+","+squeeze, "cases for TestLayout to show, joined by commas")
)

// cutOff lists what reaches past the side of the screen, or is wider than its box. The list of cases
// shortens its rows on purpose, and some text is only for screen readers.
const cutOff = `[...document.body.querySelectorAll(":not(.row *, .who, .party, select, option)")]
	.filter((e) => e.checkVisibility())
	.filter((e) => e.getBoundingClientRect().right > innerWidth || (e.clientWidth && e.scrollWidth > e.clientWidth + 1))
	.map((e) => e.tagName + "." + e.className)`

func TestLayout(t *testing.T) {
	r := flawed()
	if *reportFile != "" {
		var err error
		if r, err = reports.Read(*reportFile); err != nil {
			t.Fatal(err)
		}
	}
	page := open(t, r, "")
	for _, screen := range []struct {
		name, scheme, background string
		width                    int64
	}{
		{"light", "light", "rgb(245, 244, 240)", 1360},
		{"dark", "dark", "rgb(17, 19, 23)", 800},
		{"phone", "light", "rgb(245, 244, 240)", 390},
	} {
		scheme := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}}
		_, err := chromedp.Call(page.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: scheme})
		if err != nil {
			t.Fatal(err)
		}
		page.do(chromedp.EmulateViewport(screen.width, 900))
		page.want("getComputedStyle(document.body).backgroundColor", screen.background)
		page.eval(`location.hash = "view=findings"`)
		page.wantCount("#overview:not([hidden])", 1)
		page.want(cutOff, "")
		page.screenshot(screen.name)
		for i, id := range strings.Split(*shownCases, ",") {
			page.eval(fmt.Sprintf("location.hash = %q", "case="+id))
			page.wantCase(id)
			page.wantInSight(".identity")
			page.want(cutOff, "")
			page.screenshot(fmt.Sprintf("%s-case-%d", screen.name, i+1))
		}
	}
}

func (p tab) screenshot(name string) {
	p.Helper()
	if *screenshots == "" {
		return
	}
	p.eval("(document.activeElement.blur(), scrollTo(0, 0))")
	picture, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o666)
	}
	if err != nil {
		p.Fatal(err)
	}
}
