package menu

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/nodbar/nodbar/agents/plaintext"
	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/internal/action"
	"github.com/nodbar/nodbar/app/internal/present"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs"
	"github.com/nodbar/nodbar/prefs/problem"
)

// System is what this desktop offers.
type System struct {
	Sounds                desktop.Sounds
	HasCard, HasShortcuts bool
	// RowsMove keeps answers in submenus, where another request's can't come under a resting pointer.
	RowsMove bool
	// Connecting says that agents are being connected. That runs each one's program, which takes seconds.
	Connecting bool
	// GoneFolders has the recent projects that no longer exist, such as removed worktrees.
	GoneFolders []string
	// Remedies has the problems that a click can mend.
	Remedies map[problem.Problem]desktop.Button
}

func pause(in Input) []desktop.Item {
	if in.paused() {
		return []desktop.Item{{
			ID: "unpause", Title: "Turn Notifications Back On", Subtitle: "Paused until " + present.Clock(in.Snapshot.PausedUntil, in.Now),
			Action: action.Do(wire.Command{Verb: wire.Pause}),
		}}
	}
	length := func(title string, length time.Duration) desktop.Item {
		return desktop.Item{ID: length.String(), Title: title, Action: action.Do(wire.Command{Verb: wire.Pause, For: length})}
	}
	return submenu("pause", "Pause Notifications", []desktop.Item{
		length("For 15 Minutes", 15*time.Minute), length("For 1 Hour", time.Hour), length("For 4 Hours", 4*time.Hour),
		{ID: "morning", Title: "Until Morning", Action: action.PauseUntilMorning.On("")},
	})
}

func help() []desktop.Item {
	return submenu("help", "Help",
		[]desktop.Item{{ID: "setup", Title: "Set Up nodbar…", Action: action.Setup.On("")}},
		[]desktop.Item{{ID: "doctor", Title: "Run Doctor", Action: action.Doctor.On("")}, {ID: "log", Title: "Open Log", Action: action.OpenLog.On("")}},
		[]desktop.Item{{ID: "about", Title: "About nodbar", Action: action.About.On("")}},
	)
}

func sounds(in Input) []desktop.Item {
	p, system := in.Prefs, in.System.Sounds
	choice := func(key, title, chosen, usual string) []desktop.Item {
		item := func(name, title string) desktop.Item {
			return desktop.Item{
				ID: "sound/" + name, Title: plaintext.OneLine(title, lineWidth), Toggle: true,
				Checked: strings.EqualFold(name, cmp.Or(chosen, usual)), Action: action.Set.With(key, name),
			}
		}
		var named []desktop.Item
		for _, name := range first(system.All, mostRows) {
			named = append(named, item(name, name))
		}
		return submenu(key, title, []desktop.Item{item(prefs.NoSound, "None")}, named)
	}
	if len(system.All) == 0 {
		return nil
	}
	return submenu("sounds", "Sounds", slices.Concat(
		choice("alerts.requestSound", "Request", p.RequestSound, system.Request),
		choice("alerts.finishSound", "Finish", p.FinishSound, system.Finish),
		choice("alerts.failureSound", "Failure", p.FailureSound, system.Failure),
	))
}

func shortcuts(in Input) []desktop.Item {
	if !in.System.HasShortcuts {
		return nil
	}
	item := func(key, title, keys string) desktop.Item {
		return desktop.Item{ID: key, Title: title, Subtitle: plaintext.OneLine(cmp.Or(present.Keys(keys), "None"), 24), Action: action.AskKeys.On(key)}
	}
	return submenu("shortcuts", "Shortcuts", []desktop.Item{
		item("shortcut", "Open the Menu…", in.Prefs.Shortcut), item("nextShortcut", "Go to What Has Waited Longest…", in.Prefs.NextShortcut),
	})
}
