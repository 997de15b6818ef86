//go:build e2e

package random

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nodbar/nodbar/app/e2e/internal/model"
)

// phase is what the agent is really doing.
type phase string

const (
	changing  phase = "changing" // between two of the others, so no row is wrong
	unseen    phase = "unseen"   // a dialog may or may not have replaced a prompt, or is a wait that the agent does not report
	gone      phase = "gone"
	resting   phase = "resting"
	delegated phase = "resting while a subagent works"
	working   phase = "working"
	waiting   phase = "waiting"
)

// speaker is the part of an agent that calls the model or runs a command.
type speaker int

const (
	mainThread speaker = iota
	subagent
	compactor
	errand // a title, a side chat or the like, which the model answers at once
	stopHook
)

const (
	// aside is what is typed into a side chat.
	aside = "By the way"
	// part starts a subagent's task.
	part = "Do part"
)

// typedCommand is a slash command in the input. Until an argument follows, the list of commands above it can hide the signs of work.
var typedCommand = regexp.MustCompile(`(?m)^[❯›]./\S* *\n─`)

// view is one look at the pane and at the model.
type view struct {
	// screen starts with the pane's title.
	screen                      string
	exited, input, busy, asking bool
	main, subagent, compaction  *model.Held
}

// wait is a reply of the model that may make the agent ask the user.
type wait struct {
	owner speaker
	job   *job // nil for a form or a plan
	// afterTurn marks a menu that comes once the turn has ended.
	afterTurn bool
	// shown says that it has been on the screen.
	shown, over bool
	// missed says that no hook told a running nodbar of it, so its request may be unknown.
	missed bool
	alert  debt
}

// ending is how the last turn ended, or will have if the agent now stops.
type ending struct {
	outcome outcome
	summary string
	alert   debt
	// ofCommand marks the turn of a command that runs in a subagent. It lasts until the agent has the result, which a dialog puts off.
	ofCommand bool
}

// outcome is a row's, as "status" names it.
type outcome string

const (
	anyOutcome  outcome = ""
	success     outcome = "success"
	failed      outcome = "failed"
	interrupted outcome = "interrupted"
)

func (a agent) speakerOf(r model.Request) speaker {
	// The newest messages are the prompt, and what the agent adds to it.
	var newest []string
	for _, m := range slices.Backward(r.Messages) {
		if m.Role != model.User {
			break
		}
		newest = append(newest, m.Text)
	}
	says := func(pattern *regexp.Regexp) bool {
		return pattern != nil && slices.ContainsFunc(newest, pattern.MatchString)
	}
	switch {
	case says(a.compaction):
		return compactor
	case len(r.Tools) == 0, says(a.errand):
		return errand
	case a.hasTask(r), a.mainTool != "" && !slices.Contains(r.Tools, a.mainTool):
		return subagent
	}
	return mainThread
}

// hasTask reports whether a request has a task that the model or the user gave to a subagent.
func (a agent) hasTask(r model.Request) bool {
	return r.Has(model.User, part) || a.forkMark != "" && r.Has(model.User, a.forkMark)
}

// beginsCommand reports whether a subagent's request is the start of a command, such as /code-review, that is all of its turn.
func (u *user) beginsCommand(r model.Request) bool {
	return !u.hasTask(r) && !r.Has(model.Assistant, "") && time.Since(u.movedAt) > workerStart
}

func (v view) shows(pattern *regexp.Regexp) bool {
	return pattern != nil && pattern.MatchString(v.screen)
}

// covered reports whether a dialog or another view hides the prompt, and with it the signs of work.
func (v view) covered() bool { return !v.exited && !v.input && !v.asking }

