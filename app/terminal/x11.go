package terminal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

var errNoWindow = errors.New("its window cannot be raised: it is not an X11 window, and Wayland lets no program raise another's")

// raiseX11 asks the window manager to activate a window: the one named, else the processes' topmost.
func raiseX11(named uint32, pids []int, title string) error {
	if os.Getenv("DISPLAY") == "" {
		if os.Getenv("WAYLAND_DISPLAY") != "" {
			return errNoWindow
		}
		return errors.New("its window cannot be raised: nodbar runs without a desktop")
	}
	xgb.Logger.SetOutput(io.Discard) // It remarks on every display that needs no authority file.
	conn, err := xgb.NewConn()
	if err != nil {
		return fmt.Errorf("connect to the X server: %w", err)
	}
	defer conn.Close()
	x := x11{conn}
	root := xproto.Setup(conn).DefaultScreen(conn).Root

	var best xproto.Window
	bestRank := 0
	for list := x.property(root, "_NET_CLIENT_LIST_STACKING"); len(list) >= 4; list = list[4:] {
		window, rank := xproto.Window(xgb.Get32(list)), 0
		if uint32(window) == named {
			rank = 3
		} else if pid := x.property(window, "_NET_WM_PID"); len(pid) == 4 && slices.Contains(pids, int(xgb.Get32(pid))) {
			rank = 1
			if title != "" && strings.Contains(string(x.property(window, "_NET_WM_NAME")), title) {
				rank = 2
			}
		}
		if rank > 0 && rank >= bestRank {
			best, bestRank = window, rank
		}
	}
	if best == 0 && os.Getenv("WAYLAND_DISPLAY") != "" {
		return errNoWindow
	} else if best == 0 {
		return errors.New("the window manager lists no window of it")
	}
	const fromPager = 2 // Window managers obey a pager, where they might only flash the window for an app.
	message := xproto.ClientMessageEvent{
		Format: 32, Window: best, Type: x.atom("_NET_ACTIVE_WINDOW"),
		Data: xproto.ClientMessageDataUnionData32New([]uint32{fromPager, 0, 0, 0, 0}),
	}
	const mask = xproto.EventMaskSubstructureRedirect | xproto.EventMaskSubstructureNotify
	return xproto.SendEventChecked(conn, false, root, mask, string(message.Bytes())).Check()
}

type x11 struct{ *xgb.Conn }

func (x x11) atom(name string) xproto.Atom {
	reply, err := xproto.InternAtom(x.Conn, false, uint16(len(name)), name).Reply()
	if err != nil || reply == nil {
		return xproto.AtomNone
	}
	return reply.Atom
}

func (x x11) property(window xproto.Window, name string) []byte {
	reply, err := xproto.GetProperty(x.Conn, false, window, x.atom(name), xproto.GetPropertyTypeAny, 0, 1<<14).Reply()
	if err != nil || reply == nil {
		return nil
	}
	return reply.Value
}
