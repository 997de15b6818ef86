package cli

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func testParser(t *testing.T) *kong.Kong {
	parser, err := newParser(&console{out: io.Discard, err: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	return parser
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, command := range testParser(t).Model.Children {
		if !command.Hidden && !strings.Contains(command.Detail, "nodbar "+command.Name) {
			t.Errorf("the help of %s has no example", command.Name)
		}
		for _, node := range append(command.Leaves(true), command) {
			_, examples, _ := strings.Cut(node.Detail, "Examples:")
			for line := range strings.Lines(examples) {
				if strings.HasPrefix(line, "  ") {
					checkExample(t, line)
				}
			}
		}
	}
}

func checkExample(t *testing.T, line string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		t.Errorf("%s: %v", line, err)
		return
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "nodbar" {
			args, err := expand.Fields(nil, call.Args[1:]...)
			if err == nil {
				_, err = testParser(t).Parse(args)
			}
			if err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
			}
		}
	}
}

func TestTheManualHasEveryCommand(t *testing.T) {
	manual, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range testParser(t).Model.Children {
		if !command.Hidden && !strings.Contains(string(manual), "| `"+command.Name) {
			t.Errorf("docs/commands.md has no row for %s", command.Name)
		}
	}
}
