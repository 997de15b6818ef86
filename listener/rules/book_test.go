package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nodbar/nodbar/prefs/home"
)

func emptyBook(t testing.TB) *Book {
	t.Setenv(home.Variable, t.TempDir())
	return NewBook()
}

// byHand is a file as a user would write it, with no ids or times.
func byHand(commands ...string) string {
	var rules []string
	for _, command := range commands {
		rules = append(rules, fmt.Sprintf(`{"command": %q, "project": %q}`, command, shop))
	}
	return "{\"version\": 1, \"rules\": [\n" + strings.Join(rules, ",\n") + "\n]}\n"
}

func write(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func add(t *testing.T, b *Book, draft Rule) Rule {
	t.Helper()
	draft.Project = shop
	rule, err := b.Add(draft, now)
	must(t, err)
	return rule
}

// inForce checks which of the commands a to d are listed, in order, and that those alone are allowed.
func inForce(t *testing.T, b *Book, want string) {
	t.Helper()
	for _, command := range []string{"a", "b", "c", "d"} {
		if _, ok := b.Match(Query{Command: command, Cwd: shop, Session: "s1"}, now); ok != strings.Contains(want, command) {
			t.Errorf("with the rules %q, %q is allowed: %v", want, command, ok)
		}
	}
	set, err := b.List(now)
	got := ""
	for _, rule := range set {
		got += rule.Command
	}
	if got != want || err != nil {
		t.Errorf("listed %q, %v; want %q", got, err, want)
	}
}

// settle spares the wait after which the book trusts the file's stamp.
func settle(b *Book) {
	b.read()
	b.stampSeen = b.stampSeen.Add(-2 * clockTick)
	b.read()
}

func TestAnEditAppliesAtOnceAndIsNeverLost(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(t *testing.T)
		want string
	}{
		"a rule is deleted":   {func(t *testing.T) { write(t, Path(), byHand("b")) }, "b"},
		"the file is deleted": {func(t *testing.T) { must(t, os.Remove(Path())) }, ""},
		"the folder is too":   {func(t *testing.T) { must(t, os.RemoveAll(home.Dir())) }, ""},
		"the file is emptied": {func(t *testing.T) { write(t, Path(), "\n") }, ""},
		"BOM and CRLF":        {func(t *testing.T) { write(t, Path(), "\uFEFF"+strings.ReplaceAll(byHand("c"), "\n", "\r\n")) }, "c"},
		"an editor's rename": {func(t *testing.T) {
			write(t, Path()+"~", byHand("c", "b"))
			must(t, os.Rename(Path()+"~", Path()))
		}, "cb"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, readFirst := range []bool{true, false} {
				b := emptyBook(t)
				write(t, Path(), byHand("a", "b"))
				settle(b)
				inForce(t, b, "ab")
				c.edit(t)
				if readFirst {
					inForce(t, b, c.want)
				}
				add(t, b, Rule{Command: "d"})
				inForce(t, b, c.want+"d")
				inForce(t, NewBook(), c.want+"d")
			}
		})
	}
}

func TestAnEditThatLeavesTheStampAloneIsSeen(t *testing.T) {
	b := emptyBook(t)
	write(t, Path(), byHand("a"))
	inForce(t, b, "a")
	write(t, Path(), byHand("b"))
	// As on a file system whose clock has not ticked between the two writes.
	other := NewBook()
	other.read()
	b.stamp = other.stamp
	inForce(t, b, "b")
}

func TestALinkedFileStaysLinked(t *testing.T) {
	b, target := emptyBook(t), filepath.Join(t.TempDir(), "dotfiles.json")
	write(t, target, byHand("a"))
	must(t, os.Symlink(target, Path()))
	add(t, b, Rule{Command: "b"})
	settle(b)
	inForce(t, b, "ab")
	write(t, target, byHand("c"))
	inForce(t, b, "c")
	must(t, os.Remove(target))
	_, listErr := b.List(now)
	_, addErr := b.Add(Rule{Command: "d", Project: shop}, now)
	for _, err := range []error{listErr, addErr} {
		if err == nil || !strings.Contains(err.Error(), "rules.json is a broken link: put ") || !strings.Contains(err.Error(), "dotfiles.json") {
			t.Errorf("with its target gone: %v", err)
		}
	}
	if _, err := os.Stat(target); err == nil {
		t.Error("a new target was made")
	}
	write(t, target, byHand("c"))
	inForce(t, b, "c")
}

