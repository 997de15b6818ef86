package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/app/internal/present"
	"github.com/nodbar/nodbar/app/internal/styled"
	"github.com/nodbar/nodbar/listener/history"
	"github.com/nodbar/nodbar/listener/repo"
	"github.com/nodbar/nodbar/prefs/filewatch"
	"github.com/nodbar/nodbar/prefs/home"
	"github.com/nodbar/nodbar/prefs/problem"
)

var _ = register[historyCommand]("history", daily, "Show prompts, tools, finishes and decisions.")

type historyCommand struct {
	Agent   string   `placeholder:"AGENT" help:"Only this agent's."`
	Session string   `placeholder:"ID" complete:"session" help:"Only this session's; the start of its id is enough."`
	Project string   `placeholder:"FOLDER" help:"Only those in this folder or below it, in any of its repository's worktrees."`
	Kind    []string `enum:"prompt,tool,finish,decision,clash,warning" placeholder:"KIND" help:"Only these kinds: ${enum}."`
	Since   string   `placeholder:"TIME" help:"Only the last 30m, 2h, 1d…"`
	Limit   int      `short:"n" default:"50" help:"Only the newest so many; 0 for all."`
	JSON    bool     `help:"Print one JSON object a line."`
	Follow  bool     `short:"f" help:"Go on printing new entries."`
}

func (historyCommand) Help() string {
	return `Examples:

  nodbar history --follow
  nodbar history --kind decision --since 1d
  nodbar history --project . --agent codex -n 0 --json`
}

func (cmd *historyCommand) Run(c *console) error {
	unwanted, err := cmd.filter()
	if err != nil {
		return err
	}
	var changes *filewatch.Watcher
	if cmd.Follow { // before the first reading, so that nothing falls between
		if changes, err = watchHome(); err != nil {
			return fmt.Errorf("following the history: %w", err)
		}
		defer changes.Close()
	}
	var last history.Entry
	lastOfHost := map[string]history.Entry{}
	for limit := cmd.Limit; ; limit = 0 {
		entries, err := history.Read()
		if err != nil {
			return err
		}
		entries = entriesAfter(entries, last)
		if len(entries) > 0 {
			last = entries[len(entries)-1]
		}
		entries = withRemoteDecisions(entries, lastOfHost)
		if !cmd.Follow {
			cmd.warnOfUnknownAgent(c, entries)
		}
		entries = slices.DeleteFunc(entries, unwanted)
		if limit > 0 {
			entries = entries[max(len(entries)-limit, 0):]
		}
		if err := cmd.print(c, entries); err != nil || !cmd.Follow {
			return err
		}
		awaitHistory(changes)
	}
}

// warnOfUnknownAgent catches a mistyped name. It is no error, since a script may make up a name.
func (cmd *historyCommand) warnOfUnknownAgent(c *console, entries []history.Entry) {
	if cmd.Agent == "" || slices.ContainsFunc(entries, func(e history.Entry) bool { return strings.EqualFold(e.Agent, cmd.Agent) }) {
		return
	}
	if _, err := agents.Find(strings.ToLower(cmd.Agent)); err != nil {
		c.printFailures(err)
	}
}

func (cmd *historyCommand) filter() (unwanted func(history.Entry) bool, err error) {
	if cmd.Limit < 0 {
		return nil, wrongCall{errors.New("--limit takes a number from 0 up")}
	}
	var since time.Time
	if cmd.Since != "" {
		length, err := parseLength(strings.ToLower(cmd.Since))
		if err != nil {
			return nil, problem.WithHint(err, "--since takes a time such as 30m, 2h or 1d")
		}
		since = time.Now().Add(-length)
	}
	var folders []string
	if cmd.Project != "" {
		project, _ := projectFolder(cmd.Project) // a deleted folder still has its history
		folders = inEachWorktree(project)
	}
	return func(e history.Entry) bool {
		otherSession := cmd.Agent != "" && !strings.EqualFold(e.Agent, cmd.Agent) || !strings.HasPrefix(e.Session, cmd.Session)
		otherProject := folders != nil && !slices.ContainsFunc(folders, func(folder string) bool { return home.Within(e.Project, folder) })
		otherKind := len(cmd.Kind) > 0 && !slices.Contains(cmd.Kind, string(e.Kind))
		return otherSession || otherProject || otherKind || e.At.Before(since)
	}, nil
}

