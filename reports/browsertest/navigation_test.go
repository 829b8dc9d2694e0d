package browsertest

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/turndrill/turndrill/internal/spec"
)

// view is all that the controls and the list show.
const view = `[
	...[...document.querySelectorAll(".toolbar :is(input, select)")].map((control) => control.value),
	...[...document.querySelectorAll('.chip[aria-pressed="true"], .row > [title], .identity code')].map((e) => e.textContent),
]`

func TestAddressReloadAndHistoryGiveTheSameView(t *testing.T) {
	page := open(t, flawed(), "#view=cases")
	views := []string{page.eval(view)}
	for _, step := range []func(){
		func() { page.click(".chip.fail") },
		func() { page.choose("dialect", "anthropic") },
		func() { page.press("/valve") },
		func() { page.click("#row-1") },
	} {
		step()
		views = append(views, page.eval(view))
	}
	page.wantRows(squeeze, "valve/early/anthropic")
	const address = "#dialect=anthropic&verdict=fail&q=valve&case=valve/early/anthropic"
	page.want("location.hash", address)
	page.do(chromedp.Reload())
	page.want(view, views[4])
	for _, earlier := range slices.Backward(views[:4]) {
		page.travel(-1)
		page.want(view, earlier)
	}
	page.travel(1)
	page.want(view, views[1])
	open(t, flawed(), address).want(view, views[4])
}

func TestFilterClosesACaseThatItLeavesOut(t *testing.T) {
	page := open(t, flawed(), "#case="+twice)
	page.choose("profile", "fallback")
	page.wantCase(twice)
	page.choose("dialect", "gemini")
	page.wantCase("")
	page.want("location.hash", "#profile=fallback&dialect=gemini")
	page.click("#clear")
	page.wantText("#count", "11 cases, worst first")
}

func TestAddressFromAnotherReport(t *testing.T) {
	page := open(t, flawed(), "#case=core/gone/gemini")
	page.wantText("#detail", `This report has no case "core/gone/gemini".`)
	page.wantCount(`.row[aria-selected="true"]`, 0)
	page.eval(`location.hash = "profile=gone"`)
	page.wantText("#profile :checked, #count, #detail", "gone|0 of 11 cases|No case matches.")
}

func TestRequirementSelectsTheCasesThatBrokeIt(t *testing.T) {
	rule, _ := spec.FindRequirement("VALVE-1")
	page := open(t, flawed(), "")
	page.press("/valve-1")
	page.wantRows(squeeze)
	page.wantText(".rule > *", "VALVE-1|"+rule.Rule+"|Broken in 1 case|Checked by 1 case")
	page.click(".rule a:last-child")
	page.wantRows("valve/trigger/anthropic")
	page.click("#clear")
	page.choose("requirement", "VALVE-1")
	page.wantRows(squeeze)
	page.wantText(".rule span", rule.Rule)
}

func TestSearch(t *testing.T) {
	page := open(t, flawed(), "")
	page.press("/TWICE gemini")
	page.wantRows("fallback/after-call/gemini")
	page.wantText(".chip.fail, .chip.pass", "1 fail|0 pass")
	page.press("zzz")
	page.wantText("#count, #detail", "0 of 11 cases|No case matches.")
}

func TestKeyboard(t *testing.T) {
	page := open(t, flawed(), "")
	page.press(strings.Repeat(kb.Tab, 3) + kb.Enter)
	page.wantFocus("list")
	page.press("/early/" + kb.Enter)
	page.wantFocus("list")
	page.wantCase("valve/early/anthropic")
	page.press(kb.ArrowDown)
	page.wantCase("valve/early/gemini")
	page.want(`document.getElementById(document.activeElement.getAttribute("aria-activedescendant")).ariaSelected`, "true")
	page.press(kb.End + kb.ArrowDown + kb.Enter)
	page.wantCase("valve/early/openai-chat")
	page.wantFocus("detail")

	page.press(kb.Escape + kb.Escape)
	page.wantCase("")
	page.wantFocus("list")
	page.want("location.hash", "#q=early/")
	page.wantCount(".row", 3)
	page.press(kb.ArrowUp)
	page.wantCase("valve/early/gemini")

	page.press("/" + kb.Escape)
	page.wantFocus("list")
	page.wantCount(".row", 3)
}
