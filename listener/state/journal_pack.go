package state

import (
	"bytes"
	"compress/lzw"
	"encoding/json"

	"github.com/nodbar/nodbar/listener/wire"
)

// packedSteps are compressed, since steps repeat each other and are most of a session's memory.
// The method is LZW because flate takes a megabyte for itself.
type packedSteps []byte

func pack(steps []wire.Step) packedSteps {
	var packed bytes.Buffer
	w := lzw.NewWriter(&packed, lzw.LSB, 8)
	_ = json.NewEncoder(w).Encode(steps) // They always encode, and memory takes every write.
	w.Close()
	return bytes.Clone(packed.Bytes())
}

func (p packedSteps) unpack() (steps []wire.Step) {
	_ = json.NewDecoder(lzw.NewReader(bytes.NewReader(p), lzw.LSB, 8)).Decode(&steps) // It fails only if nothing was packed.
	return steps
}
