package state

import (
	"slices"

	"github.com/nodbar/nodbar/agents/model"
)

// Restored brings back what an earlier run of the app stored.
type Restored struct {
	Sessions []*Session
	Stored
}

func (in Restored) apply(s *State) error {
	s.restore(in.Stored)
	for _, session := range in.Sessions {
		if s.add(session) != nil {
			break
		}
		session.Turn.Past = true
		if before := session.Turn.Before; before != nil {
			before.Past = true
		}
		session.Requests = slices.DeleteFunc(session.Requests, func(r *Request) bool { return r == nil || r.EndsWithHold })
		for _, request := range session.Requests {
			request.session, request.shown = session, true
			s.requests[request.ID] = request
			if request.AsksAgain && request.Stage != InTerminal {
				s.expectAgain(request)
			} else {
				request.Stage = InTerminal
			}
		}
		s.index(session)
		s.restoreLevel(session)
		s.announceLater(session)
		s.expireLater(session)
		s.changed(session)
	}
	for _, session := range in.Sessions {
		s.join(session, model.Event{})
	}
	for _, record := range s.recordList() {
		if s.sessions[record.ID] == nil {
			s.dropRecordIfPaneClosed(record.ID)
		}
	}
	return nil
}
