package rules

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nodbar/nodbar/prefs/home"
)

var now = time.Date(2026, 1, 5, 9, 0, 0, 0, time.Local)

const shop = "/src/shop"

func setOf(t *testing.T, drafts ...Rule) (set Set) {
	t.Helper()
	for _, draft := range drafts {
		rule, err := New(draft, now)
		if err != nil {
			t.Fatal(err)
		}
		set = set.Add(rule)
	}
	return set
}

func TestTheWrongThingIsNotApproved(t *testing.T) {
	for _, draft := range []Rule{{Command: "git status", Project: shop}, {Pattern: "git status *", Project: shop}} {
		set := setOf(t, draft)
		if _, ok := set.Match(Query{Command: "git status", Cwd: shop}, now); !ok {
			t.Fatalf("%v does not match its own command", set[0])
		}
		if _, ok := set.Match(Query{Command: "git status", Cwd: shop, Escalated: true}, now); ok {
			t.Errorf("%v lets the agent leave its sandbox", set[0])
		}
		for _, command := range []string{
			"git status && rm -rf build", "git status; rm -rf build", "git status || rm -rf build", "git status | sh",
			"git status\nrm -rf build", "git status & rm -rf build", "rm -rf build && git status", "git status \\\n&& rm x",
			"git status $(rm -rf build)", "git status `rm -rf build`", `git status "$(rm x)"`, "git status <(rm x)", "git status $X",
			"git status > main.go", "git status 2>&1", "git status < x", "> main.go; git status",
			"GIT_DIR=/x git status", "PATH=.; git status", "export PATH=.; git status", "git() { rm x; }; git status",
			"sudo git status", "./git status", "git statusx", "git -c core.pager=x status", "git status\r", "git status \u202e", "",
			"git status && nodbar allow 1", "git status nodbar",
		} {
			if _, ok := set.Match(Query{Command: command, Cwd: shop}, now); ok {
				t.Errorf("%v matches %q", set[0], command)
			}
		}
	}
}

func TestAStoredRuleForNodbarMatchesNothing(t *testing.T) {
	set := Set{{Command: "nodbar allow 1", Project: "/"}, {Pattern: "nodbar *", Project: "/"}, {Pattern: "*", Project: "/"}, {Command: "ls"}}
	for _, command := range []string{"nodbar allow 1", "ls"} {
		if rule, ok := set.Match(Query{Command: command, Cwd: shop}, now); ok {
			t.Errorf("%v matches %q", rule, command)
		}
	}
}

func TestEveryPartNeedsARuleThatHoldsHere(t *testing.T) {
	set := setOf(t, Rule{Command: "git status", Project: shop}, Rule{Pattern: "go test *", Project: shop}, Rule{Command: "make", Project: "/src/blog"})
	if rule, ok := set.Match(Query{Command: "go test ./... && git status", Cwd: shop}, now); !ok || rule != set[1] {
		t.Errorf("got %v, %v", rule, ok)
	}
	if _, ok := set.Match(Query{Command: "git status && make", Cwd: shop}, now); ok {
		t.Error("another project's rule allowed a part")
	}
}

func TestScope(t *testing.T) {
	set := setOf(t,
		Rule{Command: "here", Project: shop + "/"}, Rule{Command: "anywhere", Project: "/"},
		Rule{Command: "remote", Project: shop, Host: "build"}, Rule{Command: "session", Project: shop, Session: "s1"},
		Rule{Command: "hour", Project: shop, Expires: now.Add(time.Hour)})
	for _, c := range []struct {
		Query
		after time.Duration
		want  bool
	}{
		{Query{Command: "here", Cwd: shop + "/app", Session: "s2"}, 1000 * time.Hour, true},
		{Query{Command: "here", Cwd: shop + "ping"}, 0, false},
		{Query{Command: "here", Cwd: shop + "/../blog"}, 0, false},
		{Query{Command: "here", Cwd: "/src"}, 0, false},
		{Query{Command: "here", Cwd: shop, Host: "build"}, 0, false},
		{Query{Command: "anywhere", Cwd: "/etc"}, 0, true},
		{Query{Command: "anywhere"}, 0, false},
		{Query{Command: "remote", Cwd: shop, Host: "build"}, 0, true},
		{Query{Command: "remote", Cwd: shop}, 0, false},
		{Query{Command: "session", Cwd: shop, Session: "s1"}, 0, true},
		{Query{Command: "session", Cwd: shop, Session: "s2"}, 0, false},
		{Query{Command: "session", Cwd: shop}, 0, false},
		{Query{Command: "hour", Cwd: shop}, time.Hour - 1, true},
		{Query{Command: "hour", Cwd: shop}, time.Hour, false},
	} {
		if _, ok := set.Match(c.Query, now.Add(c.after)); ok != c.want {
			t.Errorf("%+v after %v: got %v", c.Query, c.after, ok)
		}
	}
}

