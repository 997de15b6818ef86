package changes

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/nodbar/nodbar/agents/plaintext"
	"github.com/nodbar/nodbar/listener/repo"
	"github.com/nodbar/nodbar/prefs/home"
)

// maxListing is the most bytes that git may print as a list of files.
const maxListing = 4 << 20

var errTooMany = fmt.Errorf("more than %d files differ from the last commit", maxFiles)

// harmlessSettings are those of the user's and the repository's that git is given. None names a program.
const harmlessSettings = `^(core\.(filemode|ignorecase|symlinks|autocrlf|eol|precomposeunicode|trustctime|checkstat|excludesfile|sparsecheckout|sparsecheckoutcone)|index\.sparse)$`

// A reader runs git on a worktree through a temporary git folder that borrows only the
// repository's index and objects. So git sees no config, hook, remote or filter of the repository's.
type reader struct {
	root string
	// head is the commit that is checked out, or "" before the first one.
	head     string
	folder   string
	settings []string
	env      []string
}

func openReader(ctx context.Context, tree repo.Worktree) (*reader, error) {
	// These two commands only read references and config files.
	user := []string{"HOME=" + home.User(), "XDG_CONFIG_HOME=" + os.Getenv("XDG_CONFIG_HOME")}
	head, err := output(command(ctx, tree.Root, user, "rev-parse", "--quiet", "--verify", "HEAD"))
	if err != nil && !foundNothing(err) {
		return nil, err
	}
	config, err := output(command(ctx, tree.Root, user, "config", "--null", "--get-regexp", harmlessSettings+`|^extensions\.objectformat$`))
	if err != nil && !foundNothing(err) {
		return nil, err
	}
	r := &reader{root: tree.Root, head: strings.TrimSpace(head)}
	ignore := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home.User(), ".config")), "git", "ignore")
	r.settings = []string{"-c", "core.excludesfile=" + ignore}
	format := ""
	for _, setting := range fields(config) {
		switch key, value, hasValue := strings.Cut(setting, "\n"); {
		case key == "extensions.objectformat" && value == "sha256":
			format = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
		case key == "extensions.objectformat":
		case hasValue:
			r.settings = append(r.settings, "-c", key+"="+home.Untilde(value))
		default:
			r.settings = append(r.settings, "-c", key)
		}
	}
	if r.folder, err = os.MkdirTemp("", "nodbar-git-"); err != nil {
		return nil, err
	}
	r.env = []string{
		"GIT_DIR=" + r.folder, "GIT_WORK_TREE=" + tree.Root, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_INDEX_FILE=" + filepath.Join(tree.GitDir, "index"), "GIT_OBJECT_DIRECTORY=" + filepath.Join(tree.CommonDir, "objects"),
	}
	if err := r.furnish(tree, format); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// furnish makes the temporary folder a repository.
func (r *reader) furnish(tree repo.Worktree, config string) error {
	files := map[string][]byte{"HEAD": []byte(cmp.Or(r.head, "ref: refs/heads/unborn") + "\n"), "config": []byte(config)}
	borrowed := map[string]string{"info/exclude": tree.CommonDir, "shallow": tree.CommonDir, "info/sparse-checkout": tree.GitDir}
	entries, _ := os.ReadDir(tree.GitDir) // If it can't be read, git says so.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "sharedindex.") {
			borrowed[entry.Name()] = tree.GitDir
		}
	}
	for name, from := range borrowed {
		if data, err := readRegular(filepath.Join(from, name), 256<<20); err == nil {
			files[name] = data
		}
	}
	err := errors.Join(os.Mkdir(filepath.Join(r.folder, "refs"), 0o700), os.Mkdir(filepath.Join(r.folder, "info"), 0o700))
	for name, data := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(r.folder, name), data, 0o600))
	}
	return err
}

func (r *reader) close() { os.RemoveAll(r.folder) }

func (r *reader) git(ctx context.Context, args ...string) *exec.Cmd {
	return command(ctx, r.root, r.env, append(r.settings[:len(r.settings):len(r.settings)], args...)...)
}

// uncommitted lists the files that may differ from the commit, tracked ones first. Ignored files are left out.
func (r *reader) uncommitted(ctx context.Context) (paths []string, err error) {
	listing, err := output(r.git(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"))
	for _, entry := range fields(listing) {
		paths = append(paths, entry[min(len("XY "), len(entry)):])
	}
	if len(paths) > maxFiles {
		return nil, errTooMany
	}
	return paths, err
}

// commitAt gives the commit that was checked out at a moment. That is the head, unless the moment is long past, as after a restart of the app.
func (r *reader) commitAt(ctx context.Context, at time.Time) (string, error) {
	if r.head == "" || time.Since(at) < time.Second {
		return r.head, nil
	}
	commit, err := output(r.git(ctx, "rev-list", "--first-parent", "--max-count=1", fmt.Sprintf("--min-age=%d", at.Unix()), r.head, "--"))
	return cmp.Or(strings.TrimSpace(commit), r.head), err
}

// committed lists the files in the commits that were made between two snapshots. Older ones, which a pull or a checkout brings, do not count.
func (r *reader) committed(ctx context.Context, since, until *snapshot) ([]string, error) {
	if until.Commit == since.Commit || until.Commit == "" {
		return nil, nil
	}
	args := []string{"log", "--format=", "--name-only", "-z", "--no-renames", "--root", fmt.Sprintf("--max-age=%d", since.At.Unix()), until.Commit}
	if since.Commit != "" {
		args = append(args, "^"+since.Commit)
	}
	listing, err := output(r.git(ctx, append(args, "--")...))
	return fields(listing), err
}

// command runs git with none of this process's git variables, and with no lock.
func command(ctx context.Context, dir string, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-pager", "--no-optional-locks"}, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, append([]string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}, env...), time.Second
	return cmd
}

// findGit fails if git is not installed. On a Mac, /usr/bin/git is then a stub that opens a dialog.
func findGit(ctx context.Context) error {
	path, err := exec.LookPath("git")
	if err == nil && runtime.GOOS == "darwin" && path == "/usr/bin/git" {
		err = exec.CommandContext(ctx, "/usr/bin/xcode-select", "--print-path").Run()
	}
	if err != nil {
		return errors.New("git is not installed")
	}
	return nil
}

func output(cmd *exec.Cmd) (string, error) { return outputUpTo(cmd, maxListing) }

var errTooLong = errors.New("git printed more than nodbar reads")

func outputUpTo(cmd *exec.Cmd, limit int64) (string, error) {
	var out []byte
	err := stream(cmd, func(from io.Reader) (err error) {
		if out, err = io.ReadAll(io.LimitReader(from, limit+1)); int64(len(out)) > limit {
			return errTooLong
		}
		return err
	})
	return string(out), err
}

// stream hands a command's output to read, and stops the command if that fails. Git keeps the app's
// priority: at a lower one, a busy machine makes a scan so late that changes go to the wrong turn.
func stream(cmd *exec.Cmd, read func(io.Reader) error) error {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("starting git: %w", err)
	}
	if err := read(out); err != nil {
		_ = cmd.Process.Kill() // It fails only if git has exited.
		_ = cmd.Wait()
		return err
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("git: %s (%w)", plaintext.Excerpt(complaint.String(), 200), err)
	}
	return nil
}

// foundNothing recognises exit status 1, which several git commands use for a plain "no".
func foundNothing(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

func fields(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}

// readRegular reads the start of a file. A pipe in its place holds nothing up.
func readRegular(path string, limit int64) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return io.ReadAll(io.LimitReader(file, limit))
}
