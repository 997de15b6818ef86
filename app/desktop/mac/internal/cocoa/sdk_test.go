package cocoa

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nodbar/nodbar/app/desktop/mac/internal/objc"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/sdk"
)

// compare returns how an entry differs from the SDK, or nil.
func compare(apple *sdk.SDK, e objc.Entry) error {
	var theirs string
	var found bool
	switch {
	case e.Kind == objc.Function:
		theirs, found = apple.Functions[e.Name]
	case e.Kind == objc.Variable:
		theirs, found = apple.Variables[e.Name]
		theirs = "() " + theirs
	case e.OnClass():
		theirs, found = apple.Method(e.Class, "+"+e.Name)
	case e.Protocol && apple.Types[e.Class] == nil:
		theirs, found = apple.Method("<"+e.Class+">", "-"+e.Name)
	default:
		theirs, found = apple.Method(e.Class, "-"+e.Name)
	}
	if !found {
		return fmt.Errorf("%s is not in the SDK", e)
	}
	// Any object may be handled as an id, but a Go string must be an NSString.
	pattern := strings.ReplaceAll(regexp.QuoteMeta(e.Signature()), `id`, `(id|string)`)
	pattern = strings.ReplaceAll(pattern, `vo(id|string)`, `void`)
	if !regexp.MustCompile("^" + pattern + "$").MatchString(theirs) {
		return fmt.Errorf("%s is %s here, but %s in the SDK", e, e.Signature(), theirs)
	}
	return nil
}

func TestEveryCallIsAsInTheSDK(t *testing.T) {
	apple, count := sdk.Load(t), 0
	for _, table := range slices.Concat(objc.CoreTables(), Tables()) {
		declarations := sdk.Declarations(t, string(table.Framework))
		for _, e := range table.Entries() {
			if e.Since == "27.0" { // newer than the metadata; "nodbar doctor" compares its types
				continue
			}
			count++
			if err := compare(apple, e); err != nil {
				t.Error(err)
			}
			// The framework decides what is loaded, and what is kept to the main thread.
			name := e.Class
			if name == "" {
				name = e.Name
			}
			declared := slices.ContainsFunc([]string{"class %s ", "class %s<", "function %s(", "const %s:"}, func(form string) bool {
				return strings.Contains(declarations, "declare "+fmt.Sprintf(form, name))
			})
			if !declared && name != "NSObject" {
				t.Errorf("%s is not declared by %s", name, e.Framework)
			}
		}
	}
	for action, class := range map[objc.Selector]string{Cut: "NSText", Copy: "NSText", Paste: "NSText", SelectAll: "NSText", Close: "NSWindow"} {
		if signature, _ := apple.Method(class, "-"+string(action)); signature != "(id) void" {
			t.Errorf("%s has no action %s", class, action)
		}
	}
	t.Logf("compared %d calls", count)
}

func TestTheComparisonCatchesMistakes(t *testing.T) {
	apple := sdk.Load(t)
	for want, table := range map[string]objc.Table{
		"-[NSMenu addItme:] is not in the SDK": {Class: "NSMenu", Calls: &struct {
			Misspelt func(self, item ID) `objc:"-addItme:"`
		}{}},
		"-[NSMenu setSubtitle:] is not in the SDK": {Class: "NSMenu", Calls: &struct {
			OtherClass func(self ID, text string) `objc:"-setSubtitle:"`
		}{}},
		"is (i64) id here, but (f64) id in the SDK": {Class: "NSStatusBar", Calls: &struct {
			IntegerForFloat func(self ID, length int) ID `objc:"-statusItemWithLength:"`
		}{}},
		"is (string) void here, but (id) void in the SDK": {Class: "NSMenuItem", Calls: &struct {
			TextForImage func(self ID, image string) `objc:"-setImage:"`
		}{}},
		"is ({f64 f64}) void here, but ({f64 f64 f64 f64}) void": {Class: "NSView", Calls: &struct {
			SizeForRect func(self ID, frame Size) `objc:"-setFrame:"`
		}{}},
		"but (i64, block(bool, id) void) void": {Class: "UNUserNotificationCenter", Calls: &struct {
			WrongBlock func(self ID, options uint, done objc.Block[func(ID)]) `objc:"-requestAuthorizationWithOptions:completionHandler:"`
		}{}},
	} {
		if err := compare(apple, table.Entries()[0]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// declarations type-checks a file as far as it can alone.
func declarations(t *testing.T, path string) *types.Scope {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, _ := (&types.Config{IgnoreFuncBodies: true, Error: func(error) {}}).Check("", files, []*ast.File{file}, nil)
	return pkg.Scope()
}

func TestEveryConstantIsAsInTheSDK(t *testing.T) {
	apple, count := sdk.Load(t), 0
	check := func(name string, ours float64) {
		count++
		theirs, ok := apple.Numbers[name]
		if !ok {
			theirs, ok = apple.Numbers[strings.ToLower(name[:1])+name[1:]]
		}
		if !ok || ours != theirs {
			t.Errorf("%s is %v here; in the SDK (found: %t) it is %v", name, ours, ok, theirs)
		}
	}
	scope := declarations(t, "constants.go")
	for _, name := range scope.Names() {
		value, _ := constant.Float64Val(scope.Lookup(name).(*types.Const).Val())
		check(name, value)
	}
	check("NSUTF8StringEncoding", objc.UTF8)
	for key, code := range KeyCodes() {
		name := strings.ToUpper(key[:1]) + key[1:]
		if len(key) == 1 {
			name = "ANSI_" + name
		}
		check("kVK_"+name, float64(code))
	}
	t.Logf("compared %d constants", count)
}

// Package prefs may not import this one, so its source is read.
func TestThePreferencesCallsAreAsInTheSDK(t *testing.T) {
	apple := sdk.Load(t)
	scope := declarations(t, "../../../../../prefs/cfprefs.go")
	cTypes := func(list *types.Tuple) string {
		var names []string
		for v := range list.Variables() {
			name := map[string]string{"cfRef": "id", "int": "i64", "uint": "i64", "bool": "bool"}[v.Type().String()]
			if _, ok := v.Type().(*types.Pointer); ok {
				name = "ptr"
			}
			names = append(names, name)
		}
		if len(names) == 0 {
			return "void"
		}
		return strings.Join(names, ", ")
	}
	for field := range scope.Lookup("coreFoundation").Type().Underlying().(*types.Struct).Fields() {
		signature := field.Type().(*types.Signature)
		if ours := "(" + cTypes(signature.Params()) + ") " + cTypes(signature.Results()); ours != apple.Functions[field.Name()] {
			t.Errorf("%s is %s here, but %q in the SDK", field.Name(), ours, apple.Functions[field.Name()])
		}
	}
	ours, _ := constant.Float64Val(scope.Lookup("cfBinaryFormat").(*types.Const).Val())
	if theirs := apple.Numbers["CFPropertyListFormatBinaryFormat_v1_0"]; ours != theirs {
		t.Errorf("the binary format is %v here, but %v in the SDK", ours, theirs)
	}
}
