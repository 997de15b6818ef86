package cli

import (
	"os"
	"syscall"
	"testing"
)

func TestABarOnASocketIsGoneOnlyOnceClosed(t *testing.T) {
	// No other test may start a child meanwhile: it would keep the bar's end open.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	out := os.NewFile(uintptr(pair[0]), "out")
	defer out.Close()

	// What tmux does to each command of its status line.
	if err := syscall.Shutdown(pair[1], syscall.SHUT_WR); err != nil {
		t.Fatal(err)
	}
	if readerGone(out) {
		t.Error("a bar that only reads counts as gone")
	}

	if err := syscall.Close(pair[1]); err != nil {
		t.Fatal(err)
	}
	if !readerGone(out) {
		t.Error("a bar that has closed its end counts as there")
	}
}
