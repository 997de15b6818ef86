package hooks

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/prefs/home"
)

func TestStoredSamples(t *testing.T) {
	u := newUser(t)
	sample := u.read(testdata(u, "hooks-v1.json"))
	typed := strings.NewReplacer(`"version": 1,`, "", `"priority": 0`, `"priority": 0.0`, `"retries": 3`, `"retries": 3e0`).Replace(sample)
	for _, text := range []string{sample, typed, byteOrderMark + "\r\n" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		all, err := decodeRegistry("hooks.json", []byte(text))
		u.must(err)
		if again, _ := encodeRegistry(all); string(again) != sample {
			t.Errorf("came back as:\n%s", again)
		}
	}
	u.write(TrustPath(), u.read(testdata(u, "hooks-trust-v1.json")))
	for project, want := range map[string]bool{"/src/shop": true, "/src/blog": false} {
		if got, err := projectFile(project).trusts([]byte(sample)); got != want || err != nil {
			t.Errorf("%s: trusted is %v, %v", project, got, err)
		}
	}
}

func TestABadRegistryNamesItsLineAndIsNeverOverwritten(t *testing.T) {
	u := newUser(t)
	sample := u.read(testdata(u, "hooks-v1.json"))
	for _, c := range []struct{ old, new, want string }{
		{`"guard",`, `"guard"`, ":6: invalid character"},
		{`"retries": 3`, `"retries": 3,`, ":25: JSON has no comma"},
		{`"priority": 0`, `"priority": 0 // first`, ":14: JSON has no comments"},
		{"  ]\n}\n", "", ":26: unexpected end"},
		{`"version": 1`, `"version": 2`, ":2: the file has version 2"},
		{`"hooks"`, `"hook"`, `:3: unknown field "hook"`},
		{"  ]\n", "  ],\n\"timeout\": 1", `:28: unknown field "timeout"`},
		{`"enabled": false`, `"enabled": "false"`, `:22: "enabled" must be true or false`},
		{`"enabled": false`, `"enable": false`, `:22: unknown field "enable"`},
		{`"retries": 3`, `"enabled": true`, `:25: "enabled" is given twice`},
		{`"priority": 0`, `"priority": 0.5`, `:4: "priority" must be a whole number`},
		{`"command:terraform destroy"`, `1`, `:12: "args" must be text in quotes, not a number`},
		{`1.5`, `30000`, `:16: "timeout" is in seconds`},
		{`"codex"`, `"codx"`, `:16: there is no agent "codx"`},
		{`"PreToolUse"`, `"PreTool"`, `:4: no agent has an event "PreTool"`},
		{`"café"`, `"guard"`, `:16: the id "guard" is used twice`},
		{`é`, "\xe9", ":17: the file is not UTF-8"},
		{sample, "\n[]", ":2: expected an object"},
	} {
		text := strings.Replace(sample, c.old, c.new, 1)
		u.write(Global().Path, text)
		if got := u.run("SessionStart").Warning; !strings.Contains(got, "~/.nodbar/hooks.json"+c.want) {
			t.Errorf("want %q in %q", c.want, got)
		}
		if _, err := Global().Add(everywhere(builtinHook("log"))); err == nil || u.read(Global().Path) != text {
			t.Errorf("the file with %q was overwritten", c.new)
		}
	}
}

func TestNoHookRunsFromAFileThatIsNotJSONOrOfAnotherVersion(t *testing.T) {
	u := newUser(t)
	u.add(Global(), builtinHook("guard"))
	text := u.read(Global().Path)
	for bad, want := range map[string]string{strings.Replace(text, `"version": 1`, `"version": 2`, 1): "has version 2", text + ",": "invalid character"} {
		u.write(Global().Path, bad)
		u.expect(u.run("PreToolUse", bash("git reset --hard")), warned(want))
	}
}

func TestOneBadEntryLeavesTheGuardOnAndAllowOff(t *testing.T) {
	u := newUser(t)
	u.add(Global(), builtinHook("guard"))
	u.add(Global(), builtinHook("allow", "ls"))
	u.write(Global().Path, strings.Replace(u.read(Global().Path), "[", `[{"id":"x"},`, 1))
	u.expect(u.run("PreToolUse", bash("git reset --hard")), model.Decision{Choice: model.Deny, Message: "guard", Warning: "hooks.json:3"})
	u.expect(u.run("PermissionRequest", bash("ls")), warned("hooks.json:3"))
}

var emptied = []string{"", " \r\n", byteOrderMark, "null", "{ }\n", `{"version": 1}`}

func TestAnEmptiedRegistrySaysSo(t *testing.T) {
	for _, text := range append(emptied, `{"hooks": null}`) {
		for _, global := range []bool{true, false} {
			u := newUser(t)
			file := map[bool]File{true: Global(), false: Project(u.project)}[global]
			u.add(file, builtinHook("guard"))
			u.write(file.Path, text)
			u.expect(u.run("PreToolUse", bash("git reset --hard")), warned(home.Tilde(file.Path)+" has been emptied"))

			// It can still be added to, and removing its last hook is no fault.
			u.add(file, Registration{ID: "a", Handler: HandlerBuiltin, Target: "log"})
			u.must(file.Remove("a"))
			u.must(file.Read().Err)
		}
	}
}

