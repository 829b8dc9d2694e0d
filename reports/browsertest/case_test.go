package browsertest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestEveryFindingIsMarkedAndConsequencesSitUnderTheirCause(t *testing.T) {
	page := open(t, flawed(), "#case="+twice)
	page.wantText(".finding > .headline strong", "Title of tool-ran-twice|Title of slow-retry")
	page.wantText(".finding.critical .consequence :is(.number, .follows, strong)", "2|Follows from 1|Title of extra-text")
	page.wantText(".here :is(.number, .text)", "3|request 1: 200|1|lookup|2|request 2: 200")
	page.wantText(".lanes th", "ms|user|subject|primary|fallback|tools|what happened")
	page.wantText(".lanes .who", "user|primary|primary|tools|fallback")
	page.wantText(".scenario b", "Given|When|Then")
}

func TestTheWrongLineOfADiffIsRed(t *testing.T) {
	page := open(t, flawed(), "#case="+twice)
	page.want(`[...document.querySelectorAll(".diff span")].slice(1).map((line) => {
		const [red, green] = getComputedStyle(line).color.match(/\d+/g).map(Number);
		return line.textContent + (red > green ? " is red" : " is green");
	})`, "- right is green,+ wrong is red")
}

func TestPlotKeepsSentAndReportedApart(t *testing.T) {
	page := open(t, flawed(), "#case="+squeeze)
	page.wantText(".plot tbody :is(th, .value, [colspan])",
		"request 1|600|35,000|request 2|1,400|60,300|break: the history was rebuilt|request 4|740|90,000")
	page.wantText(".legend .key",
		"Really sent|Reported by the provider|Trigger for a break 50,000|Window 1,000,000 (off the scale)")
	const percents = `[...document.querySelectorAll(%q)]
		.map((bar) => Math.round(100 * bar.offsetWidth / bar.parentElement.offsetWidth / 5) * 5)`
	page.want(fmt.Sprintf(percents, ".sent .bar"), "45,100,55")
	page.want(fmt.Sprintf(percents, ".reported .bar"), "40,65,100")
	page.want(fmt.Sprintf(percents, ".limit.trigger"), "55,55,55")
}

func TestRefusedRequestIsInThePageWithItsFaultMarked(t *testing.T) {
	page := open(t, flawed(), "#case="+refused)
	page.wantText("#request-31 > summary", "request 31 to fallback: 400refused")
	page.wantText(".refusal", "messages.60.content.0.tool_use.id: String should match pattern")
	page.wantText(".body mark", `          "id": "a.b"`)
	page.eval(`document.querySelector(".body").scrollIntoView()`)
	page.wantInSight(".body mark")
}

func TestTrafficFileReadsAsUTF8OverHTTP(t *testing.T) {
	page := open(t, flawed(), "")
	files := http.FileServer(http.Dir(page.dir))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".txt") {
			// Many servers name no charset.
			w.Header().Set("Content-Type", "text/plain")
		}
		files.ServeHTTP(w, r)
	}))
	defer server.Close()
	page.do(chromedp.Navigate(server.URL + "/report.html#case=" + refused))
	page.do(chromedp.Navigate(page.eval(`document.querySelector("a.raw").href`)))
	page.want(`[document.characterSet, document.body.textContent.includes("横浜")]`, "UTF-8,true")
}

func TestTimelineLeadsToTheFaultedFrame(t *testing.T) {
	page := open(t, flawed(), "#case="+twice)
	page.click(".lanes .fault button")
	page.wantText(".frames > *", "data: one|data: two|garbled|data: <garbled>")
	page.wantInSight(".frames mark")
}

func TestOnlyItsOwnStderrIsShownAsItsOwn(t *testing.T) {
	page := open(t, flawed(), "#case="+twice)
	page.wantText(".stderr", "its own line")
	const shown = `/may be theirs|some other case/g[Symbol.match](document.body.innerText)`
	page.want(shown, "may be theirs")
	page.click(".shared summary")
	page.want(shown, "may be theirs,some other case")
}
