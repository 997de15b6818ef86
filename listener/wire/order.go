package wire

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/nodbar/nodbar/agents/model"
)

func (s *Session) urgency() int {
	switch {
	case s.State == NeedsInput:
		return 0
	case s.Unread && s.Outcome == model.Failed:
		return 1
	case s.Unread:
		return 2
	case s.State == Running:
		return 3
	case s.State == Finished:
		return 4
	}
	return 5
}

// rank is what decides a session's place in the list.
type rank struct {
	urgency int
	waits   bool
	since   time.Time
	id      string
	from    int // where the session is
}

func (a rank) compare(b rank) int {
	if a.urgency != b.urgency {
		return cmp.Compare(a.urgency, b.urgency)
	}
	switch by := a.since.Compare(b.since); {
	case by == 0:
		return strings.Compare(a.id, b.id)
	case a.waits:
		return by
	default:
		return -by
	}
}

// SortSessions puts the most urgent first. Among those that wait, the one that
// has waited longest leads; among the others, the newest.
func SortSessions(sessions []Session) {
	// A session is large, so their ranks are sorted, and each then moves once.
	ranks := make([]rank, len(sessions))
	for i := range sessions {
		s := &sessions[i]
		ranks[i] = rank{s.urgency(), s.Waits(), s.Since, s.ID, i}
	}
	slices.SortFunc(ranks, rank.compare)
	for start := range ranks {
		if ranks[start].from == start {
			continue
		}
		// Each move frees the place for the next, until the chain comes back to its start.
		displaced, free := sessions[start], start
		for from := ranks[free].from; from != start; from = ranks[free].from {
			sessions[free], ranks[free].from = sessions[from], free
			free = from
		}
		sessions[free], ranks[free].from = displaced, free
	}
}
