package proc

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
)

// parseProcArgs reads macOS's kern.procargs2: the count of arguments, the program's path, padding, the
// arguments, then the environment up to an empty string. It has no build tag so that Linux tests it too.
func parseProcArgs(data []byte) (args, env []string, err error) {
	if len(data) < 4 {
		return nil, nil, errors.New("its arguments cannot be read")
	}
	count := int(binary.LittleEndian.Uint32(data))
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	list := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count = min(count, len(list))
	args, env = list[:count], list[count:]
	// A process that sets its title, as Node does, leaves NULs where its arguments were.
	for len(env) > 0 && env[0] == "" {
		env = env[1:]
	}
	if end := slices.Index(env, ""); end >= 0 {
		env = env[:end]
	}
	return args, env, nil
}
