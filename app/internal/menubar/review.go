package menubar

import (
	"context"
	"errors"
	"os"

	"github.com/nodbar/nodbar/app/internal/menu"
	"github.com/nodbar/nodbar/app/terminal"
	"github.com/nodbar/nodbar/prefs/home"
)

// review shows a request in the Review window, or where there is none, in the inbox.
func (u *ui) review(ctx context.Context, id string) error {
	review, err := menu.Review(u.listener.Snapshot(), id)
	if err != nil {
		u.say("That request has already ended", "There is nothing to review.")
		return nil
	}
	if err := u.desktop.Review(review); errors.Is(err, errors.ErrUnsupported) {
		return u.openInbox(ctx, id)
	} else if err != nil {
		return err
	}
	u.reviewing.Store(&id)
	u.closeEndedReview()
	return nil
}

func (u *ui) openInbox(ctx context.Context, id string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return terminal.Open(ctx, terminal.Launch{
		Argv: []string{self, "inbox", id}, Env: map[string]string{home.Variable: home.Dir()}, Title: "nodbar inbox", Prefer: u.prefs().Terminal,
	})
}

// closeEndedReview closes Review once its request has ended. It never moves on to
// the next by itself, since a key meant for the last would answer that.
func (u *ui) closeEndedReview() {
	id := u.reviewing.Load()
	if id == nil {
		return
	}
	if _, err := u.listener.Snapshot().Request(*id); err != nil && u.reviewing.CompareAndSwap(id, nil) {
		u.desktop.CloseReview(*id)
	}
}

// closeReviewOf gets Review out of the way of the terminal that the user has gone to.
func (u *ui) closeReviewOf(session string) {
	if id := u.reviewing.Load(); id != nil {
		if request, err := u.listener.Snapshot().Request(*id); err == nil && request.Session == session && u.reviewing.CompareAndSwap(id, nil) {
			u.desktop.CloseReview(*id)
		}
	}
}
