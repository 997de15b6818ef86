//go:build e2e

package random

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// longestSession is how many steps are taken before a fresh start, which keeps a fault's steps few enough to shrink.
const longestSession = 50

// explore takes random steps, goes on after each fault, and reports them all.
func explore(t *testing.T, a agent, o options) {
	var faults []fault
	var total tally
	taken, kinds := 0, map[string]bool{}
	for session := uint64(0); taken < o.count; session++ {
		random := rand.New(rand.NewPCG(o.seed, session))
		finished := t.Run(fmt.Sprint("session", session), func(t *testing.T) {
			u := newUser(t, a, o)
			defer func() { // also when a step ends the test
				t.Logf("steps: %s", strings.Join(u.steps, " "))
				for _, f := range u.faults {
					t.Logf("%v\nsteps: %s\n%s", f, strings.Join(f.steps, " "), f.evidence)
				}
				faults = append(faults, u.faults...)
				total = tally{total.alerts + u.tally.alerts, max(total.slowest, u.tally.slowest)}
			}()
			for !u.lost && len(u.steps) < longestSession && taken < o.count {
				s := u.choose(random)
				u.take(s)
				taken, kinds[s.name] = taken+1, true
			}
		})
		if !finished {
			taken++ // so that an agent that can't start does not loop for ever
		}
	}
	t.Logf("seed %d: %d steps of %d kinds, %d alerts, %d faults; the longest lag was %v", o.seed, taken, len(kinds), total.alerts, len(faults), total.slowest.Round(lookEvery))
	shrunk := map[string]bool{}
	for _, f := range faults {
		if kind := f.what + f.lastStep(); f.late == 0 && !shrunk[kind] {
			shrunk[kind], f = true, shrink(t, a, o, f)
		}
		t.Errorf("seed %d: %v\nNODBAR_RANDOM_REPLAY='%s' go test -tags e2e ./app/e2e/random -run TestReplay/%s", o.seed, f, strings.Join(f.steps, " "), a.Name)
	}
}

func (f fault) lastStep() string {
	if len(f.steps) == 0 {
		return "the start"
	}
	return f.steps[len(f.steps)-1]
}

func (f fault) String() string {
	if f.late > 0 {
		return fmt.Sprintf("LATE after %s, for %v: %s", f.lastStep(), f.late.Round(lookEvery), f.what)
	}
	return fmt.Sprintf("WRONG after %s: %s", f.lastStep(), f.what)
}

// replay takes the named steps in a fresh world, but for those that are not possible at their turn.
func replay(t *testing.T, a agent, o options, names []string) *user {
	u := newUser(t, a, o)
	for _, name := range names {
		if s := u.step(name); !u.lost && u.await(o.limit, func() bool { return s.possible(u) }) {
			u.take(s)
		}
	}
	return u
}

func (u *user) reportFaults() {
	for _, f := range u.faults {
		u.w.T.Errorf("%v\nsteps: %s\n%s", f, strings.Join(f.steps, " "), f.evidence)
	}
}

// tell plays a story: each step must be possible, and nodbar right throughout.
func tell(t *testing.T, a agent, names []string) {
	u := replay(t, a, readOptions(t, 0, 0, 0), names)
	u.reportFaults()
	if !slices.Equal(u.steps, names) {
		t.Errorf("only these steps were possible: %s", strings.Join(u.steps, " "))
	}
}

// shrink returns the same fault with the fewest steps that it finds in its time.
// It tries the latest turns alone, and then leaves out ever shorter runs of steps.
func shrink(t *testing.T, a agent, o options, f fault) fault {
	deadline := time.Now().Add(o.shrink)
	try := func(names []string) (shorter bool) {
		if time.Now().After(deadline) {
			return false
		}
		t.Run("shrink", func(t *testing.T) {
			for _, again := range replay(t, a, o, names).faults {
				if again.what == f.what && again.late == 0 && len(again.steps) < len(f.steps) {
					f, shorter = again, true
				}
			}
		})
		return shorter
	}
	for i := len(f.steps) - 1; i > 0; i-- {
		if f.steps[i] == "prompt" && try(f.steps[i:]) {
			break
		}
	}
	for size := len(f.steps) / 2; size > 0; size /= 2 {
		for i := 0; i+size < len(f.steps); {
			if !try(slices.Delete(slices.Clone(f.steps), i, i+size)) {
				i += size
			}
		}
	}
	return f
}