func TestABrokenFileAllowsNothingAndIsLeftAlone(t *testing.T) {
	good := byHand("a", "b")
	for content, want := range map[string][]string{
		strings.Replace(good, "},\n", "}\n", 1):                         {"rules.json:3:"},
		strings.Replace(good, `"b",`, `"b", "expire": "soon",`, 1):      {"rules.json:3:", `"expire"`},
		strings.Replace(good, `"b",`, `"b", "expires": "tomorrow",`, 1): {"rules.json:3:", "tomorrow"},
		strings.Replace(good, `"b"`, `["b"]`, 1):                        {"rules.json:3:", "command"},
		strings.Replace(good, "1", "2", 1):                              {"rules.json", "version 2"},
		good + good:                                                     {"rules.json:5:"},
	} {
		b := emptyBook(t)
		rule := add(t, b, Rule{Command: "a"})
		inForce(t, b, "a")
		write(t, Path(), content)
		if _, ok := b.Match(Query{Command: "a", Cwd: shop}, now); ok {
			t.Errorf("a rule is in force in %s", content)
		}
		_, listErr := b.List(now)
		_, addErr := b.Add(Rule{Command: "c", Project: shop}, now)
		revokeErr := b.Revoke(rule.ID)
		for _, err := range []error{listErr, addErr, revokeErr, b.EndSessions(func(string) bool { return true })} {
			for _, part := range want {
				if err == nil || !strings.Contains(err.Error(), part) {
					t.Errorf("got %v, want an error with %s", err, part)
				}
			}
		}
		if after, _ := os.ReadFile(Path()); string(after) != content {
			t.Errorf("%s was overwritten", content)
		}
		// The save that failed is not made later.
		write(t, Path(), byHand("b"))
		add(t, b, Rule{Command: "d"})
		inForce(t, b, "bd")
	}
}

func TestRulesWrittenByHandCanBeRevoked(t *testing.T) {
	b := emptyBook(t)
	copied := strings.ReplaceAll(byHand("c", "d", "c"), `{"command"`, `{"id": "r1", "command"`)
	for _, content := range []string{byHand("c", "d", "c"), copied} {
		write(t, Path(), content)
		set, err := NewBook().List(now)
		must(t, err)
		for i, want := range []string{"d", ""} {
			if err := b.Revoke(set[i].ID); err != nil {
				t.Errorf("revoking %q: %v", set[i].ID, err)
			}
			inForce(t, b, want)
		}
	}
}

func TestChanges(t *testing.T) {
	b := emptyBook(t)
	if err := b.Revoke("r1"); err == nil || err.Error() != `there is no rule "r1"` {
		t.Error(err)
	}
	if _, err := os.Stat(Path()); err == nil {
		t.Error("revoking nothing made the file")
	}
	add(t, b, Rule{Command: "a"})
	add(t, b, Rule{Command: "b", Session: "s1"})
	add(t, b, Rule{Command: "a", Expires: now.Add(time.Hour)})
	inForce(t, b, "ba")
	if set, _ := b.List(now.Add(time.Hour)); len(set) != 1 {
		t.Errorf("an hour later: %v", set)
	}

	before, _ := os.Stat(Path())
	must(t, b.EndSessions(func(session string) bool { return session != "s1" }))
	if after, _ := os.Stat(Path()); !os.SameFile(before, after) {
		t.Error("the file was written though no rule went")
	}
	must(t, b.EndSessions(func(string) bool { return true }))
	inForce(t, NewBook(), "a")
}

