package menu

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/nodbar/nodbar/agents/plaintext"
	"github.com/nodbar/nodbar/agents/setup"
	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/internal/action"
	"github.com/nodbar/nodbar/app/internal/present"
	"github.com/nodbar/nodbar/prefs/home"
)

// The most characters of a row's name, of its subtitle, and of all of a row that has shrunk to one line.
const nameWidth, subtitleWidth, shrunkWidth = 44, 110, 92

func noSessions(in Input) []desktop.Item {
	items := []desktop.Item{label("empty", "No Sessions")}
	if in.System.Connecting {
		return append(items, label("hint", "Connecting…"))
	}
	if slices.ContainsFunc(in.Agents, func(s setup.Status) bool { return s.Connected }) {
		return append(items, label("hint", "Start an agent in any terminal"))
	}
	if offer, ok := Welcome(in.Agents); ok {
		connect := offer.Buttons[0].Action
		return append(items, desktop.Item{ID: "connect/" + connect.Target, Title: "Connect " + present.Agents(unconnected(in.Agents)), Action: connect})
	}
	return items
}

// urgentBlock is a row that needs the user: on one line, on two, and whole.
func urgentBlock(in Input, row present.Row) *block {
	requests := offersOf(row)
	head := rowItem(in, row, requests)
	one := shrunk(in, row, withGroup(row, head))
	two := one
	two.OneLine, two.Subtitle = false, plaintext.OneLine(gist(in, row), lineWidth)
	if len(requests) > 0 && in.System.RowsMove {
		requests = note(head.ID+"/requests", requestsGist(row))
	} else if len(requests) > 0 {
		head = rowItem(in, row, nil)
	}
	return &block{forms: [][]desktop.Item{{one}, {two}, whole(in, row, head, requests)}}
}

// groupedBlock has rows by repository. In its short forms, each line names its repository, or a heading does.
func groupedBlock(in Input, rows []present.Row) *block {
	groups := map[string][]present.Row{}
	for _, row := range rows {
		groups[row.Group()] = append(groups[row.Group()], row)
	}
	forms := make([][]desktop.Item, allWhole+1)
	ignoringCase := func(a, b string) int {
		return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
	}
	for _, name := range slices.SortedFunc(maps.Keys(groups), ignoringCase) {
		var named []desktop.Item
		underHeading := []desktop.Item{label("group/"+name, cmp.Or(name, "Other"))}
		for _, row := range groups[name] {
			head := rowItem(in, row, offersOf(row))
			forms[allWhole] = sections(forms[allWhole], whole(in, row, head, nil))
			underHeading = append(underHeading, shrunk(in, row, head))
			named = append(named, shrunk(in, row, withGroup(row, head)))
		}
		forms[runTogether] = append(forms[runTogether], named...)
		forms[separated] = sections(forms[separated], named)
		forms[headed] = sections(forms[headed], underHeading)
	}
	return &block{forms: forms}
}

// rowItem goes to the row's terminal, and has the rest in its submenu.
func rowItem(in Input, row present.Row, requests []desktop.Item) desktop.Item {
	subtitle := present.Join(present.Agent(row.Agent), row.Where(), row.TimedStatus(in.Now))
	for _, remark := range append(slices.Clip(row.Remarks), row.NoTerminal) {
		subtitle = present.Join(subtitle, present.Sentence(remark))
	}
	item := desktop.Item{
		ID: "session/" + row.ID, Icon: row.Icon(), Title: plaintext.OneLine(row.Name, nameWidth), Subtitle: plaintext.OneLine(subtitle, subtitleWidth),
		Action: action.Jump(row.ID), Items: rowMenu(in, row, requests),
	}
	item.Spoken = item.Title + ", " + item.Subtitle
	if row.Status == present.Offline {
		item.ID, item.Action = item.ID+"/offline", desktop.Action{}
	}
	return item
}

func withGroup(row present.Row, head desktop.Item) desktop.Item {
	if group := row.Group(); group != "" {
		head.Title = group + " › " + head.Title
	}
	return head
}

func shrunk(in Input, row present.Row, head desktop.Item) desktop.Item {
	head.OneLine, head.Subtitle = true, plaintext.OneLine(gist(in, row), max(shrunkWidth-len([]rune(head.Title)), 30))
	return head
}

// gist is what matters most of a row, after its name and repository. Its end may be cut.
func gist(in Input, row present.Row) string {
	parts := []string{plaintext.OneLine(row.Branch, 20)}
	if len(row.Offers) > 0 && row.Status != present.Offline {
		return present.Join(append(parts, requestsGist(row))...)
	}
	parts = append(parts, warning(present.Join(row.Warnings(in.Now)...)), row.Activity())
	if row.Answer.Late {
		parts = append(parts, row.Answer.Text)
	}
	parts = append(append(parts, row.Remarks...), row.Queued(in.Now))
	if !row.Asks {
		parts = append(parts, row.Evidence)
	}
	status := row.TimedStatus(in.Now)
	switch {
	case row.Status == present.Offline:
		return present.Join(append(parts, status)...)
	case row.Activity() != "":
		status = ""
	case row.Evidence != "" && row.Icon() == desktop.Idle: // Its reply has been read.
		return present.Join(parts...)
	}
	return present.Join(append(parts, cmp.Or(row.Detail, status))...)
}

// requestsGist says what a row's first request wants, and how many there are.
func requestsGist(row present.Row) string {
	offer, count := row.Offers[0], ""
	if len(row.Offers) > 1 {
		count = present.Count(len(row.Offers), "request")
	}
	return present.Join(count, present.Sentence(strings.TrimPrefix(offer.Wants, "wants to "))+": "+offer.Gist(shrunkWidth))
}

// whole is a row with its requests, or else its detail, under it.
func whole(in Input, row present.Row, head desktop.Item, requests []desktop.Item) []desktop.Item {
	id := "session/" + row.ID
	// A running session always has one line of detail, so that an open menu can follow it from tool to tool.
	detail, answer := cmp.Or(row.Detail, row.Placeholder), row.Answer.Text
	if row.Status == present.Running && !row.Answer.Late {
		detail, answer = cmp.Or(answer, detail), ""
	}
	body := requests
	if len(body) == 0 {
		body = note(id+"/detail", detail)
	}
	items := slices.Concat([]desktop.Item{head}, body, note(id+"/answer", answer), note(id+"/evidence", row.Evidence), note(id+"/queued", row.Queued(in.Now)))
	for i, text := range row.Warnings(in.Now) {
		items = append(items, note(numbered(id+"/warning", i), warning(text))...)
	}
	return items
}

func warning(text string) string {
	if text == "" {
		return ""
	}
	return "⚠ " + text
}

func path(dir, host string) string {
	if host != "" {
		return plaintext.OneLine(host+":"+dir, 200)
	}
	return plaintext.OneLine(home.Tilde(dir), 200)
}
