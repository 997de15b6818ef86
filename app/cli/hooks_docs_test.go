package cli

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestHooksManual follows docs/hooks.md from top to bottom, in one project of a
// user who has no agent installed. Each command must print what the page shows.
func TestHooksManual(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	page, err := os.ReadFile("../../docs/hooks.md")
	must(err)
	user, err := filepath.EvalSymlinks(t.TempDir())
	must(err)
	project, bin := filepath.Join(user, "shop"), t.TempDir()
	must(os.MkdirAll(filepath.Join(project, ".git"), 0o700))
	for _, program := range []string{"nodbar", "cat", "jq"} {
		path, err := exec.LookPath(program)
		if err != nil && os.Getenv("CI") == "" {
			t.Skip(err)
		}
		must(cmp.Or(err, os.Symlink(path, filepath.Join(bin, program))))
	}

	blocks := regexp.MustCompile("(?s)(?:<!-- file: (\\S+) -->\n)?```(\\w*)\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no examples")
	}
	for _, block := range blocks {
		switch file, language, text := block[1], block[2], block[3]; {
		case file != "":
			path := filepath.Join(project, file)
			if rest, ok := strings.CutPrefix(file, "~/"); ok {
				path = filepath.Join(user, rest)
			}
			must(os.MkdirAll(filepath.Dir(path), 0o700))
			must(os.WriteFile(path, []byte(text), 0o700))
		case language == "go":
			example, err := os.ReadFile("../../agents/hooks/example_test.go")
			must(err)
			if !strings.Contains(strings.ReplaceAll(string(example), "\n\t", "\n"), text) {
				t.Errorf("this is not part of a runnable example:\n%s", text)
			}
		case language == "console":
			for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
				line, want, _ := strings.Cut(step, "\n")
				cmd := exec.Command("/bin/sh", "-c", line)
				cmd.Dir, cmd.Env = project, []string{"HOME=" + user, "PATH=" + bin, "TERM=dumb"}
				if got, err := cmd.CombinedOutput(); err != nil || strings.TrimSpace(string(got)) != strings.TrimSpace(want) {
					t.Errorf("$ %s\ngave (%v):\n%s\nand the page shows:\n%s", line, err, got, want)
				}
			}
		default:
			t.Errorf("nothing runs this example:\n%s", text)
		}
	}
}
