package listener

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/nodbar/nodbar/agents"
	"github.com/nodbar/nodbar/agents/hooks"
	"github.com/nodbar/nodbar/agents/model"
	"github.com/nodbar/nodbar/agents/plaintext"
	"github.com/nodbar/nodbar/listener/history"
	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/state"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
)

// newRequestID is random, so that an answer meant for an earlier run of the app names nothing.
func newRequestID() string {
	var id [8]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// hear takes a hook's report, and for a request holds the hook until it ends.
func (l *Listener) hear(ctx context.Context, c *client, report *wire.Report) (wire.Reply, error) {
	if err := checkReport(report); err != nil {
		return wire.Reply{}, err
	}
	if c.gaveUp() {
		return wire.Reply{}, errDone // the spool has it, in its right order
	}
	placeOutsideSandbox(report, c.pid)
	input := state.NewReported(*report, newRequestID())
	input.Listening = true
	applied, err := l.report(input)
	if report.Warning != "" && strings.Contains(report.Warning, home.Tilde(hooks.Global().Path)) {
		l.readFilesAgain() // No watch tells when a folder high above a link's target moves.
	}
	switch {
	case errors.Is(err, errStopped):
		return wire.Reply{}, errDone // With no reply, the hook turns to the spool or to the app's next run.
	case applied.hold == nil:
		return wire.Reply{Text: applied.text}, err
	}
	l.attend(ctx, newHeldHook(c, report.Confirms), applied.hold)
	return wire.Reply{}, errDone
}

func checkReport(report *wire.Report) error {
	switch {
	case report == nil:
		return errors.New(`the line has no "report"`)
	case !wire.ValidID(report.Session):
		return fmt.Errorf("%q is not a session's id", plaintext.OneLine(report.Session, 40))
	case report.Tick <= 0 || report.Tick > proc.Tick():
		return errors.New("the report's tick is not of this machine's clock")
	}
	return agents.CheckReporter(report.Agent)
}

// report applies a report. The process behind it is looked into only when it
// is new to the session, and never on the owner's goroutine.
func (l *Listener) report(input state.Reported) (applied result, err error) {
	input.ServerAsks = l.servers.willAsk(input.Report)
	process, known := input.Report.Place.Process, false
	l.do(func() {
		id, _ := l.state.IDIn(state.Origin{Place: input.Report.Place}, input.Report.Agent, input.Report.Event, input.Report.Session)
		session := l.state.Session(id)
		known = session != nil && (session.Server == process && process.PID != 0 || session.Place.Process == process)
		if client := input.Report.Event.Client; known && client != 0 {
			known = client == session.Place.Process.PID
		}
		if known {
			input.Origin = session.Origin
			applied, err = l.apply(input)
		}
	})
	if known {
		return applied, err
	}
	input.Origin = l.originOf(input.Report)
	if agent, err := agents.Find(input.Report.Agent); err == nil && agent.Roster != nil {
		defer l.accountsChanged.Send()
	}
	return l.run(input)
}

// heldHook is a hook's process as an asker.
type heldHook struct {
	client *client
	// confirms is false for a hook of the first release, which exits without confirming once it has its answer.
	confirms bool
	// last yields once: how the hook left, or "" if it has delivered its answer.
	last chan state.Departure
}

func newHeldHook(c *client, confirms bool) *heldHook {
	h := &heldHook{c, confirms, make(chan state.Departure, 2)}
	go func() {
		line, _ := c.read(model.HoldTimeout)
		switch methodOf(line) {
		case wire.MethodDelivered:
			h.last <- ""
		case wire.MethodLetGo:
			h.last <- state.GaveUp
		default:
			h.last <- state.Withdrawn
		}
	}()
	return h
}

func (h *heldHook) left() <-chan state.Departure { return h.last }

func (h *heldHook) heartbeat() {
	// A suspended hook stops reading. It asks again once it goes on.
	if !h.client.reply(wire.Reply{OK: true, Wait: true}) && h.client.present() && len(h.last) == 0 {
		h.last <- state.Disconnected
	}
}

func (h *heldHook) release() { h.client.reply(wire.Reply{OK: true, Decision: &model.Decision{}}) }

func (h *heldHook) deliver(answer state.Deliver) state.Departure {
	receipt, _ := json.Marshal(answer.Entry.Stored()) // An entry always encodes.
	written := h.client.reply(wire.Reply{OK: true, Decision: &answer.Decision, Receipt: receipt})
	switch {
	case written && !h.confirms:
		return ""
	case !written && h.client.present():
		return state.Disconnected
	}
	return <-h.last
}

func (h *heldHook) logged() {
	if h.confirms {
		h.client.reply(wire.Reply{OK: true})
	}
}

// replaySpool applies what hooks reported while the app could not hear them. The reports leave
// the spool with the next save, so flush the store before replaying again.
func (l *Listener) replaySpool() {
	// Receipts come first, or a tool's end would pass for an answer in the terminal.
	for _, path := range wire.SpooledReceipts() {
		var entry history.Entry
		data, _ := os.ReadFile(path)
		if json.Unmarshal(data, &entry) != nil || entry.Request == "" || l.store.logDelivery(entry, true) == nil {
			os.Remove(path)
		}
	}
	l.store.saving.Lock()
	defer l.store.saving.Unlock()
	l.store.replayed = wire.ReadSpool()
	for _, spooled := range l.store.replayed.Reports {
		report := spooled.Report
		if spooled.EarlierBoot {
			// Its session is gone. All that can still matter is that the user left it.
			if !report.Event.UserExit {
				continue
			}
			report.Tick, report.Place = 1, wire.Place{}
		}
		if checkReport(&report) == nil {
			placeOutsideSandbox(&report, 0)
			input := state.NewReported(report, newRequestID())
			input.Past = report.Tick < l.started
			_, _ = l.report(input)
		}
	}
}
