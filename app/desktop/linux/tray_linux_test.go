package linux

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestRowsWaitUntilTheLastSubmenuHasClosed(t *testing.T) {
	opened := func(id int32) menuEvent { return menuEvent{ID: id, Name: "opened"} }
	closed := func(id int32) menuEvent { return menuEvent{ID: id, Name: "closed"} }
	for name, c := range map[string]struct {
		events []menuEvent
		want   time.Duration
	}{
		"it closes":                 {[]menuEvent{opened(1), closed(1)}, aimTime},
		"it is told of twice":       {[]menuEvent{opened(1), opened(1), closed(1)}, aimTime},
		"the next one opens":        {[]menuEvent{opened(1), closed(1), opened(2)}, submenuOpenFor},
		"only the inner one closes": {[]menuEvent{opened(1), opened(2), closed(2)}, submenuOpenFor},
		"both close":                {[]menuEvent{opened(1), opened(2), closed(1), closed(2)}, aimTime},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var submenus openSubmenus
				for _, event := range c.events {
					submenus.hear(event)
				}
				if began := time.Now(); (<-submenus.close).Sub(began) != c.want {
					t.Errorf("rows waited %v", time.Since(began))
				}
			})
		})
	}
}
