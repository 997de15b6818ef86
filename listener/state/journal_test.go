package state

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/listener/wire"
)

func decoded[T any](t tester, data []byte) T {
	var value T
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("reading %s: %v", data, err)
	}
	return value
}

func inputOf[T Input](t tester, data []byte) Input { return decoded[T](t, data) }

// replayable has each type of input that a story can hold.
var replayable = map[string]func(tester, []byte) Input{
	"Reported": inputOf[Reported], "Traced": inputOf[Traced], "Scripted": inputOf[Scripted], "Pushed": inputOf[Pushed],
	"Answered": inputOf[Answered], "RulesChecked": inputOf[RulesChecked], "Delivered": inputOf[Delivered], "AskerLeft": inputOf[AskerLeft],
	"ServerAsked": inputOf[ServerAsked], "ServerResolved": inputOf[ServerResolved],
	"Found": inputOf[Found], "Focused": inputOf[Focused], "Located": inputOf[Located], "Exited": inputOf[Exited], "CommandStarted": inputOf[CommandStarted],
	"MarkedRead": inputOf[MarkedRead], "Renamed": inputOf[Renamed], "Muted": inputOf[Muted], "checkpoint": inputOf[checkpoint],
}

func (in checkpoint) apply(s *State) error {
	stages := map[*Request]Stage{}
	for _, request := range in.Session.Requests {
		stages[request] = request.Stage
	}
	requests, level := slices.Clone(in.Session.Requests), in.Session.Level
	_ = Restored{Sessions: []*Session{in.Session}, Stored: Stored{Memory: s.memory}}.apply(s)
	in.Session.Requests, in.Session.focus, in.Session.Turn.traced = requests, in.Focus, in.Traced
	in.Session.Level = level
	for _, request := range requests {
		request.session, request.shown, s.requests[request.ID] = in.Session, true, request
		if request.Stage = stages[request]; request.held() {
			s.emit(Timer{Name: request.ID})
			s.hold(request)
			request.Stage = stages[request]
		}
	}
	return nil
}

// replay plays the JSON of `nodbar why`, and fails at the first step that ends otherwise than it says.
func replay(t tester, data []byte) {
	t.Helper()
	steps := decoded[wire.Story](t, data).Steps
	s := newStory(t)
	s.now, s.slow, s.replaying = Now{steps[0].At, steps[0].Tick}, true, true
	s.settings.Agents = map[string]Toggles{}
	for i, step := range steps {
		s.wait(step.Tick - s.now.Tick)
		if step.Settings != nil {
			saved := decoded[sessionSettings](t, step.Settings)
			s.settings.Agents[saved.Agent] = saved.Toggles
			s.settings.HoldLimit, s.settings.BriefHold, s.settings.UserUnreachable = saved.HoldLimit, saved.BriefHold, saved.NotNotified
			s.apply(s.settings)
		}
		if step.Type != "" {
			s.apply(replayable[step.Type](t, step.Input))
		}
		same(t, fmt.Sprintf("after step %d (%s: %s)", i+1, step.Source, step.Text), s.state.Session(step.Session).inWords(), step.After)
	}
}

// TestSavedStories replays each file in testdata/stories. To make a report a test, save
// its `nodbar why ID --json` there, and correct "after" from the step that went wrong.
func TestSavedStories(t *testing.T) {
	paths, err := filepath.Glob("testdata/stories/*.json")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no stories: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			same(t, "error", err, nil)
			replay(t, data)
		})
	}
}

func (a *actor) why() []byte {
	data, err := json.Marshal(a.state.Story(a.key()))
	same(a.t, "error", err, nil)
	return data
}

func TestAStoryKeepsItsLastInputsInOrder(t *testing.T) {
	a := newStory(t).start("codex", "one", 10)
	var sent []string
	for n := range 3 * partSteps {
		sent = append(sent, fmt.Sprint("make job", n))
		a.hook(model.Event{Kind: model.ToolStart, Tool: bash(sent[n])})
		var kept []string
		for _, step := range a.state.Story(a.key()).Steps {
			if _, command, ok := strings.Cut(step.Text, "Bash: "); ok {
				kept = append(kept, command)
			}
		}
		// One of a part's steps is its checkpoint.
		if len(kept) < min(len(sent), partSteps-1) || !slices.Equal(kept, sent[len(sent)-len(kept):]) {
			t.Fatalf("after %d inputs, the story has %q", len(sent), kept)
		}
	}
}

func TestAStoryIsBoundedAndReplaysFromAnyPoint(t *testing.T) {
	a := newStory(t).start("codex", "one", 10)
	long := "make " + strings.Repeat("x", 100<<10)
	for turn := range 40 {
		for _, step := range []func(){
			func() { a.prompt("go") },
			func() { same(t, "error", a.answer(a.ask(long, model.Hiding), model.Allow), nil) },
			func() { a.hook(model.Event{Kind: model.ToolEnd, Tool: bash(long)}) },
			func() { a.ask("make", model.Hiding) },
			[]func(){
				func() { a.focus(wire.Unsure); a.wait(time.Minute) },
				func() { a.apply(Paused{time.Second}); a.wait(2 * time.Second) },
				func() { a.restart() },
				func() { a.trace(model.Event{Kind: model.Idle}); a.wait(time.Second) },
				func() { a.apply(Muted{Project: "/src", On: true}); a.apply(Muted{Project: "/src"}) },
				func() {},
			}[min(turn%20, 5)],
			func() { a.stop("done") },
			func() { a.apply(MarkedRead{a.key()}) },
		} {
			step()
			story := a.why()
			if len(story) > 96<<10 {
				t.Fatalf("in turn %d, the story has %d bytes", turn, len(story))
			}
			replay(t, story)
		}
	}
	a.hook(model.Event{Kind: model.SessionEnd})
	same(t, "steps once the session has ended", len(a.state.Story(a.key()).Steps), 0)
}

// failure stands in for a test that is meant to fail.
type failure struct{}

func (failure) Helper()               {}
func (failure) Fatalf(string, ...any) { panic(failure{}) }

func TestAStoryThatEndsOtherwiseFails(t *testing.T) {
	a := newStory(t).start("claude", "one", 10).prompt("go")
	defer func() { same[any](t, "the replay's end", recover(), failure{}) }()
	replay(failure{}, bytes.ReplaceAll(a.why(), []byte(`"after":"running"`), []byte(`"after":"idle"`)))
}

func TestNotesArePutInWords(t *testing.T) {
	for want, event := range map[string]model.Event{
		"shows a call to the model": {Activity: model.Calling},
		"has the prompt Go on":      {Title: model.Title{Text: "Go on", Rank: model.FromPrompt}},
		"gives the title Search":    {Title: model.Title{Text: "Search", Rank: model.Generated}},
	} {
		event.Kind = model.Note
		same(t, "words", eventInWords("", event), want)
	}
}
