//go:build e2e

package linux

import (
	"fmt"
	"os"
	"time"

	"github.com/nodbar/nodbar/app/internal/menu"
	"github.com/nodbar/nodbar/app/internal/present/sample"
	"github.com/nodbar/nodbar/prefs"
)

// aDayFitsTheScreen opens the real menu of 25 sessions on a screen 900 pixels high. For screenshots it also opens those of 1 and 8.
func (r running) aDayFitsTheScreen() {
	now := time.Date(2026, 1, 5, 14, 30, 0, 0, time.Local)
	for _, n := range []int{1, 8, 25} {
		if n < 25 && os.Getenv("NODBAR_SHOTS") == "" {
			continue
		}
		system := menu.System{RowsMove: r.desktop.Abilities().RowsMove}
		day := menu.Build(menu.Input{Snapshot: sample.Day(n, now), Recap: sample.Recap(now), Prefs: prefs.Default(), System: system, Now: now})
		r.desktop.SetMenu(day)
		r.Wait("the day's menu", func() bool { return len(r.Menu()) == len(day.Items) })
		r.OpenMenu()
		r.Shot(fmt.Sprint("xfce-", n))
		if r.MenuScrolls() {
			r.t.Errorf("the menu of %d sessions does not fit", n)
		}
		switch n {
		case 1:
			r.Choose("While You Were Away")
		case 8:
			r.Choose("Fix the rounding")
		case 25:
			r.Choose("Expire unused coupons")
		}
		r.Shot(fmt.Sprint("xfce-", n, "-submenu"))
		r.CloseMenu()
	}
}
