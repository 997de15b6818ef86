package main

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/asn1"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/blacktop/go-macho"
	"github.com/blacktop/go-macho/pkg/codesign"
	"github.com/blacktop/go-macho/pkg/codesign/types"
	"howett.net/plist"
)

//go:embed nodbar.entitlements
var entitlements []byte

// A seal is what an ad-hoc signature covers beside the code. Only a bundle's
// main executable has info and resources, and with them the entitlements.
type seal struct {
	id              string
	info, resources []byte
}

// A cdHash names one architecture's signature: the start of its code directory's SHA-256.
type cdHash [20]byte

func signedUniversal(pkg, version string, s seal) ([]byte, []cdHash, error) {
	var thin [][]byte
	var hashes []cdHash
	for _, arch := range architectures {
		code, err := compile(pkg, "darwin", arch, version)
		if err != nil {
			return nil, nil, err
		}
		signed, hash, err := s.sign(code)
		if err != nil {
			return nil, nil, fmt.Errorf("signing %s for %s: %w", pkg, arch, err)
		}
		thin, hashes = append(thin, signed), append(hashes, hash)
	}
	return universal(thin), hashes, nil
}

func (s seal) sign(code []byte) ([]byte, cdHash, error) {
	m, err := macho.NewFile(bytes.NewReader(code))
	if err != nil {
		return nil, cdHash{}, err
	}
	config := &codesign.Config{ID: s.id, Flags: types.ADHOC, InfoPlist: s.info}
	if s.resources != nil {
		sum := sha256.Sum256(s.resources)
		config.ResourceDirSlotHash = sum[:]
		config.Entitlements = entitlements
		if config.EntitlementsDER, err = entitlementsDER(entitlements); err != nil {
			return nil, cdHash{}, err
		}
	}
	if err := m.CodeSign(config); err != nil {
		return nil, cdHash{}, err
	}
	var signed bytes.Buffer
	if err := m.SaveBuffer(&signed); err != nil {
		return nil, cdHash{}, err
	}
	if m, err = macho.NewFile(bytes.NewReader(signed.Bytes())); err != nil {
		return nil, cdHash{}, err
	}
	signature := m.CodeSignature()
	if signature == nil || len(signature.CodeDirectories) == 0 {
		return nil, cdHash{}, errors.New("the signed file has no code directory")
	}
	sum, err := hex.DecodeString(signature.CodeDirectories[0].CDHash)
	if err != nil || len(sum) < len(cdHash{}) {
		return nil, cdHash{}, fmt.Errorf("unreadable code directory hash %q", signature.CodeDirectories[0].CDHash)
	}
	return signed.Bytes(), cdHash(sum), nil
}

// entitlementsDER gives the second encoding that macOS 12 and later look for.
func entitlementsDER(xml []byte) ([]byte, error) {
	var granted map[string]bool
	if _, err := plist.Unmarshal(xml, &granted); err != nil {
		return nil, fmt.Errorf("reading the entitlements: %w", err)
	}
	type entry struct {
		Key   string `asn1:"utf8"`
		Value bool
	}
	document := struct {
		Version int
		Entries []entry `asn1:"tag:16"`
	}{Version: 1}
	for _, key := range slices.Sorted(maps.Keys(granted)) {
		document.Entries = append(document.Entries, entry{key, granted[key]})
	}
	return asn1.MarshalWithParams(document, "application,tag:16")
}

// universal joins thin Mach-O files, each on a boundary of arm64's 16 KB pages.
func universal(thin [][]byte) []byte {
	const magic, alignBits = 0xcafebabe, 14
	header := []uint32{magic, uint32(len(thin))}
	fat := make([]byte, 1<<alignBits)
	for _, code := range thin {
		fat = append(fat, make([]byte, -len(fat)&(1<<alignBits-1))...)
		cpu, subtype := binary.LittleEndian.Uint32(code[4:]), binary.LittleEndian.Uint32(code[8:])
		header = append(header, cpu, subtype, uint32(len(fat)), uint32(len(code)), alignBits)
		fat = append(fat, code...)
	}
	for i, word := range header {
		binary.BigEndian.PutUint32(fat[4*i:], word)
	}
	return fat
}
