//go:build e2e

package main

import (
	"bytes"
	"crypto/sha256"
	"debug/macho"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"howett.net/plist"
)

// This file checks a signature from the format alone. It shares no code with the signer.

// The slots of a signature, as in the kernel's cs_blobs.h.
const (
	slotDirectory, slotInfo, slotRequirements, slotResources = 0, 1, 2, 3
	slotEntitlements, slotEntitlementsDER                    = 5, 7
)

type signature struct {
	id     string
	cdHash []byte
	blobs  map[int][]byte
}

func loadCommand(file *macho.File, kind uint32) []byte {
	for _, load := range file.Loads {
		if raw := load.Raw(); binary.LittleEndian.Uint32(raw) == kind {
			return raw
		}
	}
	return nil
}

// thin returns the architectures of a universal binary.
func thin(universal []byte) (all [][]byte, err error) {
	fat, err := macho.NewFatFile(bytes.NewReader(universal))
	if err != nil {
		return nil, err
	}
	for _, arch := range fat.Arches {
		if arch.Offset%(1<<14) != 0 {
			return nil, fmt.Errorf("%v does not start on a page", arch.Cpu)
		}
		all = append(all, universal[arch.Offset:][:arch.Size])
	}
	return all, nil
}

// verifyCode checks one architecture. Outside has the files that special slots must seal.
func verifyCode(code []byte, outside map[int][]byte) (signature, error) {
	file, err := macho.NewFile(bytes.NewReader(code))
	if err != nil {
		return signature{}, err
	}
	command := loadCommand(file, 0x1d)
	if command == nil {
		return signature{}, errors.New("no signature")
	}
	start, size := int(binary.LittleEndian.Uint32(command[8:])), int(binary.LittleEndian.Uint32(command[12:]))
	if linkEdit := file.Segment("__LINKEDIT"); start%16 != 0 || start+size != len(code) || int(linkEdit.Offset+linkEdit.Filesz) != len(code) || linkEdit.Memsz < linkEdit.Filesz {
		return signature{}, fmt.Errorf("the signature (%d+%d) must end both __LINKEDIT (%+v) and the file (%d)", start, size, linkEdit.SegmentHeader, len(code))
	}
	word := func(data []byte, at int) int { return int(binary.BigEndian.Uint32(data[at:])) }
	all, s := code[start:], signature{blobs: map[int][]byte{}}
	if word(all, 0) != 0xfade0cc0 || word(all, 4) != size {
		return s, errors.New("not an embedded signature")
	}
	for i := range word(all, 8) {
		blob := all[word(all, 16+8*i):]
		s.blobs[word(all, 12+8*i)] = blob[:word(blob, 4)]
	}

	directory := s.blobs[slotDirectory]
	const adHoc, sha256Type, mainBinary = 2, 2, 1
	hashes, special, pages, page := word(directory, 16), word(directory, 24), word(directory, 28), 1<<directory[39]
	if word(directory, 0) != 0xfade0c02 || word(directory, 12) != adHoc || directory[37] != sha256Type {
		return s, fmt.Errorf("not an ad-hoc SHA-256 code directory: %x", directory[:40])
	}
	if word(directory, 32) != start || pages != (start+page-1)/page {
		return s, errors.New("the signature does not cover all of the code")
	}
	if text := file.Segment("__TEXT"); word(directory, 8) < 0x20400 || word(directory, 68) != int(text.Offset) || word(directory, 76) != int(text.Filesz) || word(directory, 84) != mainBinary {
		return s, fmt.Errorf("the executable segment is wrong: %x", directory[64:88])
	}
	sealed := func(slot int, data []byte) bool {
		sum := sha256.Sum256(data)
		return bytes.Equal(sum[:], directory[hashes+32*slot:][:32])
	}
	for i, content := range slices.Collect(slices.Chunk(code[:start], page)) {
		if !sealed(i, content) {
			return s, fmt.Errorf("page %d has changed", i)
		}
	}
	for slot := slotInfo; slot <= slotEntitlementsDER; slot++ {
		content := append(s.blobs[slot], outside[slot]...)
		switch {
		case content != nil && (slot > special || !sealed(-slot, content)):
			return s, fmt.Errorf("slot %d is not sealed", slot)
		case content == nil && slot <= special && !bytes.Equal(directory[hashes-32*slot:][:32], make([]byte, 32)):
			return s, fmt.Errorf("slot %d seals something that is missing", slot)
		}
	}
	sum := sha256.Sum256(directory)
	s.id, _, _ = strings.Cut(string(directory[word(directory, 20):]), "\x00")
	s.cdHash = sum[:20]
	return s, nil
}

// verifyBundle checks that every file is sealed, and returns the main executable's signatures.
func verifyBundle(files map[string]entry) (signatures []signature, err error) {
	const main, info, list = "Contents/MacOS/nodbar", "Contents/Info.plist", "Contents/_CodeSignature/CodeResources"
	var resources struct {
		Files map[string]struct {
			Hash        []byte `plist:"hash2"`
			Requirement string `plist:"requirement"`
		} `plist:"files2"`
	}
	if _, err := plist.Unmarshal(files[list].data, &resources); err != nil {
		return nil, err
	}
	for name := range resources.Files {
		if _, ok := files["Contents/"+name]; !ok {
			return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
		}
	}
	for name, file := range files {
		seal, sum := resources.Files[strings.TrimPrefix(name, "Contents/")], sha256.Sum256(file.data)
		if !strings.HasPrefix(name, "Contents/MacOS/") {
			if !slices.Contains([]string{info, list, "Contents/PkgInfo"}, name) && !bytes.Equal(seal.Hash, sum[:]) {
				return nil, fmt.Errorf("%s is not sealed", name)
			}
			continue
		}
		var outside map[int][]byte
		if name == main {
			outside = map[int][]byte{slotInfo: files[info].data, slotResources: files[list].data}
		}
		all, err := thin(file.data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, code := range all {
			s, err := verifyCode(code, outside)
			switch {
			case err != nil:
				return nil, fmt.Errorf("%s: %w", name, err)
			case name == main:
				signatures = append(signatures, s)
			case !strings.Contains(seal.Requirement, fmt.Sprintf(`cdhash H"%x"`, s.cdHash)):
				return nil, fmt.Errorf("%s is not sealed", name)
			}
		}
	}
	return signatures, nil
}