func TestARegistryThatIsABrokenLinkSaysSo(t *testing.T) {
	u := newUser(t)
	u.must(home.Prepare())
	u.must(os.Symlink("moved.json", Global().Path))
	u.expect(u.run("PreToolUse", bash("ls")), warned("hooks.json is a broken link"))
}

func TestAnEmptiedTrustFileSaysSoAndCanBeReplaced(t *testing.T) {
	for _, text := range emptied {
		u := newUser(t)
		u.add(Project(u.project), builtinHook("guard"))
		u.write(TrustPath(), text)
		for range 2 {
			u.expect(u.run("PreToolUse", bash("git reset --hard")), warned("hooks-trust.json has been emptied"))
		}
		u.must(Project(u.project).Read().Trust())
		u.expect(u.run("PreToolUse", bash("git reset --hard")), denied("uncommitted work"))
		if projects, err := TrustedProjects(); !slices.Equal(projects, []string{u.project}) || err != nil {
			t.Errorf("trusted are %q, %v", projects, err)
		}
	}
}

func TestConcurrentAddsLoseNothing(t *testing.T) {
	u := newUser(t)
	var adds sync.WaitGroup
	for i := range 20 {
		adds.Go(func() {
			if _, err := Project(u.project).Add(everywhere(commandHook(fmt.Sprint("echo ", i)))); err != nil {
				t.Error(err)
			}
		})
	}
	adds.Wait()
	if got := len(Load(u.project).Active()); got != 20 {
		t.Errorf("%d of 20 hooks are there and trusted", got)
	}
}

func TestAProjectRunsOnlyTrustedContent(t *testing.T) {
	u := newUser(t)
	file := Project(u.project)
	u.add(Global(), Registration{ID: "check", Handler: HandlerCommand, Target: "echo global"})
	says := func(text, warning string) {
		t.Helper()
		u.expect(u.run("UserPromptSubmit"), model.Decision{Context: text, Warning: warning})
	}
	cloned := `{"version":1,"hooks":[{"id":"check","agent":"*","hookType":"*","handler":"command","target":"echo project"}]}`
	u.write(file.Path, cloned)
	says("global", "nodbar hooks trust")
	says("global", "") // once is enough

	u.add(file, Registration{ID: "mine", Handler: HandlerCommand, Target: "true"})
	says("global", "nodbar hooks trust") // adding to a stranger's file does not vouch for it

	u.must(file.Read().Trust())
	says("project", "")
	before := u.read(file.Path)
	u.must(file.Remove("mine"))
	says("project", "")
	if trusted, _ := file.trusts([]byte(before)); trusted {
		t.Error("the content before the edit is still trusted")
	}

	reviewed := file.Read()
	u.write(file.Path, `{"hooks":[{"id":"check","enabled":false}]}`)
	u.must(reviewed.Trust())
	says("global", "nodbar hooks trust")
	u.must(file.Read().Trust())
	says("", "")
	u.must(file.Distrust())
	says("global", "")
}

func TestAnInnerProjectDoesNotHideTheOuterOne(t *testing.T) {
	u := newUser(t)
	u.add(Project(u.project), builtinHook("guard"))
	u.project += "/vendor/lib"
	u.must(os.MkdirAll(u.project+"/.nodbar", 0o700))
	u.must(syscall.Mkfifo(u.project+"/.nodbar/hooks.json", 0o600))
	u.expect(u.run("PreToolUse", bash("git reset --hard")), model.Decision{Choice: model.Deny, Message: "guard", Warning: "not a regular file"})
}

func TestWhichFileIsTheProjects(t *testing.T) {
	u := newUser(t)
	u.add(Global(), builtinHook("log"))
	u.write("~/src/.nodbar/hooks.json", "{}")
	for dir, want := range map[string]string{
		"~/src/shop/app": "~/src/shop", "~/src/notes": "~/src", "~/notes": "~/notes", "~": "~",
	} {
		if got := Project(absolute(dir, "")).Path; got != absolute(want+"/.nodbar/hooks.json", "") {
			t.Errorf("%s: got %s", dir, got)
		}
	}
	t.Setenv(home.Variable, t.TempDir())
	if got := Load(filepath.Join(home.User(), "notes")); got != nil {
		t.Errorf("the installed nodbar's file was taken for a project's: %+v", got)
	}
}

func TestASharedFolderIsNoProjectsRoot(t *testing.T) {
	u := newUser(t)
	shared := realPath(t.TempDir())
	u.must(os.Chmod(shared, os.ModeSticky|0o777))
	u.must(os.Mkdir(shared+"/.git", 0o700))
	if got := Project(shared + "/notes").Project; got != shared+"/notes" {
		t.Errorf("the project is %s", got)
	}
}
