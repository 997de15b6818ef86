package menu

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/internal/action"
	"github.com/nodbar/nodbar/app/internal/present/sample"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/problem"
)

func day(n int) Input {
	in := input(nil)
	in.Snapshot, in.Recap = sample.Day(n, now), sample.Recap(now)
	return in
}

// onMacOS26 is a menu's height in points: 24 for a row, 14 more for a subtitle, 11 for a separator, and 5 at each end.
func onMacOS26(items []desktop.Item) (points int) {
	for _, item := range items {
		if points += 24; item.Separator {
			points -= 13
		} else if item.Subtitle != "" && !item.OneLine {
			points += 14
		}
	}
	return points + 10
}

// underTheMenuBar is what a 900-point screen leaves.
const underTheMenuBar = 900 - 25

func topRows(menu desktop.Menu) []desktop.Item {
	return slices.DeleteFunc(slices.Clone(menu.Items), func(item desktop.Item) bool { return !strings.HasPrefix(item.ID, "session/") || len(item.Items) == 0 })
}

func TestADayOfSessions(t *testing.T) {
	for _, n := range []int{1, 8, 25} {
		menu := Build(day(n))
		if points := onMacOS26(menu.Items); points > underTheMenuBar || len(topRows(menu)) != n {
			t.Errorf("of %d sessions, %d are shown, in %d points", n, len(topRows(menu)), points)
		}
		t.Logf("%d sessions take %d points", n, onMacOS26(menu.Items))
		for i := range menu.Items {
			if item := &menu.Items[i]; len(item.Items) > 0 && (n > 1 || item.ID != "recap" && item.Icon == "") {
				item.Title, item.Items = item.Title+" ▸", nil
				item.Action.Verb = "submenu"
			}
		}
		golden(t, fmt.Sprint("day-", n), menu)
	}
}

func TestWhereRowsMoveAnswersAreOnlyInSubmenus(t *testing.T) {
	answers := func(item desktop.Item) bool { return strings.HasPrefix(item.Title, "Allow") || item.Title == "Deny" }
	for _, rowsMove := range []bool{false, true} {
		in := day(8)
		in.System.RowsMove = rowsMove
		menu := Build(in)
		onTop, inSubmenu := slices.ContainsFunc(menu.Items, answers), slices.ContainsFunc(topRows(menu)[0].Items, answers)
		if onTop == rowsMove || inSubmenu != rowsMove {
			t.Errorf("RowsMove is %v, and answers are on top: %v, in the submenu: %v", rowsMove, onTop, inSubmenu)
		}
	}
}

// However the menu is folded, it needs no scrolling, each session is in it once, and each request can be answered.
func TestAnyMenuFits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		in, n := day(0), 1+random.IntN(45)
		for i := range n {
			s := session(fmt.Sprint(i), []wire.State{wire.Idle, wire.Running, wire.NeedsInput, wire.Finished}[random.IntN(4)])
			if n > 40 { // Some that wait are then under More Sessions.
				s.State = wire.NeedsInput
			}
			s.Repository, s.Summary, s.Unread = fmt.Sprint("r", random.IntN(1+n/2)), "Done", s.State == wire.Finished && random.IntN(2) == 0
			if s.State == wire.NeedsInput {
				r := request(fmt.Sprint("r", i), "make")
				r.Session = s.ID
				in.Snapshot.Requests = append(in.Snapshot.Requests, r)
			}
			in.Snapshot.Sessions = append(in.Snapshot.Sessions, s)
		}
		for i := range random.IntN(3) {
			in.Snapshot.Problems = append(in.Snapshot.Problems, problem.Problem{Text: fmt.Sprint(i), Remedy: "mend it"})
		}
		wire.SortSessions(in.Snapshot.Sessions)
		menu := Build(in)
		rows, allows := 0, 0
		walk(menu.Items, "", func(path string, item desktop.Item) {
			command, _ := action.Command(item.Action)
			if command.Verb == wire.Jump && len(item.Items) > 0 && strings.HasPrefix(item.ID, "session/") {
				rows++
			}
			if command.Verb == wire.Answer && command.Decision.Choice == model.Allow {
				allows++
			}
			if points := onMacOS26(item.Items); points > underTheMenuBar && item.ID != "more" {
				t.Fatalf("%q takes %d points", path, points)
			}
		})
		if points := onMacOS26(menu.Items); points > underTheMenuBar || rows != n || allows != len(in.Snapshot.Requests) {
			t.Fatalf("%d of %d rows and %d of %d requests take %d points:\n%s", rows, n, allows, len(in.Snapshot.Requests), points, draw(menu.Items, ""))
		}
	}
}

func TestEachSessionHasAMarkUpToEight(t *testing.T) {
	for n, want := range map[int]string{
		0: "[] 0", 3: "[needsInput finished running] 0",
		25: "[needsInput needsInput needsInput needsInput needsInput asks finished running] 17",
	} {
		in := day(n)
		if menu := Build(in); fmt.Sprint(menu.Marks, menu.Unmarked) != want {
			t.Errorf("%d sessions: got %v and %d, want %s", n, menu.Marks, menu.Unmarked, want)
		}
		in.Prefs.Marks = false
		if menu := Build(in); len(menu.Marks)+menu.Unmarked > 0 {
			t.Errorf("%d sessions have marks, against the preference", n)
		}
	}
}

func TestARunningRowOffersToQueueAReply(t *testing.T) {
	s := session("a", wire.Running)
	s.TerminalID = "pane"
	if item := Build(input([]wire.Session{s})).Items[0].Items[1]; item.Title != "Queue a Reply…" || item.Action.Target != "a" {
		t.Errorf("after Go to Terminal comes %+v", item)
	}
}

func TestARowsActionsFollowItsTurn(t *testing.T) {
	for want, facts := range map[string]wire.Facts{
		"Go to Terminal, Read Reply…":                           {HasReply: true},
		"Go to Terminal, Retry, Continue When the Limit Resets": {CanRetry: true, LimitResetsAt: now.Add(time.Hour)},
		"Go to Terminal, Don’t Continue When the Limit Resets":  {LimitResetsAt: now.Add(time.Hour), Queued: &wire.Queued{Until: now.Add(time.Hour)}},
		"Go to Terminal, Cancel Queued Reply":                   {Queued: &wire.Queued{Text: "next"}},
		"Go to Terminal, Discard Unsent Reply":                  {Queued: &wire.Queued{Text: "next", Error: "no pane"}},
	} {
		s := session("a", wire.Finished)
		s.Facts = facts
		var titles []string
		for _, item := range Build(input([]wire.Session{s})).Items[0].Items {
			if item.Separator {
				break
			}
			if titles = append(titles, item.Title); item.Action.Target != "a" {
				t.Errorf("%s is for %q", item.Title, item.Action.Target)
			}
		}
		if got := strings.Join(titles, ", "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
