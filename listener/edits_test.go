package listener

import (
	"context"
	"sync"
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

	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { _ = l.Serve(ctx) })
	defer serving.Wait()
	defer cancel()
	eventually(t, "the user's hooks to be read again", readAgain.Load)
}
