package listener

import (
	"sync/atomic"
	"testing"

	"github.com/nodbar/nodbar/agents/hooks"
	"github.com/nodbar/nodbar/prefs/home"
)

func TestAnEditJustBeforeTheWatchBeginsIsNoticed(t *testing.T) {
	emptyHome(t)
	var readAgain atomic.Bool
	l, err := Listen(Config{Reload: func() { readAgain.Store(true) }})
	must(t, err)
	must(t, home.Write(hooks.Global().Path, []byte("{}")))

	serve(t, l)
	eventually(t, "the user's hooks to be read again", readAgain.Load)
}
