package state

import (
	"slices"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/wire"
)

// Job is background work that a session's last Stop listed. A turn's end is not announced while
// work that it started is expected to wake the agent, since the user would be called twice.
type Job struct {
	model.Job
	Seen time.Duration `json:"seen"`
	// Earlier marks the work of an earlier turn, which delays nothing.
	Earlier bool `json:"earlier,omitempty"`
	// Ended marks a subagent that has stopped since it was listed.
	Ended bool `json:"ended,omitempty"`
}

// takeJobs is for a Stop from a hook.
func (v *Session) takeJobs(event heard) {
	var listed []model.Job
	switch {
	case event.Outcome == model.Interrupted || event.Outcome == model.Failed:
		// These list nothing, whatever goes on.
		v.Jobs = slices.DeleteFunc(slices.Clone(v.Jobs), func(job Job) bool { return job.Ended })
		return
	case !event.Background:
	case event.Jobs == nil:
		listed = []model.Job{{Patience: model.BriefPatience}}
	default:
		listed = event.Jobs.List
	}
	var jobs []Job
	for _, job := range listed {
		if i := slices.IndexFunc(v.Jobs, func(old Job) bool { return old.ID == job.ID }); i >= 0 {
			jobs = append(jobs, Job{Job: job, Seen: v.Jobs[i].Seen, Earlier: v.Jobs[i].Earlier})
		} else {
			earlier := slices.ContainsFunc(v.Unlisted, func(old Job) bool { return old.ID == job.ID && old.Earlier })
			jobs = append(jobs, Job{Job: job, Seen: event.tick, Earlier: earlier})
		}
	}
	v.Jobs, v.Unlisted = jobs, nil
}

func (v *Session) endSubagentsJob(id string) {
	if i := slices.IndexFunc(v.Jobs, func(job Job) bool { return job.ID == id }); i >= 0 {
		v.Jobs = slices.Clone(v.Jobs)
		v.Jobs[i].Ended = true
	}
}

// addUnlisted keeps the newest. The list is replaced, since a copy of the session shares it.
func (v *Session) addUnlisted(jobs ...Job) {
	all := slices.Concat(v.Unlisted, jobs)
	v.Unlisted = all[max(len(all)-maxCalls, 0):]
}

// leaveJobs is for a prompt of the user's. The lists are replaced, since a copy of the session shares them.
func (v *Session) leaveJobs() {
	v.Jobs, v.Unlisted = asEarlier(v.Jobs), asEarlier(v.Unlisted)
}

func asEarlier(jobs []Job) []Job {
	jobs = slices.Clone(jobs)
	for i := range jobs {
		jobs[i].Earlier = true
	}
	return jobs
}

// delegates reports whether other agents work for the session, which its level does not tell from its own work.
func (v *Session) delegates() bool {
	return slices.ContainsFunc(v.Jobs, func(job Job) bool { return job.Agent })
}

// jobsDelay is how much longer the session's jobs delay the announcement of its turn.
func (s *State) jobsDelay(session *Session) time.Duration {
	var end time.Duration
	for _, job := range session.Jobs {
		switch {
		case job.Earlier:
		case !job.Agent:
			end = max(end, job.Seen+job.Patience)
		case session.Level.Kind == model.Idle: // No agent works any more. One that ended well wakes the session at once.
			end = max(end, max(session.Level.Tick, session.Tick)+lag)
		case job.Ended && session.Level.Kind == "": // A dialog of the user's hides the level, and puts off the waking.
			end = max(end, session.Life+lag)
		case s.teammateWorks(session):
			end = max(end, session.Life+model.LongPatience)
		default:
			end = max(end, max(session.Life, job.Seen)+job.Patience)
		}
	}
	return end - s.now.Tick
}

func (s *State) teammateWorks(lead *Session) bool {
	inOwnProcess := func(v *Session) bool { return s.sessions[v.ID] == v && v.Teammate && v.Turn.Phase == wire.Running }
	inTool := func(c call) bool { return c.subagent != "" && c.end == 0 && c.start >= lead.Turn.Start }
	return slices.ContainsFunc(lead.asides, inOwnProcess) || slices.ContainsFunc(lead.calls, inTool)
}

// announceLater announces a turn once its jobs no longer delay that.
func (s *State) announceLater(session *Session) {
	turn := &session.Turn
	if turn.Phase != wire.Finished || !turn.Background {
		return
	}
	if left := s.jobsDelay(session); left > 0 {
		s.afterFor(session, "jobs", left, func(s *State) { s.announceLater(session) })
		return
	}
	turn.Background, turn.Unread, turn.Past = false, session.announces(), false
	s.recheckFocus(session)
}

// announces reports whether the end of the session's turn is news to the user.
func (v *Session) announces() bool {
	if v.Unattended {
		return v.Turn.Outcome == model.Failed
	}
	return v.Turn.Outcome != model.Interrupted // Whoever interrupted a turn has seen it end.
}
