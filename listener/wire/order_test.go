package wire

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nodbar/nodbar/agents/model"
)

func TestSessionsSortTheSameFromAnyOrder(t *testing.T) {
	early, late := time.Unix(1, 0), time.Unix(2, 0)
	want := []Session{
		{ID: "waited longest", State: NeedsInput, Since: early},
		{ID: "waited less", State: NeedsInput, Since: late},
		{ID: "failed", State: Finished, Unread: true, Outcome: model.Failed, Since: late},
		{ID: "unread longest", State: Finished, Unread: true, Since: early},
		{ID: "unread less", State: Finished, Unread: true, Since: late},
		{ID: "runs newest", State: Running, Since: late},
		{ID: "runs a", State: Running, Since: early},
		{ID: "runs b", State: Running, Since: early},
		{ID: "read", State: Finished, Outcome: model.Failed, Since: late},
		{ID: "idle", State: Idle, Since: late},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		got := slices.Clone(want)
		random.Shuffle(len(got), func(i, j int) { got[i], got[j] = got[j], got[i] })
		if SortSessions(got); !cmp.Equal(got, want) {
			t.Fatal(cmp.Diff(want, got))
		}
	}
}
