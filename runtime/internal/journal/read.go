package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"regexp"
)

const (
	format = 2
	// countFormat has a fixed width, so that the count can be rewritten in place.
	countFormat = "%10d"
)

var (
	header     = fmt.Appendf(nil, `{"turndrill_history":%d,"records":`+countFormat+"}\n", format, 0)
	countField = regexp.MustCompile(`"records":([ \d]{10})}`)
	// tornHeader matches a first line of either format that was cut after its version.
	tornHeader = regexp.MustCompile(`^\{"turndrill_history":[12][^\n]*$`)
)

// Contents is what reading a journal found, apart from its records.
type Contents struct {
	// Torn is the length of a last, unfinished line. It is left out, and the next Append overwrites it.
	Torn int64
	// Missing is how many records were written and are no longer at the end of the file.
	Missing int

	records int
	// size is where the last whole line ends, and countAt where the first line has its count, if it does.
	size, countAt int64
}

// Read passes each record of r to apply.
func Read(r io.Reader, apply func(record []byte) error) (c Contents, err error) {
	lines, written := bufio.NewReader(r), 0
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF) && (number > 1 || bytes.HasPrefix(header, line) || tornHeader.Match(line)):
			c.Torn, c.Missing = int64(len(line)), max(written-c.records, 0)
			return c, nil
		case errors.Is(err, io.EOF):
			_, err = readHeader(line)
			err = errors.Join(err, errors.New("its first line is unfinished"))
		case err == nil && number == 1:
			written, err = readHeader(line)
			c.countAt = countOffset(line)
		case err == nil:
			c.records++
			if err = readRecord(line, c.records, apply); err != nil {
				err = fmt.Errorf("line %d is damaged: %w", number, err)
			}
		}
		if err != nil {
			return Contents{}, err
		}
		c.size += int64(len(line))
	}
}

func readHeader(line []byte) (records int, err error) {
	var h struct {
		Format  int `json:"turndrill_history"`
		Records int `json:"records"`
	}
	// An editor may have added a byte-order mark.
	if err := json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &h); err != nil || h.Format < 1 {
		return 0, errors.New("line 1 is damaged, or this is not a history file")
	}
	if h.Format > format {
		return 0, fmt.Errorf("its format, %d, is newer than %d, the latest that this version reads", h.Format, format)
	}
	return h.Records, nil
}

func countOffset(header []byte) int64 {
	if at := countField.FindSubmatchIndex(header); at != nil {
		return int64(at[2])
	}
	return 0
}

func readRecord(line []byte, number int, apply func([]byte) error) error {
	var l struct {
		Number int             `json:"n"`
		CRC    uint32          `json:"crc"`
		Record json.RawMessage `json:"record"`
	}
	switch err := json.Unmarshal(line, &l); {
	case err != nil:
		return err
	case l.Record == nil || crc32.ChecksumIEEE(l.Record) != l.CRC:
		return errors.New("the checksum does not match")
	case l.Number != 0 && l.Number != number:
		return fmt.Errorf("it holds record %d, so lines are missing, repeated or out of order", l.Number)
	}
	return apply(l.Record)
}
