package main

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"strings"

	"howett.net/plist"
)

// A rule tells the verifier how to treat the paths that match its pattern.
// The heaviest matching rule wins.
type rule struct {
	Nested bool    `plist:"nested,omitempty"`
	Omit   bool    `plist:"omit,omitempty"`
	Weight float64 `plist:"weight"`
}

type sealedFile struct {
	SHA256      []byte `plist:"hash2,omitempty"`
	CDHash      []byte `plist:"cdhash,omitempty"`
	Requirement string `plist:"requirement,omitempty"`
}

// codeResources writes _CodeSignature/CodeResources for data files and nested
// executables, both named from Contents. The rules are those of codesign's
// defaults that bear on this bundle; "^.*" makes any added file break the seal.
func codeResources(data map[string][]byte, nested map[string][]cdHash) ([]byte, error) {
	list := struct {
		Files  map[string][]byte     `plist:"files"`
		Files2 map[string]sealedFile `plist:"files2"`
		Rules  map[string]bool       `plist:"rules"`
		Rules2 map[string]any        `plist:"rules2"` // true, or a rule
	}{
		Files:  map[string][]byte{},
		Files2: map[string]sealedFile{},
		Rules:  map[string]bool{`^Resources/`: true, `^version.plist$`: true},
		Rules2: map[string]any{
			`^.*`:                true,
			`^[^/]+$`:            rule{Nested: true, Weight: 10},
			`^Resources/`:        rule{Weight: 20},
			`^Info\.plist$`:      rule{Omit: true, Weight: 20},
			`^PkgInfo$`:          rule{Omit: true, Weight: 20},
			`^(.*/)?\.DS_Store$`: rule{Omit: true, Weight: 2000},
			`^(Frameworks|SharedFrameworks|PlugIns|Plug-ins|XPCServices|Helpers|MacOS|Library/(Automator|Spotlight|LoginItems))/`: rule{Nested: true, Weight: 10},
		},
	}
	for name, content := range data {
		old, sum := sha1.Sum(content), sha256.Sum256(content)
		list.Files[name] = old[:]
		list.Files2[name] = sealedFile{SHA256: sum[:]}
	}
	for name, hashes := range nested {
		var either []string
		for _, hash := range hashes {
			either = append(either, fmt.Sprintf(`cdhash H"%x"`, hash))
		}
		list.Files2[name] = sealedFile{CDHash: hashes[0][:], Requirement: strings.Join(either, " or ")}
	}
	return plist.MarshalIndent(list, plist.XMLFormat, "\t")
}
