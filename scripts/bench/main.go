// Bench measures nodbar's speed and memory, and prints each figure beside its
// baseline from the same run. Run it from the repository's root, on a quiet
// Linux machine: make bench. Arguments choose measures by name.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

type measure struct {
	name string
	run  func(*bench)
}

var measures = []measure{
	{"hook", hookTime}, {"frozen", frozenApp}, {"ack", acknowledgement}, {"latency", latency}, {"idle", idle},
	{"sessions", manySessions}, {"rules", manyRules}, {"transcript", largeTranscript}, {"repository", repositories}, {"million", millionEvents},
}

// bench is one run. A measure that can't go on panics with its error.
type bench struct {
	dir      string
	cleanUps []func()
	missed   bool
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(only []string) (err error) {
	for _, name := range only {
		if !slices.ContainsFunc(measures, func(m measure) bool { return m.name == name }) {
			return fmt.Errorf("no measure is named %q", name)
		}
	}
	b := &bench{}
	if b.dir, err = os.MkdirTemp("", "nb"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	defer func() {
		if b.cleanUp(); err == nil {
			if fault := recover(); fault != nil {
				err = fmt.Errorf("%v", fault)
			}
		}
	}()
	for name, pkg := range map[string]string{"nodbar": "./app", "nodbar-hook": "./app/nodbar-hook", "minimal": "./scripts/bench/minimal"} {
		if out, err := exec.Command("go", "build", "-trimpath", "-o", filepath.Join(b.dir, name), pkg).CombinedOutput(); err != nil {
			return fmt.Errorf("building %s: %w\n%s", pkg, err, out)
		}
	}
	fmt.Printf("%s/%s, %d cores, %s\n\n| Measure | nodbar | Baseline | Target | |\n|---|---|---|---|---|\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	for _, measure := range measures {
		if len(only) == 0 || slices.Contains(only, measure.name) {
			measure.run(b)
			b.cleanUp()
		}
	}
	if b.missed {
		return fmt.Errorf("a target was missed")
	}
	return nil
}

func (b *bench) cleanUp() {
	for _, cleanUp := range slices.Backward(b.cleanUps) {
		cleanUp()
	}
	b.cleanUps = nil
}

func (b *bench) row(measure, figure, baseline, target string, met bool) {
	verdict := "met"
	if !met {
		verdict, b.missed = "MISSED", true
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", measure, figure, baseline, target, verdict)
}

// ratioRow is a row whose figure may be at most limit times its baseline.
func (b *bench) ratioRow(measure string, figure time.Duration, baselineName string, baseline time.Duration, limit float64) {
	ratio := float64(figure) / float64(baseline)
	b.row(measure, fmt.Sprintf("%s (%.2f×)", ms(figure), ratio), ms(baseline)+", "+baselineName, fmt.Sprintf("at most %g×", limit), ratio <= limit)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func ms(d time.Duration) string { return fmt.Sprintf("%.3g ms", float64(d)/1e6) }

func mb(bytes int) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }

func percentile(times []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)-1)*p/100]
}

// medians takes turns between the jobs, so that all meet the same noise. Each round has
// its own order, since a job that always followed a long one would always find the caches cold.
func medians(rounds int, jobs ...func() time.Duration) (medians []time.Duration) {
	times := make([][]time.Duration, len(jobs))
	order := rand.New(rand.NewPCG(1, 2))
	for range rounds {
		for _, i := range order.Perm(len(jobs)) {
			time.Sleep(5 * time.Millisecond) // the app finishes with the last one
			times[i] = append(times[i], jobs[i]())
		}
	}
	for _, list := range times {
		medians = append(medians, percentile(list, 50))
	}
	return medians
}
