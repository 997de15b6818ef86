package linux

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/desktop/linux/desktoptest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func next[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(time.Minute):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

// daemon is a notification daemon that a test can read and drive.
type daemon struct {
	bus          *dbus.Conn
	capabilities []string
	last         atomic.Uint32
	shown        chan shown
	closed       chan uint32
}

type shown struct {
	number      uint32
	title, body string
	actions     []string
	timeout     int32
}

func startDaemon(t *testing.T, s *desktoptest.Session, capabilities ...string) *daemon {
	d := &daemon{bus: s.Connect(), capabilities: capabilities, shown: make(chan shown), closed: make(chan uint32, 100)}
	must(t, d.bus.Export(d, notificationsPath, notificationsName))
	_, err := d.bus.RequestName(notificationsName, 0)
	must(t, err)
	return d
}

func (d *daemon) GetCapabilities() ([]string, *dbus.Error) { return d.capabilities, nil }

func (d *daemon) CloseNotification(number uint32) *dbus.Error {
	d.closed <- number
	return nil
}

// Notify blocks until the test reads it, like a frozen daemon.
func (d *daemon) Notify(_ string, number uint32, _, title, body string, actions []string, _ map[string]dbus.Variant, timeout int32) (uint32, *dbus.Error) {
	if number == 0 {
		number = d.last.Add(1)
	}
	d.shown <- shown{number, title, body, actions, timeout}
	return number, nil
}

func (d *daemon) emit(t *testing.T, signal string, values ...any) {
	must(t, d.bus.Emit(notificationsPath, notificationsName+"."+signal, values...))
}

func startNotifier(t *testing.T, s *desktoptest.Session, locked func() bool) (*notifier, <-chan desktop.Action) {
	s.Enter()
	actions := make(chan desktop.Action, 100)
	n := newNotifier(s.Connect(), func(a desktop.Action) {
		if a.Verb != desktop.AbilitiesChanged {
			actions <- a
		}
	}, locked)
	stop, err := n.start()
	must(t, err)
	t.Cleanup(stop)
	return n, actions
}

func unlocked() bool { return false }

func request(id string) desktop.Alert {
	return desktop.Alert{
		ID: id, Icon: desktop.NeedsInput, Title: "Claude Code needs you", Subtitle: "my_project", Body: "echo '<b>a</b>' && make " + id, Urgent: true,
		Click: desktop.Action{Verb: "jump", Target: id},
		Buttons: []desktop.Button{
			{Label: "Allow", Role: desktop.Approve, Action: desktop.Action{Verb: "allow", Target: id}},
			{Label: "Deny", Role: desktop.Refuse, Action: desktop.Action{Verb: "deny", Target: id}},
			{Label: "Reply", Role: desktop.Reply, Action: desktop.Action{Verb: "reply", Target: id}},
		},
	}
}

func wantAction(t *testing.T, actions <-chan desktop.Action, want string) {
	t.Helper()
	if a := next(t, actions); strings.TrimSpace(a.Verb+" "+a.Target+" "+a.Text) != want {
		t.Fatalf("got %+v, want %s", a, want)
	}
}

func TestAlertFitsTheDaemon(t *testing.T) {
	const plain = "my_project\necho '<b>a</b>' && make 1"
	for _, c := range []struct{ capabilities, body, actions string }{
		{"body actions", plain, "allow Allow deny Deny default Show"},
		{"body actions inline-reply", plain, "allow Allow deny Deny inline-reply Reply default Show"},
		{"body body-markup", "my_project\necho '&lt;b&gt;a&lt;/b&gt;' &amp;&amp; make 1", ""},
		{"actions", plain, ""},
	} {
		s := desktoptest.Start(t)
		d := startDaemon(t, s, strings.Fields(c.capabilities)...)
		n, _ := startNotifier(t, s, unlocked)
		alert := request("1")
		alert.Title = "a\x00\xff"
		n.post(alert)
		got := next(t, d.shown)
		if got.body != c.body || strings.Join(got.actions, " ") != c.actions || got.timeout != 0 || !strings.HasPrefix(got.title, "a\uFFFD\uFFFD") {
			t.Errorf("%s: shown %+v", c.capabilities, got)
		}
		if able := n.abilities(); able.Buttons != (c.actions != "") || able.Reply != strings.Contains(c.actions, "Reply") {
			t.Errorf("%s: abilities %+v", c.capabilities, able)
		}
	}
}

func TestOnlyALiveNotificationsOwnButtonsAct(t *testing.T) {
	s := desktoptest.Start(t)
	d := startDaemon(t, s, "body", "actions", "inline-reply")
	n, actions := startNotifier(t, s, unlocked)
	numbers := map[string]uint32{}
	for _, id := range []string{"first", "second", "withdrawn", "dismissed", "first"} {
		n.post(request(id))
		got := next(t, d.shown)
		if old, ok := numbers[id]; ok && got.number != old {
			t.Errorf("%s was shown again, not replaced", id)
		}
		numbers[id] = got.number
	}
	n.withdraw("withdrawn")
	if got := next(t, d.closed); got != numbers["withdrawn"] {
		t.Errorf("closed %d", got)
	}

	// Another program's signal, addressed to us so that the bus delivers it.
	other := s.Connect()
	body := []any{numbers["first"], "allow"}
	other.Send(&dbus.Message{Type: dbus.TypeSignal, Body: body, Headers: map[dbus.HeaderField]dbus.Variant{
		dbus.FieldPath:        dbus.MakeVariant(dbus.ObjectPath(notificationsPath)),
		dbus.FieldInterface:   dbus.MakeVariant(notificationsName),
		dbus.FieldMember:      dbus.MakeVariant("ActionInvoked"),
		dbus.FieldDestination: dbus.MakeVariant(n.bus.Names()[0]),
		dbus.FieldSignature:   dbus.MakeVariant(dbus.SignatureOf(body...)),
	}}, nil)
	ownerOf(other, notificationsName) // The bus has passed it on by the time it answers.

	d.emit(t, "NotificationClosed", numbers["dismissed"], uint32(2))
	for _, id := range []string{"dismissed", "withdrawn", "unknown", "second", "second"} {
		d.emit(t, "ActionInvoked", numbers[id], "allow")
	}
	d.emit(t, "ActionInvoked", numbers["first"], "no such key")
	d.emit(t, "ActionInvoked", "malformed")
	d.emit(t, "NotificationReplied", numbers["first"], "use make")
	wantAction(t, actions, "allow second")
	wantAction(t, actions, "reply first use make")
}

func TestAllowNeedsAnUnlockedScreen(t *testing.T) {
	s := desktoptest.Start(t)
	d := startDaemon(t, s, "body", "actions")
	n, actions := startNotifier(t, s, func() bool { return true })
	n.post(request("1"))
	d.emit(t, "ActionInvoked", next(t, d.shown).number, "allow")
	d.emit(t, "ActionInvoked", next(t, d.shown).number, "deny")
	wantAction(t, actions, "deny 1")
}

func TestRestartedDaemonGetsWhatStillWaits(t *testing.T) {
	s := desktoptest.Start(t)
	d := startDaemon(t, s, "body", "actions")
	n, actions := startNotifier(t, s, unlocked)
	n.post(desktop.Alert{ID: "finished", Click: desktop.Action{Verb: "jump"}})
	n.post(request("waiting"))
	next(t, d.shown)
	old := next(t, d.shown)
	d.bus.Close()
	s.Wait("a problem", func() bool { return len(n.abilities().Problems) == 1 && !n.abilities().Buttons })

	d = startDaemon(t, s, "body", "actions")
	again := next(t, d.shown)
	if again.body != old.body || again.number == old.number {
		t.Fatalf("shown %+v after %+v", again, old)
	}
	d.emit(t, "ActionInvoked", old.number, "allow")
	d.emit(t, "ActionInvoked", again.number, "deny")
	wantAction(t, actions, "deny waiting")
	if able := n.abilities(); !able.Buttons || able.Problems != nil {
		t.Errorf("abilities are %+v", able)
	}
}

func TestFrozenDaemonHoldsNothingUp(t *testing.T) {
	s := desktoptest.Start(t)
	d := startDaemon(t, s, "body", "actions")
	n, _ := startNotifier(t, s, unlocked)
	n.post(request("stuck"))
	s.Wait("the first call", func() bool { return d.last.Load() == 1 })
	for range 1000 {
		n.post(request("settled"))
		n.withdraw("settled")
	}
	n.post(request("last"))
	next(t, d.shown)
	if got := next(t, d.shown); !strings.HasSuffix(got.body, "last") {
		t.Errorf("shown %q, which was settled meanwhile", got.body)
	}
}

func TestWithNoDaemonTextStaysText(t *testing.T) {
	s := desktoptest.Start(t)
	n, _ := startNotifier(t, s, unlocked)
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "kdialog"), []byte("#!/bin/sh\nprintf '%s\\n' \"$@\" >\"$0.args\"\n"), 0o755))
	t.Setenv("PATH", dir)
	n.post(desktop.Alert{ID: "1", Title: "--help", Body: "<img> $(x)"})
	s.Wait("the fallback", func() bool {
		data, _ := os.ReadFile(filepath.Join(dir, "kdialog.args"))
		args := strings.Split(string(data), "\n")
		return slices.Contains(args, " --help") && slices.Contains(args, "&lt;img&gt; $(x)")
	})
}
