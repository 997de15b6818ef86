package linux

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodbar/nodbar/app/desktop"
)

func TestAClickWaitsForTheMenuToStandStill(t *testing.T) {
	for name, c := range map[string]struct {
		next []desktop.Item
		want string
	}{
		"no change":            {commands("above", "allow", "below"), "allow"},
		"another row below":    {commands("above", "allow", "other"), "allow"},
		"another row above":    {commands("other", "allow", "below"), desktop.ClickIgnored},
		"a row added below":    {commands("above", "allow", "below", "other"), desktop.ClickIgnored},
		"a row taken out last": {commands("above", "allow"), desktop.ClickIgnored},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				menu := newRows()
				menu.show(commands("above", "allow", "below"), false)
				allow := menu.root.children[1].id
				time.Sleep(aimTime)
				menu.show(c.next, false)
				if action, acts := menu.click(allow); !acts || action.Verb != c.want {
					t.Errorf("a click at once gives %+v, %v", action, acts)
				}
				time.Sleep(aimTime)
				if action, acts := menu.click(allow); !acts || action.Verb != "allow" {
					t.Errorf("a later click gives %+v, %v", action, acts)
				}
			})
		})
	}
}

func TestOnlyARowThatJumpsIsMadeAnew(t *testing.T) {
	for next, want := range map[string]string{"abcdef": "", "fabcde": "f", "bcdefa": "a", "aebcdf": "e", "xacdyf": "xy", "": ""} {
		menu := newRows()
		menu.show(commands(strings.Split("abcdef", "")...), false)
		lastOld := menu.lastID
		menu.show(commands(strings.Split(next, "")...), false)
		var shown, made string
		for _, r := range menu.root.children {
			if shown += r.item.ID; r.id > lastOld {
				made += r.item.ID
			}
		}
		if shown != next || made != want || len(menu.byID) != len(next)+1 {
			t.Errorf("for %q it shows %q, made %q anew, and knows %d rows", next, shown, made, len(menu.byID)-1)
		}
	}
}

func commands(ids ...string) (list []desktop.Item) {
	for _, id := range ids {
		list = append(list, desktop.Item{ID: id, Title: id, Action: desktop.Action{Verb: id}})
	}
	return list
}
