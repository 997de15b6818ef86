//go:build e2e

package random

import (
	"fmt"
	"strconv"

	"golang.org/x/sys/unix"
)

// jobScript runs until it is given its exit status through a named pipe.
const jobScript = `#!/bin/sh
read -r status <"$HOME/job-$1"
[ "$status" = 0 ] || echo "Job $1 failed" >&2
exit "$status"
`

// job is a command that runs until a step ends it. Its pipe tells whether it runs:
// it can be opened only while the command reads it, and reports an error once that is gone.
type job struct {
	command, path string
	pipe          int
	started, over bool
	// owner waits for it, while awaited is true.
	owner   speaker
	awaited bool
	// hidden says that the agent reports it as a subagent's work.
	hidden bool
	// prompt counts the prompts that began a turn before it.
	prompt int
}

func (u *user) newJob(owner speaker) *job {
	name := strconv.Itoa(u.next())
	j := &job{command: u.w.Path("~/job") + " " + name, path: u.w.Path("~/job-" + name), owner: owner, awaited: true, prompt: u.prompts}
	if err := unix.Mkfifo(j.path, 0o600); err != nil {
		u.w.T.Fatal(err)
	}
	u.w.T.Cleanup(j.close)
	u.jobs = append(u.jobs, j)
	return j
}

func (j *job) running() bool { return j.started && !j.over }

func (j *job) poll() {
	if !j.started {
		var err error
		j.pipe, err = unix.Open(j.path, unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		j.started = err == nil
	} else if !j.over {
		// Errors are reported whatever is asked for.
		if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(j.pipe)}}, 0); ready > 0 {
			j.close()
		}
	}
}

func (j *job) exit(status int) {
	_, _ = unix.Write(j.pipe, fmt.Appendln(nil, status)) // fails only if it has just been killed
	j.close()
}

func (j *job) close() {
	if j.running() {
		_ = unix.Close(j.pipe)
		j.over = true
	}
}

// runningJob returns the oldest running job for which match is true, or nil.
func (u *user) runningJob(match func(*job) bool) *job {
	for _, j := range u.jobs {
		if j.running() && match(j) {
			return j
		}
	}
	return nil
}

func anyJob(*job) bool { return true }
