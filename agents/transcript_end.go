package agents

import (
	"bytes"
	"io"
	"math"
	"os"
	"slices"
	"syscall"
)

// endOf gives up to size bytes from the end of a transcript, for agents whose
// hooks leave out the prompt or the reply. What can't be read gives nothing.
func endOf(path string, size int64) []byte { return partOf(path, math.MaxInt64, size) }

// partOf gives up to size bytes from an offset, or the last ones if the file ends sooner.
func partOf(path string, offset, size int64) []byte {
	// O_NONBLOCK, so that a pipe in the file's place can't hold the agent up.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := io.ReadAll(io.NewSectionReader(file, min(offset, max(info.Size()-size, 0)), size))
	return data
}

// newestLines gives the last lines of a JSON-lines transcript, newest first.
func newestLines(path string) [][]byte {
	lines := bytes.Split(endOf(path, 256<<10), []byte("\n"))
	slices.Reverse(lines)
	return slices.DeleteFunc(lines, func(line []byte) bool {
		return !bytes.HasPrefix(line, []byte("{")) || !bytes.HasSuffix(bytes.TrimSpace(line), []byte("}"))
	})
}
