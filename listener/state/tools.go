package state

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/agents/evidence"
	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/history"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
)

const (
	maxCalls = 32   // recent tool calls kept per session
	maxFiles = 2000 // edited files counted per turn, and remembered per session
)

// call is a recent tool call.
type call struct {
	subagent, key, id string
	start, end        time.Duration
	work              *evidence.Work
	printed           evidence.Printed
	paths             []string
	result            model.Result
	// approved says that its request was allowed from nodbar, so its end settles no other.
	approved  bool
	endInFile bool
	// logged stays unset for one that was first known by its end, until its start follows.
	logged bool
}

// findCall finds a tool's call by its id, or else the newest open one with its key.
func (v *Session) findCall(subagent string, tool *model.Tool) *call {
	for i := range slices.Backward(v.calls) {
		c := &v.calls[i]
		if tool.CallID != "" && c.id != "" {
			if c.id == tool.CallID {
				return c
			}
		} else if c.subagent == subagent && c.key == tool.Key && c.end == 0 {
			return c
		}
	}
	return nil
}

// trackTool gathers a turn's evidence. A call's result may come with its end,
// or before or after it from the transcript.
func (s *State) trackTool(session *Session, event heard) {
	tool := event.Tool
	if tool == nil || !slices.Contains([]model.Kind{model.ToolStart, model.ToolEnd, model.Note}, event.Kind) {
		return
	}
	c := session.findCall(event.Subagent, tool)
	if tool.Job != "" { // It goes on, even if a restart has lost its call.
		began := event.tick
		if c != nil {
			began = c.start
		}
		session.addUnlisted(Job{Job: model.Job{ID: tool.Job}, Earlier: began < session.Turn.Start})
	}
	// A file may be read again, as after a restart, and a subagent's from long before.
	mayBeOld := event.traced && tool.EndInFile
	if c == nil && (tool.Name == "" || mayBeOld && event.Subagent != "") {
		return
	}
	// A call is logged at its start. Its end stands in only for a start that will never be heard.
	logs := event.Kind == model.ToolStart
	if c == nil || event.Kind == model.ToolStart && tool.CallID == "" {
		logs = logs || !tool.EndInFile && !session.forgotStartOf(event)
		c = session.addCall(event)
	}
	if logs && !c.logged {
		c.logged = true
		s.logEvent(session, event, history.Tool, tool.Detail)
	}
	if event.Kind == model.ToolStart {
		if c.endInFile && c.end == 0 && c.start >= session.Turn.Start {
			session.Turn.expectRun(c)
		}
		return
	}
	if tool.Result != model.Unknown {
		c.result = tool.Result
	}
	if tool.Result == model.Refused {
		session.Turn.dropTool(tool.Detail)
	}
	c.printed = cmp.Or(tool.Printed, c.printed)
	if c.end == 0 {
		c.end = event.tick
	}
	if c.start >= session.Turn.Start {
		s.addEvidence(session, c)
	}
}

// forgotStartOf reports whether an unknown call is in the history already. A restart forgets
// all calls, and many calls push out an open one, such as the one that started their subagent.
func (v *Session) forgotStartOf(event heard) bool {
	if !v.Turn.Past && !v.Turn.droppedCall && event.Tool.Name != model.Task {
		return false
	}
	agent, err := agents.Find(v.Agent)
	return err == nil && slices.ContainsFunc(agent.Hooks, func(h model.Hook) bool { return h.Kind == model.ToolStart && !h.OnDemand() })
}

// dropTool takes a call that was denied, or a question that was answered, off the row, where it would read as going on.
func (t *Turn) dropTool(detail string) {
	if t.Detail == detail {
		t.Detail = ""
	}
}

// repeatsEnd reports whether a hook and a file have both told of one call's end.
func (v *Session) repeatsEnd(event heard) bool {
	if event.Kind != model.ToolEnd || event.Tool == nil || !event.Tool.EndInFile {
		return false
	}
	c := v.findCall(event.Subagent, event.Tool)
	return c != nil && c.end != 0
}

// BusySubagents gives a [model.SessionRef]'s Subagents.
func (v *Session) BusySubagents() string {
	ids := slices.Collect(maps.Keys(v.Facts.Subagents.Announced))
	for _, c := range v.calls {
		if c.subagent != "" && c.endInFile && c.end == 0 {
			ids = append(ids, c.subagent)
		}
	}
	slices.Sort(ids)
	return strings.Join(slices.Compact(ids), " ")
}

func (v *Session) addCall(event heard) *call {
	tool := event.Tool
	c := call{subagent: event.Subagent, key: tool.Key, id: tool.CallID, start: event.tick, work: event.work, endInFile: tool.EndInFile}
	if tool.Name == model.Edit {
		c.paths = tool.Paths
	}
	if len(v.calls) == maxCalls {
		v.Turn.droppedCall = v.Turn.droppedCall || v.calls[0].end == 0
		v.calls = slices.Delete(v.calls, 0, 1)
	}
	v.calls = append(v.calls, c)
	return &v.calls[len(v.calls)-1]
}

// addEvidence counts an ended call toward its turn's files and test result.
func (s *State) addEvidence(session *Session, c *call) {
	turn := &session.Turn
	turn.dropRun(c)
	if c.result == model.Refused {
		return
	}
	if c.result == model.ToolFailed && c.subagent == "" {
		turn.ToolFailed = true
		if turn.Outcome == model.Success {
			turn.Outcome, turn.ExitCode = model.Errors, 1
		}
	}
	for _, path := range c.paths {
		if c.result == model.ToolFailed {
			break
		}
		if evidence.BearsOnTests(path, session.Project) {
			turn.codeChanged(c.end)
		}
		if session.inProject(path) && len(turn.Files) < maxFiles && !slices.Contains(turn.Files, path) {
			turn.Files = append(turn.Files, path)
		}
		s.noteEdit(s.root(session), path)
	}
	if c.work != nil {
		turn.addWork(c)
	}
}

// inProject is false for a file such as a plan under ~/.claude, unless the session's folders are unknown.
func (v *Session) inProject(file string) bool {
	if !filepath.IsAbs(file) {
		return true
	}
	agentsOwn := home.Within(file, filepath.Join(v.Project, ".claude/plans"))
	return !agentsOwn && (home.Within(file, v.Project) || v.Cwd != "" && home.Within(file, v.Cwd))
}

// noteEdit warns both sessions when a file's last editor was another that still lives.
func (s *State) noteEdit(session *Session, path string) {
	other := s.editors[path]
	if other == session {
		return
	}
	if other != nil {
		session.Clash = &wire.Clash{Path: path, Session: other.ID, Agent: other.Agent}
		other.Clash = &wire.Clash{Path: path, Session: session.ID, Agent: session.Agent}
		s.changed(other)
		s.log(session, history.Entry{Kind: history.Clash, Text: path, By: other.ID})
	}
	if len(session.edited) == maxFiles {
		if s.editors[session.edited[0]] == session {
			delete(s.editors, session.edited[0])
		}
		session.edited = session.edited[1:]
	}
	s.editors[path], session.edited = session, append(session.edited, path)
}

func (s *State) forgetEdits(session *Session) {
	for _, path := range session.edited {
		if s.editors[path] == session {
			delete(s.editors, path)
		}
	}
}