func TestConcurrentChangesLoseNothing(t *testing.T) {
	shared := emptyBook(t)
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() {
			command := fmt.Sprint("job ", i)
			_, err := []*Book{shared, NewBook()}[i%2].Add(Rule{Command: command, Project: shop}, now)
			if _, ok := shared.Match(Query{Command: command, Cwd: shop}, now); err != nil || !ok {
				t.Errorf("%s: %v, allowed: %v", command, err, ok)
			}
		})
	}
	group.Wait()
	if set, err := shared.List(now); len(set) != 12 {
		t.Error(set, err)
	}
}

func TestTheStoredSamplesOpenWhole(t *testing.T) {
	opensWhole(t, "rules-v1.json", map[string]Query{
		"raaaaaaa": {Command: "make build && make test", Cwd: shop},
		"rbbbbbbb": {Command: "go test ./...", Cwd: shop, Host: "build", Session: "s1"},
	})
	opensWhole(t, "rules-v1-tools.json", map[string]Query{
		"rccccccc": {Tool: "mcp__tracker__get_issue", Cwd: shop},
		"rddddddd": {Fetch: `WebFetch {"url": "https://go.dev/doc"}`, Cwd: shop},
	})
	opensWhole(t, "rules-v1-everything.json", map[string]Query{"reeeeeee": {Bypass: "s1"}})
}

func opensWhole(t *testing.T, name string, allowed map[string]Query) {
	t.Helper()
	b := emptyBook(t)
	sample, err := os.ReadFile("testdata/" + name)
	must(t, err)
	write(t, Path(), string(sample))
	then := time.Date(2026, 1, 5, 9, 30, 0, 0, time.UTC)
	for id, q := range allowed {
		if rule, _ := b.Match(q, then); rule.ID != id {
			t.Errorf("%+v: got %v", q, rule)
		}
	}
	rule, err := b.Add(Rule{Command: "a", Project: shop}, then)
	must(t, err)
	err = b.Revoke(rule.ID)
	must(t, err)
	saved, _ := os.ReadFile(Path())
	if info, _ := os.Stat(Path()); string(saved) != string(sample) || info.Mode().Perm() != 0o600 {
		t.Errorf("saved with mode %v:\n%s", info.Mode(), saved)
	}
}

func bookOf(b *testing.B, set Set) *Book {
	book := emptyBook(b)
	data, err := home.EncodeJSON(version, &file{Rules: set})
	must(b, err)
	write(b, Path(), string(data))
	settle(book)
	return book
}

func BenchmarkMatch(b *testing.B) {
	for _, count := range []int{1, 1000} {
		b.Run(fmt.Sprint(count, " rules"), func(b *testing.B) {
			var set Set
			for i := range count - 1 {
				set = append(set, []Rule{
					{Command: fmt.Sprint("make job", i), Project: shop},
					{Pattern: fmt.Sprint("npm run job", i, " *"), Project: shop},
					{Pattern: "go test *", Project: fmt.Sprint("/src/other", i)},
					{Pattern: "go test *", Project: shop, Session: fmt.Sprint("other", i)},
				}[i%4])
			}
			book := bookOf(b, append(set, Rule{Pattern: "go test *", Project: shop}))
			for b.Loop() {
				if _, ok := book.Match(Query{Command: "go test -v ./...", Cwd: shop, Session: "s1"}, now); !ok {
					b.Fatal("no match")
				}
			}
		})
	}
}

func BenchmarkLongCommand(b *testing.B) {
	for name, part := range map[string]string{"paths": " a/b/c/d", "commands": " a; ls -l"} {
		for _, size := range []int{4 << 10, 60 << 10, 1 << 20} {
			b.Run(fmt.Sprint(name, "/", size>>10, " KiB"), func(b *testing.B) {
				book := bookOf(b, Set{{Pattern: "ls *", Project: shop}})
				q := Query{Command: "ls " + strings.Repeat(part, size/len(part)), Cwd: shop}
				for b.Loop() {
					if _, ok := book.Match(q, now); ok != (size < maxCommand) {
						b.Fatal("allowed:", ok)
					}
				}
			})
		}
	}
}