// look reads the pane, the model and the jobs, and brings the truth up to date.
func (u *user) look() {
	var v view
	program, screen, _ := strings.Cut(u.w.Tmux("display-message", "-p", "-t", u.pane.ID, "#{pane_current_command}\n#{pane_title}", ";", "capture-pane", "-p", "-t", u.pane.ID), "\n")
	v.screen, v.exited = screen, program == "bash"
	if !v.exited {
		v.asking, v.busy = v.shows(u.asking), v.shows(u.busy)
		v.input = v.shows(u.input) && !v.shows(u.dialog) && !v.asking
	}
	if v.input {
		u.unhookedNow = v.shows(u.unhookedMode)
	}
	for _, request := range u.w.Model.InFlight() {
		who := u.speakerOf(request.Request)
		switch who {
		case subagent:
			v.subagent = request
		case compactor:
			v.compaction = request
		default:
			v.main = request
		}
		if request.Number > u.lastRequest {
			u.lastRequest = request.Number
			if who == subagent && u.beginsCommand(request.Request) {
				u.end(ending{outcome: interrupted, ofCommand: true}) // unless it wakes the agent
			}
			u.moveOn(who)
		}
	}
	for _, j := range u.jobs {
		j.poll()
		j.awaited = j.awaited && (j.owner == subagent || !j.started || v.busy || !v.input || v.shows(typedCommand))
	}
	// A move drops the requests in flight. That is no ending: the worker makes them again.
	if u.phase == delegated {
		u.lastDelegated = time.Now()
	}
	underWay := u.ending.outcome == interrupted && (u.phase != resting || time.Since(u.phaseSince) < calm) || time.Since(u.lastDelegated) < calm
	if underWay && v.shows(u.moved) && !u.view.shows(u.moved) {
		u.movedAt = time.Now()
	}
	u.view = v
	u.followWait()
	if now := u.phaseNow(); now != u.phase {
		u.phase, u.phaseSince = now, time.Now()
	}
}

// moveOn notes a new request to the model, which shows that its speaker waits for nothing else.
func (u *user) moveOn(who speaker) {
	u.movedAt = time.Time{}
	if u.wait.owner == who {
		u.wait.over = true
	}
	for _, j := range u.jobs {
		j.awaited = j.awaited && j.owner != who
	}
	switch who {
	case mainThread:
		u.prompted = true
		u.end(ending{outcome: interrupted}) // unless the model ends it
	case compactor:
		u.end(ending{})
	}
}

func (u *user) followWait() {
	v, w := u.view, &u.wait
	switch {
	case v.asking:
		w.shown, w.over = true, false
		w.missed = w.missed || v.shows(u.unhooked)
	case v.exited, w.job != nil && w.job.started:
		w.over = true
	case v.shows(u.putOff):
	case v.input && w.shown, v.input && !v.busy && w.owner == mainThread && !w.afterTurn:
		w.over = true
	}
}

func (u *user) subagentWorks() bool {
	return u.view.subagent != nil || u.runningJob(func(j *job) bool { return j.owner == subagent && j.awaited }) != nil
}

func (u *user) phaseNow() phase {
	v := u.view
	awaitsJob := u.runningJob(func(j *job) bool { return j.owner != subagent && j.awaited }) != nil
	switch {
	case v.exited:
		return gone
	case v.asking:
		return waiting
	case v.shows(u.untold):
		return unseen
	case v.shows(u.loading), v.covered() && v.shows(u.leaving):
		return changing
	case !u.wait.over:
		// A prompt can be hidden by nodbar's own hold. If nodbar does not hold it, it must come on the screen.
		if len(u.rows.now().Requests) > 0 {
			return waiting
		}
		if u.wait.shown || v.covered() && (u.app == nil || u.unhookedNow) {
			return unseen
		}
		return changing
	case v.main != nil && v.input && !v.busy && !v.shows(typedCommand):
		return delegated // a command started a subagent of its own
	case u.runningJob(func(j *job) bool { return j.hidden }) != nil:
		return delegated
	case v.main != nil, v.compaction != nil, awaitsJob, v.busy && v.shows(u.retrying):
		return working
	case u.subagentWorks() && u.awaitsSubagents:
		return working
	case u.subagentWorks(), u.ending.ofCommand && v.covered():
		return delegated
	case v.busy, time.Since(u.movedAt) < workerStart:
		return changing
	}
	return resting
}