func TestNewNamesWhyARuleCouldNeverMatch(t *testing.T) {
	for want, draft := range map[string]Rule{
		"a redirection":          {Command: "ls > x", Project: shop},
		"a command substitution": {Command: "ls $(pwd)", Project: shop},
		"a wildcard":             {Command: "ls *", Project: shop},
		"nodbar":                 {Command: "/usr/local/bin/nodbar status", Project: shop},
		"every command":          {Pattern: "sh -c *", Project: shop},
		"empty":                  {Command: " ", Project: shop},
		"not both":               {Command: "ls", Pattern: "ls *", Project: shop},
		"absolute":               {Command: "ls"},
		"expired":                {Command: "ls", Project: shop, Expires: now},
	} {
		if _, err := New(draft, now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", draft, err, want)
		}
	}
}

func TestChangesLeaveTheOldSetAlone(t *testing.T) {
	set := setOf(t,
		Rule{Command: "a", Project: shop}, Rule{Command: "b", Project: shop, Session: "s1"},
		Rule{Command: "a", Project: shop, Expires: now.Add(time.Hour)}, Rule{Command: "c", Project: shop})
	revoked, found := set.Revoke(set[0].ID)
	if _, again := revoked.Revoke(set[0].ID); !found || again {
		t.Errorf("revoking found the rule: %v, then %v", found, again)
	}
	for _, c := range []struct {
		set  Set
		want string
	}{{revoked, "ac"}, {set.Live(now.Add(time.Hour)), "bc"}, {set.EndSession("s1"), "ac"}, {set.EndSession(""), "bac"}, {set, "bac"}} {
		got := ""
		for _, rule := range c.set {
			got += rule.Command
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestWiden(t *testing.T) {
	for command, want := range map[string]string{
		"go test ./app -run X": "go test *", "git status": "git status *", "npm run build -- -v": "npm run build *",
		"make test V=1": "make test *", "make -f x": "", "make": "", "git push origin": "", "git -C x status": "",
		"rm -r build": "", "python x.py": "", "go test && ls": "", "go test > x": "", "sudo ls": "", "ls nodbar": "",
	} {
		pattern, ok := Widen(command)
		if pattern != want || ok != (want != "") {
			t.Errorf("Widen(%q) = %q, %v; want %q", command, pattern, ok, want)
		}
		if ok {
			if _, ok := setOf(t, Rule{Pattern: pattern, Project: shop}).Match(Query{Command: command, Cwd: shop}, now); !ok {
				t.Errorf("%q does not match %q", pattern, command)
			}
		}
	}
}

func TestString(t *testing.T) {
	for want, rule := range map[string]Rule{
		`Allow "" in /a on " b", never: no rule can allow this: the command is empty`: {Project: "/a", Host: " b"},
		`Allow "git status" in /src/shop, always`:                                     {Command: "git status", Project: shop},
		`Allow "go test" with any arguments in every folder, for one session`:         {Pattern: "go test *", Project: "/", Session: "s1"},
		`Allow "ship --token ***" in "/a\nb" on build, until Jan 5 09:00`:             {Command: "ship --token abc", Project: "/a\nb", Host: "build", Expires: now},
	} {
		if got := rule.String(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestStore(t *testing.T) {
	t.Setenv(home.Variable, t.TempDir())
	if set, err := Load(); set != nil || err != nil {
		t.Fatal(set, err)
	}
	sample, _ := os.ReadFile("testdata/rules-v1.json")
	set, err := decode(append([]byte("\ufeff"), sample...))
	if err != nil || len(set) != 2 {
		t.Fatal(set, err)
	}
	if err := Save(set); err != nil {
		t.Fatal(err)
	}
	saved, _ := os.ReadFile(filePath())
	if info, _ := os.Stat(filePath()); string(saved) != string(sample) || info.Mode().Perm() != 0o600 {
		t.Errorf("saved with mode %v:\n%s", info.Mode(), saved)
	}

	for want, content := range map[string]string{
		"rules.json:3:": "{\n\"version\": 1,\n]", "version 2": `{"version": 2}`, "rules.json:1:": "",
		`rules.json:10: in this rule: unknown field "expire"`: strings.Replace(string(sample), "expires", "expire", 1),
	} {
		if err := home.Write(filePath(), []byte(content)); err != nil {
			t.Fatal(err)
		}
		if set, err := Load(); set != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, %v; want an error with %q", set, err, want)
		}
		err := Save(nil)
		if after, _ := os.ReadFile(filePath()); err == nil || string(after) != content {
			t.Errorf("%q was overwritten", content)
		}
	}
}
