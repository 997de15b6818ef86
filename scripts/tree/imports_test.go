// Package tree holds the tests of the repository as a whole: its layout and its manual.
package tree

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/nodbar/nodbar/prefs/home"
)

const module = "github.com/nodbar/nodbar/"

var root = os.DirFS("../..")

// files lists the project's own files whose names end so.
func files(t *testing.T, suffix string) (names []string) {
	t.Helper()
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			if strings.HasSuffix(name, suffix) {
				names = append(names, name)
			}
		case name != "." && name[0] == '.', slices.Contains([]string{"node_modules", "testdata", "dist"}, entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
	if err != nil || len(names) == 0 {
		t.Fatalf("found no %s file: %v", suffix, err)
	}
	return names
}

// imports has what each folder's shipped code imports, on any system. The project's own packages go by their folders.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	all := map[string][]string{}
	for _, name := range files(t, ".go") {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		source, err := fs.ReadFile(root, name)
		if err != nil {
			t.Fatal(err)
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		list := all[path.Dir(name)]
		for _, spec := range file.Imports {
			list = append(list, strings.TrimPrefix(strings.Trim(spec.Path.Value, `"`), module))
		}
		all[path.Dir(name)] = list
	}
	return all
}

// linkedBy gives a folder, and then all that it imports, directly or through the project's other packages.
func linkedBy(t *testing.T, all map[string][]string, dir string) []string {
	t.Helper()
	if _, ok := all[dir]; !ok {
		t.Fatalf("there is no package %s", dir)
	}
	linked := []string{dir}
	for i := 0; i < len(linked); i++ {
		for _, imported := range all[linked[i]] {
			if !slices.Contains(linked, imported) {
				linked = append(linked, imported)
			}
		}
	}
	return linked
}

func withinAny(name string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return home.Within(name, dir) })
}

// The table is the one in docs/architecture.md.
func TestImportsFollowTheLayout(t *testing.T) {
	mayImport := map[string][]string{
		"agents":   {"assets", "prefs/home", "prefs/problem"},
		"listener": {"agents", "prefs/home", "prefs/problem", "prefs/filewatch"},
		"prefs":    {},
		"assets":   {},
		"app":      {"agents", "listener", "prefs", "assets"},
		"scripts":  {"agents", "listener", "prefs", "assets", "app"},
	}
	all := imports(t)
	for dir, list := range all {
		top, _, _ := strings.Cut(dir, "/")
		allowed, known := mayImport[top]
		if !known {
			t.Errorf("%s is in none of the layout's folders", dir)
		}
		for _, imported := range list {
			if _, ours := all[imported]; ours && !withinAny(imported, append(allowed, top)...) {
				t.Errorf("%s imports %s", dir, imported)
			}
		}
	}
}

// These packages know no vendor, so every vendor can use them.
func TestTheModelAndItsHelpersImportNoVendor(t *testing.T) {
	all := imports(t)
	for _, dir := range []string{"agents/model", "agents/plaintext", "agents/shell"} {
		for _, imported := range linkedBy(t, all, dir) {
			if imported == "agents" || withinAny(imported, "agents/vendors", "agents/dialect") {
				t.Errorf("%s depends on %s", dir, imported)
			}
		}
	}
}

func TestLeavesImportNothingOfOurs(t *testing.T) {
	all := imports(t)
	for _, dir := range []string{"agents/plaintext", "prefs/problem", "listener/wake"} {
		for _, imported := range linkedBy(t, all, dir)[1:] {
			if _, ours := all[imported]; ours {
				t.Errorf("%s depends on %s", dir, imported)
			}
		}
	}
}

func TestVendorsAreReachedOnlyThroughPackageAgents(t *testing.T) {
	all := imports(t)
	if !slices.Contains(all["agents"], "agents/vendors") {
		t.Error("package agents does not import agents/vendors: have the vendors moved?")
	}
	for dir, list := range all {
		if dir == "agents" || withinAny(dir, "agents/vendors") {
			continue
		}
		for _, imported := range list {
			if withinAny(imported, "agents/vendors") {
				t.Errorf("%s imports %s", dir, imported)
			}
		}
	}
}

// Every tool call of every agent pays for the start of each package that the hook links.
func TestTheHookLinksLittle(t *testing.T) {
	libraries := []string{"github.com/tidwall/gjson", "golang.org/x/sys/unix", "mvdan.cc/sh/v3/syntax"}
	all := imports(t)
	linked := linkedBy(t, all, "app/nodbar-hook")
	for _, dir := range linked {
		for _, imported := range all[dir] {
			first, _, _ := strings.Cut(imported, "/")
			if first == "net" || first == "app" || strings.Contains(first, ".") && !slices.Contains(libraries, imported) {
				t.Errorf("the hook links %s, through %s", imported, dir)
			}
		}
	}
	if !slices.Contains(linked, "agents") {
		t.Errorf("the hook's imports were not followed: %v", linked)
	}
}
