// Package present turns a snapshot into what every view shows: a Row for each
// session, and an Offer for each request. It decides a row's status, an offer's
// buttons, and where Allow may stand. The menu, Review, notifications, the
// inbox, the commands and the phone only lay these out.
//
// It does no I/O and reads no clock. Fields hold text as the agent gave it, so
// a view must shorten it and make it safe for its own medium.
package present

import (
	"slices"
	"sync"

	"github.com/nodbar/nodbar/listener/wire"
)

// Board is all the sessions and requests of one snapshot.
type Board struct {
	Rows   []Row   // most urgent first
	Offers []Offer // oldest first
	// Tally counts the rows that need input, run or are offline, and those that
	// have finished or failed and are unread.
	Tally map[Status]int
}

// Of presents a snapshot. Its cost does not depend on the length of a request:
// an offer's text is read only by the methods that need it.
func Of(snapshot *wire.Snapshot) Board { return Reusing(nil, snapshot) }

// Reusing is Of for a view that looks at every snapshot. It writes over the rows of an earlier board, which are large.
func Reusing(rows []Row, snapshot *wire.Snapshot) Board {
	clear(rows)
	rows = slices.Grow(rows[:0], len(snapshot.Sessions))[:len(snapshot.Sessions)]
	board := Board{Rows: rows, Offers: make([]Offer, len(snapshot.Requests)), Tally: map[Status]int{}}
	asking := map[string][]*Offer{} // by session
	for i, request := range snapshot.Requests {
		board.Offers[i] = offerOf(request)
		asking[request.Session] = append(asking[request.Session], &board.Offers[i])
	}
	titles := sync.OnceValue(func() map[string]string { return titlesOf(snapshot.Sessions) })
	for i := range snapshot.Sessions {
		row := rowOf(&snapshot.Sessions[i])
		if clash := snapshot.Sessions[i].Clash; clash != nil {
			row.Clash = clashOf(clash, titles())
		}
		if others := snapshot.Sessions[i].SharedWith; len(others) > 0 {
			row.Particulars = append(row.Particulars, sharingOf(others, titles()))
		}
		board.Rows[i] = row
		offers := asking[row.ID]
		if len(offers) > 0 && row.Detail == ToolWords(offers[0].request.Detail) {
			board.Rows[i].Detail = offers[0].Action() // which knows whether an edit creates its file
		}
		for _, offer := range offers {
			offer.Row = row
			offer.DeniesOthers = offer.request.DeniesAll && slices.ContainsFunc(offers, func(other *Offer) bool {
				return other != offer && other.request.Kind == offer.request.Kind
			})
			board.Rows[i].Offers = append(board.Rows[i].Offers, *offer)
		}
		if row.Unread || slices.Contains([]Status{NeedsInput, Running, Offline}, row.Status) {
			board.Tally[row.Status]++
		}
	}
	return board
}

func titlesOf(sessions []wire.Session) map[string]string {
	titles := make(map[string]string, len(sessions))
	for i := range sessions {
		titles[sessions[i].ID] = sessions[i].Title
	}
	return titles
}

// Offer finds an offer by its request's whole id.
func (b Board) Offer(id string) (Offer, error) {
	if i := slices.IndexFunc(b.Offers, func(o Offer) bool { return o.ID == id }); i >= 0 {
		return b.Offers[i], nil
	}
	return Offer{}, wire.NoSuchRequest(id)
}
