//go:build e2e

package faults

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nodbar/nodbar/listener/wire"
)

func TestALongHomePath(t *testing.T) {
	m := newMachine(t, filepath.Join(t.TempDir(), strings.Repeat("a long name ", 15)))
	_, kill := m.serve()
	defer kill()
	m.approves()
}

func TestADeletedSocket(t *testing.T) {
	m := newMachine(t, t.TempDir())
	_, kill := m.serve()
	defer kill()
	m.approves()
	m.must(os.Remove(filepath.Join(m.home, ".nodbar", "hooks.sock")))
	m.hook("a", "Stop", "")
	m.waitState(wire.Finished)
	m.approves()
}

func TestClientsThatStall(t *testing.T) {
	m := newMachine(t, t.TempDir())
	_, kill := m.serve()
	defer kill()
	m.approves()
	for n := range 300 {
		conn, err := net.Dial("unix", filepath.Join(m.home, ".nodbar", "hooks.sock"))
		m.must(err)
		defer conn.Close()
		_, err = conn.Write([]byte([]string{"", `{"terminalId":`, `{"method":"watch"}` + "\n", strings.Repeat(`{"method":"status"}`+"\n", 500)}[n%4]))
		m.must(err)
	}
	m.approves()
}
