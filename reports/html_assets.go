package reports

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

//go:embed page/*.html page/style/*.css page/script/*.js
var pageFiles embed.FS

// pageStyle joins the style sheets by name, which puts base.css first.
func pageStyle() (string, error) {
	names, err := fs.Glob(pageFiles, "page/style/*.css")
	if err != nil {
		return "", err
	}
	return joinPageFiles(names)
}

var importLine = regexp.MustCompile(`(?m)^import .*;\n`)

// pageScript joins the modules into one, so that the page is one file and building it needs only Go.
// That works as long as each import is one line, no two modules declare the same name, and only
// main.js, which goes last, uses another module while it loads.
func pageScript() (string, error) {
	const last = "page/script/main.js"
	names, err := fs.Glob(pageFiles, "page/script/*.js")
	if err != nil {
		return "", err
	}
	script, err := joinPageFiles(append(slices.DeleteFunc(names, func(name string) bool { return name == last }), last))
	return importLine.ReplaceAllString(script, ""), err
}

func joinPageFiles(names []string) (string, error) {
	var all strings.Builder
	for _, name := range names {
		content, err := pageFiles.ReadFile(name)
		if err != nil {
			return "", err
		}
		all.Write(content)
	}
	// A browser hashes what it parsed, which has no CRs even if a Windows checkout put them here.
	return strings.ReplaceAll(all.String(), "\r", ""), nil
}

// contentPolicy allows the page's own style and script, and no request or markup made from text.
func contentPolicy(style, script string) string {
	return fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'; "+
		"require-trusted-types-for 'script'", hashSource(style), hashSource(script))
}

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
