package reports

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// complaint is a provider's error about a request. Every dialect has it under "error".
type complaint struct {
	Message string `json:"message"`
	Param   string `json:"param"`
}

func readComplaint(frames []string) complaint {
	var response struct {
		Error complaint `json:"error"`
	}
	// A response of any other shape points at nothing.
	_ = json.Unmarshal([]byte(strings.Join(frames, "")), &response)
	return response.Error
}

// The ways in which providers point into a request. A path reads messages.1.content or input[3].id.
var (
	namedPath    = regexp.MustCompile(`\b[a-z_]+(?:\.?\[\d+\]|\.\d+)(?:\.?\[\d+\]|\.\w+)*`)
	namedIndex   = regexp.MustCompile(`message index (\d+)`)
	namedOrdinal = regexp.MustCompile(`position (\d+)`)
	namedID      = regexp.MustCompile(`[\w-]{8,}`)
	namedField   = regexp.MustCompile("^\\w+:|[`'\"]\\w+[`'\"]")
	pathStep     = regexp.MustCompile(`\w+`)
)

// lines finds the lines of an indented request that the complaint is about. It tries the most exact clue first.
func (c complaint) lines(body []string) []int {
	paths := linePaths(body)
	clues := []func() []int{
		func() []int { return linesUnder(paths, c.path()) },
		func() []int { return linesWithID(body, c.Message) },
		func() []int { return linesOfField(paths, c.Message) },
		func() []int { return linesUnder(paths, pathStep.FindAllString(c.Param, -1)) },
	}
	for _, clue := range clues {
		if lines := clue(); len(lines) > 0 {
			return lines
		}
	}
	return nil
}

func (c complaint) path() []string {
	if path := namedPath.FindString(c.Message + " " + c.Param); path != "" {
		return pathStep.FindAllString(path, -1)
	}
	if index := namedIndex.FindStringSubmatch(c.Message); index != nil {
		return []string{"messages", index[1]}
	}
	if ordinal := namedOrdinal.FindStringSubmatch(c.Message); ordinal != nil {
		n, _ := strconv.Atoi(ordinal[1])
		return []string{"contents", strconv.Itoa(n - 1)}
	}
	return nil
}

// linePaths gives, for each line of indented JSON, the keys and indexes that lead to it.
func linePaths(lines []string) [][]string {
	paths := make([][]string, len(lines))
	var path []string
	for i, line := range lines {
		text := strings.TrimLeft(line, " ")
		depth := (len(line) - len(text)) / len(jsonIndent)
		if depth == 0 || strings.HasPrefix(text, "}") || strings.HasPrefix(text, "]") {
			path = path[:min(depth, len(path))]
		} else if key := lineKey.FindStringSubmatch(text); key != nil {
			path = append(path[:depth-1], key[1])
		} else if len(path) < depth {
			path = append(path, "0")
		} else {
			before, _ := strconv.Atoi(path[depth-1])
			path = append(path[:depth-1], strconv.Itoa(before+1))
		}
		paths[i] = slices.Clone(path)
	}
	return paths
}

var lineKey = regexp.MustCompile(`^"((?:[^"\\]|\\.)*)": `)

// linesUnder passes over a step that the request lacks: a missing field, or the type that Anthropic
// puts into a path, as in content.1.tool_use.id.
func linesUnder(paths [][]string, wanted []string) []int {
	var reached []string
	var lines []int
	for _, step := range wanted {
		deeper := append(slices.Clone(reached), step)
		under := indexesWhere(paths, func(path []string) bool {
			return len(path) >= len(deeper) && slices.Equal(path[:len(deeper)], deeper)
		})
		if len(under) > 0 {
			reached, lines = deeper, under
		}
	}
	return lines
}

// linesWithID finds the ids that a message quotes. An id differs from a word in that it has a digit.
func linesWithID(body []string, message string) []int {
	ids := namedID.FindAllString(message, -1)
	return indexesWhere(body, func(line string) bool {
		return slices.ContainsFunc(ids, func(id string) bool {
			return strings.ContainsAny(id, "0123456789") && strings.Contains(line, `"`+id+`"`)
		})
	})
}

// linesOfField finds the fields that a message names: in quotes, at its start, or as two words,
// as "thought signature" names thoughtSignature.
func linesOfField(paths [][]string, message string) []int {
	plainName := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	named := map[string]bool{}
	for _, field := range namedField.FindAllString(message, -1) {
		named[plainName(pathStep.FindString(field))] = true
	}
	words := pathStep.FindAllString(message, -1)
	for i := 1; i < len(words); i++ {
		named[plainName(words[i-1]+words[i])] = true
	}
	return indexesWhere(paths, func(path []string) bool { return len(path) > 0 && named[plainName(path[len(path)-1])] })
}

func indexesWhere[T any](list []T, matches func(T) bool) []int {
	var indexes []int
	for i, item := range list {
		if matches(item) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
