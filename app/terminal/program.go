package terminal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/nodbar/nodbar/listener/proc"
	"github.com/nodbar/nodbar/listener/wire"
	"github.com/nodbar/nodbar/prefs/home"
)

// onMac is a variable so that tests on Linux can take the macOS paths.
var onMac = runtime.GOOS == "darwin"

var errNotInstalled = errors.New("not found")

func hasDesktop() bool {
	if onMac {
		return os.Getenv("SSH_CONNECTION") == ""
	}
	return os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
}

// A program is a command line's start, and where and how it runs.
type program struct {
	path  string
	args  []string
	env   []string
	dir   string
	input string
}

// searchPath lists where programs may be, although an app started at login has a bare PATH. It starts
// where the process like (if not 0) came from, since a client must be of its server's version.
func searchPath(like int) []string {
	var dirs, unique []string
	if args, _ := proc.Args(like); len(args) > 0 {
		dirs = append(dirs, filepath.Dir(args[0]))
	}
	vars, _ := proc.Environ(like, func(name string) bool { return name == "PATH" })
	dirs = slices.Concat(dirs, filepath.SplitList(vars["PATH"]), filepath.SplitList(os.Getenv("PATH")))
	for _, dir := range []string{".local/bin", "bin", ".cargo/bin", ".nix-profile/bin", ".pixi/bin", ".local/kitty.app/bin", ".local/share/mise/shims"} {
		dirs = append(dirs, filepath.Join(home.User(), dir))
	}
	dirs = append(dirs, "/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/home/linuxbrew/.linuxbrew/bin",
		"/etc/profiles/per-user/"+os.Getenv("USER")+"/bin", "/run/current-system/sw/bin", "/snap/bin", "/usr/bin", "/bin")
	for _, dir := range dirs {
		if _, err := os.Stat(dir); err == nil && filepath.IsAbs(dir) && !slices.Contains(unique, dir) {
			unique = append(unique, dir)
		}
	}
	return unique
}

func find(name string, like int) (program, error) {
	for _, dir := range searchPath(like) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return program{path: path}, nil
		}
	}
	return program{}, fmt.Errorf("the program %s was %w on PATH or in the usual folders", name, errNotInstalled)
}

func (p program) reading(input string) program {
	p.input = input
	return p
}

func (p program) command(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.path, slices.Concat(p.args, args)...)
	cmd.Dir = p.dir
	// If nodbar was started in a terminal, that terminal's variables would misdirect the program.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return wire.PlaceVariable(name) && name != "ZELLIJ_SOCKET_DIR"
	})
	if onMac && os.Getenv("LANG") == "" {
		cmd.Env = append(cmd.Env, "LANG=en_US.UTF-8")
	}
	cmd.Env = append(cmd.Env, p.env...)
	// With no controlling terminal, it neither talks to nodbar's nor dies with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// run returns what the program printed. An error holds its complaint.
func (p program) run(ctx context.Context, args ...string) (string, error) {
	var out, complaint bytes.Buffer
	cmd := p.command(ctx, args)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(p.input), &out, &complaint
	cmd.WaitDelay = time.Second // A server that it started may keep the pipes.
	err := cmd.Run()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return strings.TrimSuffix(out.String(), "\n"), nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s did not answer: %w", filepath.Base(p.path), ctx.Err())
	case complaint.Len() > 0:
		return "", errors.New(plain(complaint.String(), 300))
	}
	return "", fmt.Errorf("%s: %w", filepath.Base(p.path), err)
}

func (p program) do(ctx context.Context, args ...string) error {
	_, err := p.run(ctx, args...)
	return err
}

// start runs a terminal that is to outlive nodbar. The channel gets an error if it fails.
func (p program) start(args ...string) <-chan error {
	failed := make(chan error, 1)
	cmd := p.command(context.Background(), args)
	go func() {
		if err := cmd.Run(); err != nil {
			failed <- fmt.Errorf("%s: %w", p.path, err)
		}
	}()
	return failed
}

// plain makes one line of at most limit characters, with none that a terminal would act on.
func plain(text string, limit int) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, " "), func(r rune) bool { return r <= ' ' || r >= 0x7f && r <= 0x9f })
	line := []rune(strings.Join(words, " "))
	return string(line[:min(len(line), limit)])
}
