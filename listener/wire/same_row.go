package wire

import (
	"maps"
	"slices"
)

// sameJSON reports whether two rows would be encoded alike. reflect.DeepEqual takes over half
// as long as encoding them does. A test fails if a field is missing here.
//
//nolint:staticcheck // Times are compared with ==, since their zone is encoded too.
func (s *Session) sameJSON(o *Session) bool {
	return s.ID == o.ID && s.TerminalID == o.TerminalID && s.Agent == o.Agent && s.SessionID == o.SessionID &&
		s.State == o.State && s.Outcome == o.Outcome && s.ExitCode == o.ExitCode && s.Title == o.Title && s.Cwd == o.Cwd &&
		s.ToolDetail == o.ToolDetail && s.Summary == o.Summary && s.Since == o.Since && s.Host == o.Host &&
		s.OfflineSince == o.OfflineSince && s.Project == o.Project && s.Unread == o.Unread && s.Finishes == o.Finishes &&
		s.Past == o.Past && s.TasksGoOn == o.TasksGoOn && s.Background == o.Background && s.TurnSeconds == o.TurnSeconds &&
		samePointee(s.Evidence, o.Evidence) && samePointee(s.Answer, o.Answer) && samePointee(s.Clash, o.Clash) &&
		s.Renamed == o.Renamed && s.Muted == o.Muted && s.Focus == o.Focus && s.Unattended == o.Unattended &&
		s.Activity == o.Activity && s.StaleSince == o.StaleSince && s.NeedsRestart == o.NeedsRestart &&
		s.Detached == o.Detached && s.Script == o.Script && sameFacts(&s.Facts, &o.Facts) && samePlace(&s.Place, &o.Place)
}

//nolint:staticcheck // As above.
func sameFacts(a, b *Facts) bool {
	return a.Repository == b.Repository && a.Branch == b.Branch && a.Model == b.Model && a.Context == b.Context &&
		a.Tasks == b.Tasks && a.Subagents == b.Subagents && a.Doing == b.Doing && a.Asks == b.Asks &&
		a.Unanswered == b.Unanswered && a.HasReply == b.HasReply && samePointee(a.TurnChanges, b.TurnChanges) &&
		samePointee(a.SessionChanges, b.SessionChanges) && slices.Equal(a.SharedWith, b.SharedWith) &&
		samePointee(a.Queued, b.Queued) && a.CanRetry == b.CanRetry && a.LimitResetsAt == b.LimitResetsAt
}

func samePlace(a, b *Place) bool {
	return a.Process == b.Process && a.TTY == b.TTY && maps.Equal(a.Vars, b.Vars) && (a.Vars == nil) == (b.Vars == nil) &&
		a.ID == b.ID && a.Name == b.Name && a.Owner == b.Owner && a.Kind == b.Kind && a.Outer == b.Outer && a.Names == b.Names
}

func samePointee[T comparable](a, b *T) bool { return a == b || a != nil && b != nil && *a == *b }
