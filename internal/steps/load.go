package steps

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"

	"github.com/turndrill/turndrill/features"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/internal/userfile"
)

// CustomProfile holds every case that comes from a team's own features.
const CustomProfile = "custom"

// Suite is the cases of a folder of features.
type Suite struct {
	Specs []trial.Spec
	// Digest changes with any change to the features' text.
	Digest string
}

// Builtin reads the features that are the specification.
func Builtin() (Suite, error) {
	suite, err := load(features.Files, "features", false)
	requirements := spec.Requirements()
	order := func(one trial.Spec) int {
		return slices.IndexFunc(requirements, func(r spec.Requirement) bool { return r.Profile() == one.Case.Profile })
	}
	slices.SortStableFunc(suite.Specs, func(a, b trial.Spec) int { return order(a) - order(b) })
	return suite, err
}

// Custom reads a team's own features.
func Custom(dir string) (Suite, error) {
	if info, err := os.Stat(dir); err != nil {
		return Suite{}, err
	} else if !info.IsDir() {
		return Suite{}, fmt.Errorf("%s is a file; give the folder that holds it", dir)
	}
	return load(os.DirFS(dir), filepath.ToSlash(dir), true)
}

func load(files fs.FS, root string, custom bool) (Suite, error) {
	var suite Suite
	digest := sha256.New()
	seen := map[string]trial.Spec{}
	add := func(name string) (err error) {
		if !strings.EqualFold(path.Ext(name), extension) {
			return lintName(path.Join(root, name))
		}
		file := source{path: path.Join(root, name), profile: path.Dir(name), custom: custom}
		if file.text, err = readText(files, name, file.path); err != nil {
			return err
		}
		fmt.Fprintf(digest, "%s\x00%s\x00", name, file.text)
		specs, err := file.specs()
		for _, one := range specs {
			if other, taken := seen[one.Case.ID]; taken && other.Case.Source == one.Case.Source &&
				other.Case.Line == one.Case.Line {
				return file.errorf(one.Case.Line, "two rows of the examples give the id %s; the first cell of each row must differ",
					one.Case.ID)
			} else if taken {
				return file.errorf(one.Case.Line, "the id %s is taken by %s:%d; rename one or give it an @id: tag",
					one.Case.ID, other.Case.Source, other.Case.Line)
			}
			seen[one.Case.ID] = one
		}
		suite.Specs = append(suite.Specs, specs...)
		return err
	}
	names, err := listFiles(files, root)
	for i := 0; i < len(names) && err == nil; i++ {
		err = add(names[i])
	}
	if err == nil && len(suite.Specs) == 0 {
		err = fmt.Errorf("%s holds no .feature file", root)
	}
	suite.Digest = fmt.Sprintf("sha256:%x", digest.Sum(nil))
	return suite, err
}

func readText(files fs.FS, name, shownAs string) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := userfile.Decode(shownAs, file)
	// Text copied from a web page has these, and Gherkin takes them for letters.
	return strings.ReplaceAll(text, "\u00a0", " "), err
}

// source is one feature file.
type source struct {
	path, profile, text string
	custom              bool
}

func (s source) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", s.path, line, fmt.Errorf(format, args...))
}

// specs plans the file's cases: each scenario, on each dialect that it applies to.
func (s source) specs() ([]trial.Spec, error) {
	if err := s.lintLines(); err != nil {
		return nil, err
	}
	// This is godog's own parser. godog's loader around it takes time by the square of the scenarios.
	newID := (&messages.Incrementing{}).NewId
	document, err := gherkin.ParseGherkinDocument(strings.NewReader(s.text), newID)
	if err != nil {
		return nil, s.parseError(err)
	}
	pickles := gherkin.Pickles(*document, s.path, newID)
	if len(pickles) == 0 {
		return nil, fmt.Errorf("%s: %w",
			s.path, errors.New("no scenario to run; an outline needs at least one row of examples"))
	}
	outline := indexFeature(document)
	if err := cmp.Or(s.lintDescriptions(outline), s.lintScenarios(outline, pickles)); err != nil {
		return nil, err
	}
	var specs []trial.Spec
	for _, pickle := range pickles {
		cases, err := s.plan(outline, pickle)
		if err != nil {
			return nil, err
		}
		specs = append(specs, cases...)
	}
	return specs, nil
}
