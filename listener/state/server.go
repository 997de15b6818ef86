package state

import (
	"slices"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/agents/plaintext"
	"github.com/nodbar/nodbar/listener/wire"
)

// This file has the requests that come through an agent's own server. The server shows the
// agent's prompt beside them, and says when each is over, so no other evidence is needed.

// ServerAsked is a request from an agent's server. Make one with NewServerAsked.
type ServerAsked struct {
	Session string `json:"session"`
	// Ref is the server's name for the request, which it repeats after a lost connection.
	Ref   string        `json:"ref"`
	Event model.Event   `json:"event"`
	Tick  time.Duration `json:"tick"`
	// Request is a fresh id, and Excerpt is the start of the request's text.
	Request string `json:"request"`
	Excerpt string `json:"excerpt,omitempty"`
}

// NewServerAsked does the work on a request that grows with its size, so that Apply need not.
func NewServerAsked(session, ref string, event model.Event, tick time.Duration, requestID string) ServerAsked {
	event.Tidy()
	in := ServerAsked{Session: session, Ref: ref, Event: event, Tick: tick, Request: requestID}
	if event.Tool == nil {
		in.Excerpt = plaintext.Excerpt(event.Request.Text, 200)
	}
	return in
}

func (in ServerAsked) apply(s *State) error {
	session := s.Session(in.Session)
	open := func(r *Request) bool { return r.ServerRef == in.Ref && r.held() }
	if session == nil || session.Unattended || slices.ContainsFunc(session.Requests, open) {
		return nil
	}
	request := s.newRequest(session, Reported{Report: wire.Report{Event: in.Event, Tick: in.Tick, Confirms: true}, Request: in.Request, Excerpt: in.Excerpt})
	request.ServerRef, request.PromptSeen = in.Ref, true
	switch earlier := session.earlierReportOf(request); {
	case earlier != nil && earlier.Text == request.Text:
		// It keeps its id, so the user is not notified twice, and a button that is on screen still works.
		earlier.Request, earlier.ServerRef, earlier.CallID = request.Request, in.Ref, request.CallID
		earlier.AsksAgain, earlier.PromptSeen = request.AsksAgain, true
		request = earlier
		s.emit(Timer{Name: request.ID})
	case earlier != nil:
		s.close(earlier)
		fallthrough
	default:
		if !s.admit(request) {
			return nil
		}
	}
	if request.Hold == model.NoHold {
		s.release(request)
		s.show(request)
	} else {
		s.hold(request)
	}
	s.endUnrepeated(session, request.Subagent)
	s.updated(session)
	return nil
}

// endUnrepeated is for a server that is heard again. It repeats all of an agent's open requests
// at once, so one that does not follow in a moment was answered while nodbar was away.
func (s *State) endUnrepeated(session *Session, subagent string) {
	for _, request := range session.Requests {
		if request.ServerRef != "" && request.Stage == Reconnecting && request.Subagent == subagent {
			s.after(request.ID, lag, func(s *State) {
				s.settle(session, byTerminal, func(r *Request) bool { return r == request })
				s.updated(session)
			})
		}
	}
}

// earlierReportOf finds a server's request as it was already reported: on an earlier connection, or by a hook that has let go.
func (v *Session) earlierReportOf(request *Request) *Request {
	repeated := func(r *Request) bool { return r.ServerRef == request.ServerRef }
	hooked := func(r *Request) bool {
		return r.ServerRef == "" && !r.held() && r.Subagent == request.Subagent && r.ToolKey == request.ToolKey
	}
	for _, same := range []func(*Request) bool{repeated, hooked} {
		if i := slices.IndexFunc(v.Requests, same); i >= 0 {
			return v.Requests[i]
		}
	}
	return nil
}

// ServerResolved says that a server's request is over.
type ServerResolved struct {
	Session string `json:"session"`
	Ref     string `json:"ref"`
}

func (in ServerResolved) apply(s *State) error {
	if session := s.Session(in.Session); session != nil {
		// The fate of an answer that is on its way comes from its asker.
		s.settle(session, byTerminal, func(r *Request) bool { return r.ServerRef == in.Ref && r.Stage != Sending })
		s.updated(session)
	}
	return nil
}

// endsByServer reports whether a server will say when the request is over.
func (r *Request) endsByServer() bool { return r.ServerRef != "" && r.held() }

// Openers gives the clients for which a server may have loaded a session. One that shows another counts only
// if the session was loaded just as its user typed: a server that restarts also loads those that were left.
func (s *State) Openers(clients []Client, justNow bool) []Client {
	return slices.DeleteFunc(slices.Clone(clients), func(c Client) bool {
		return s.shownBy(c.Place.Process) != nil && (!justNow || !c.Typed)
	})
}

// MayOpen reports whether a client could have opened a session in that folder, which may be a fork of another.
// A client that changes its folder stays where it was started: it forks its session, and opens later ones beside the fork.
func (s *State) MayOpen(c Client, dir, forkOf string) bool {
	shown := s.shownBy(c.Place.Process)
	return c.Dir == dir || shown != nil && (shown.Project == dir || forkOf != "" && shown.SessionID == forkOf)
}

// Launched reports whether the client started just before a session began, as if for it.
func (c Client) Launched(began time.Time) bool {
	age := began.Sub(c.Started)
	return age > -clockSlack && age < launchWindow
}