// inEachWorktree gives a folder, and its counterpart in each worktree that its repository lists.
func inEachWorktree(folder string) []string {
	folders := []string{folder}
	if worktree, ok := repo.Find(folder); ok {
		for _, root := range worktree.Roots() {
			folders = append(folders, filepath.Join(root, strings.TrimPrefix(folder, worktree.Root)))
		}
	}
	return folders
}

// entriesAfter goes by position: entries are stamped when their hook started, so times are not in order.
func entriesAfter(entries []history.Entry, last history.Entry) []history.Entry {
	for i, entry := range slices.Backward(entries) {
		sameTime := entry.At.Equal(last.At)
		entry.At = last.At
		if sameTime && entry == last {
			return entries[i+1:]
		}
	}
	return entries
}

func watchHome() (*filewatch.Watcher, error) {
	if err := home.Prepare(); err != nil {
		return nil, err
	}
	watcher, err := filewatch.New()
	if err != nil {
		return nil, err
	}
	if err := watcher.Add(home.Dir()); err != nil {
		watcher.Close()
		return nil, err
	}
	return watcher, nil
}

// awaitHistory returns a moment after the history may have changed, so that a burst is read once.
func awaitHistory(changes *filewatch.Watcher) {
	var settled <-chan time.Time
	for {
		select {
		case event := <-changes.Events:
			if !strings.HasPrefix(filepath.Base(event.Name), "history") {
				continue
			}
		case <-changes.Errors: //nolint:errcheck // events were lost, so it is read again
		case <-settled:
			return
		}
		if settled == nil {
			settled = time.After(200 * time.Millisecond)
		}
	}
}

func (cmd *historyCommand) print(c *console, entries []history.Entry) error {
	var lines []styled.Line
	for _, entry := range entries {
		if !cmd.JSON {
			lines = append(lines, historyLine(entry))
		} else if err := c.printJSON(entry); err != nil {
			return err
		}
	}
	return c.print(lines...)
}

// historyLine has fixed columns, so that lines printed later align.
func historyLine(e history.Entry) styled.Line {
	if e.Kind == history.Tool || e.Kind == history.Decision {
		e.Text = present.ToolWords(e.Text)
	}
	style := styled.Dim
	switch {
	case model.Choice(e.Result).Approves():
		style = styled.Green
	case e.Result == string(model.Deny), e.Result == string(model.Failed), e.Result == history.TooLate:
		style = styled.Red
	}
	word, remark := resultWords(e)
	line := styled.Text(styled.Dim, e.At.Local().Format("Jan _2 15:04:05  ")).
		Join(styled.Text(styled.Plain, e.Agent).Clip(11).Pad(12)).
		Join(styled.Text(styled.Cyan, styled.Project(e.Project, e.Host)).Clip(15).Pad(16)).
		Join(styled.Text(style, word).Pad(resultWidth)).
		Add(styled.Plain, " "+e.Text)
	if remark != "" {
		line = line.Add(style, "  ("+remark+")")
	}
	if e.By == history.BySessionEnd {
		line = line.Add(styled.Dim, "  ("+e.By+")")
	} else if e.By != "" {
		line = line.Add(styled.Dim, "  (by "+e.By+")")
	}
	return line
}

const resultWidth = len(model.Interrupted)

// resultWords gives the word for an entry's column. A result too long for that is a remark.
func resultWords(e history.Entry) (word, remark string) {
	choice := model.Choice(e.Result)
	words := cmp.Or(strings.Trim(choice.Words(), "“”"), string(e.Kind))
	switch {
	case len(words) <= resultWidth:
		return words, ""
	case choice.Approves():
		return string(model.Allow), words
	}
	return string(e.Kind), words
}
