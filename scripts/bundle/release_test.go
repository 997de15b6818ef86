//go:build e2e

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// standIn is each program that the script runs. It logs its call, and makes the files that the real one would.
const standIn = `#!/bin/sh
call="${0##*/} $*"
echo "$call" >>calls
case $call in
"${FAILING:-none}"*) exit 1 ;;
go*)
	mkdir -p dist/nodbar.app
	for name in macos.zip linux-amd64.tar.gz linux-arm64.tar.gz; do echo "built $name" >"dist/nodbar-$4-$name"; done ;;
ditto*) cp calls "$5" ;;
esac
`

const downloads = "https://example.com/nodbar/releases/download/v1.2.3"

// release runs a copy of the script, and returns its folder, output and exit status.
func release(t *testing.T, env []string, args ...string) (root, output string, status int) {
	root = t.TempDir()
	must(t, os.Mkdir(filepath.Join(root, "scripts"), 0o755))
	script := filepath.Join(root, "scripts", "release.sh")
	must(t, os.WriteFile(script, read(t, "../release.sh"), 0o755))
	tools := t.TempDir()
	for _, name := range []string{"go", "codesign", "ditto", "xcrun", "spctl"} {
		must(t, os.WriteFile(filepath.Join(tools, name), []byte(standIn), 0o755))
	}
	cmd := exec.Command(script, args...)
	cmd.Env = append(env, "PATH="+tools+":/usr/bin:/bin")
	out, _ := cmd.CombinedOutput()
	return root, string(out), cmd.ProcessState.ExitCode()
}

var identity = []string{"NODBAR_SIGN_IDENTITY=Developer ID Application: Test", "NODBAR_NOTARY_PROFILE=notary"}

// readCask has Ruby evaluate the cask, and print each stanza.
const readCask = `
class Cask
  def version(v = nil) = v ? (puts "version #{v}"; @version = v) : @version
  def appdir = "/Applications"
  def method_missing(name, *args) = puts("#{name} #{args.flat_map { |a| a.is_a?(Hash) ? a.to_a : a }.join(" ")}")
end
def cask(name, &body) = Cask.new.instance_eval(&body)
load ARGV[0]
`

func TestASignedRelease(t *testing.T) {
	root, output, status := release(t, identity, "v1.2.3", downloads+"/")
	if status != 0 {
		t.Fatal(output)
	}
	const sign = "codesign --force --timestamp --options runtime --sign Developer ID Application: Test "
	calls := read(t, filepath.Join(root, "calls"))
	equal(t, "calls", strings.Split(strings.TrimSpace(string(calls)), "\n"), []string{
		"go run ./scripts/bundle -version 1.2.3",
		sign + "--identifier app.nodbar.hook dist/nodbar.app/Contents/MacOS/nodbar-hook",
		sign + "--entitlements scripts/bundle/nodbar.entitlements dist/nodbar.app",
		"codesign --verify --deep --strict dist/nodbar.app",
		"ditto -c -k --keepParent dist/nodbar.app dist/notarize.zip",
		"xcrun notarytool submit dist/notarize.zip --keychain-profile notary --wait",
		"xcrun stapler staple dist/nodbar.app",
		"spctl --assess --type execute dist/nodbar.app",
		"ditto -c -k --keepParent dist/nodbar.app dist/nodbar-1.2.3-macos.zip",
	})
	var sums string
	for _, name := range []string{"nodbar-1.2.3-macos.zip", "nodbar-1.2.3-linux-amd64.tar.gz", "nodbar-1.2.3-linux-arm64.tar.gz"} {
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(read(t, filepath.Join(root, "dist", name))), name)
	}
	equal(t, "checksums", string(read(t, filepath.Join(root, "dist", "SHA256SUMS"))), sums)

	cask := outside(t, "ruby", "-e", readCask, filepath.Join(root, "dist", "nodbar.rb"))
	for _, stanza := range []string{
		"version 1.2.3",
		fmt.Sprintf("sha256 %x", sha256.Sum256(calls)), // of the zip that was made after stapling
		"url " + downloads + "/nodbar-1.2.3-macos.zip",
		"homepage https://example.com/nodbar",
		"app nodbar.app",
		"binary /Applications/nodbar.app/Contents/MacOS/nodbar",
		"uninstall quit app.nodbar",
	} {
		if !strings.Contains(cask, stanza+"\n") {
			t.Errorf("the cask lacks %q:\n%s", stanza, cask)
		}
	}
}

func TestAReleaseWithNoIdentitySaysSo(t *testing.T) {
	root, output, status := release(t, nil, "1.2.3", downloads)
	if status != 0 || !strings.Contains(output, "Gatekeeper") {
		t.Fatalf("status %d: %s", status, output)
	}
	equal(t, "calls", string(read(t, filepath.Join(root, "calls"))), "go run ./scripts/bundle -version 1.2.3\n")
	if cask := read(t, filepath.Join(root, "dist", "nodbar.rb")); !strings.Contains(string(cask), fmt.Sprintf("%x", sha256.Sum256([]byte("built macos.zip\n")))) {
		t.Errorf("the cask is not of the built zip:\n%s", cask)
	}
}

func TestAFailedReleaseLeavesNothingToPublish(t *testing.T) {
	for _, c := range []struct {
		env    []string
		args   []string
		status int
	}{
		{append(identity, "FAILING=xcrun stapler"), []string{"1.2.3", downloads}, 1},
		{append(identity, "FAILING=codesign"), []string{"1.2.3", downloads}, 1},
		{identity[:1:1], []string{"1.2.3", downloads}, 2},
		{nil, []string{"1.2.3"}, 2},
		{nil, []string{`1.2.3"`, downloads}, 2},
		{nil, []string{"1.2.3", "http://example.com"}, 2},
		{nil, []string{"1.2.3", downloads + "#{exit}"}, 2},
	} {
		root, output, status := release(t, c.env, c.args...)
		zips, _ := filepath.Glob(filepath.Join(root, "dist", "*.zip"))
		casks, _ := filepath.Glob(filepath.Join(root, "dist", "*.rb"))
		left := append(zips, casks...)
		if status != c.status || len(left) > 0 {
			t.Errorf("%v %v: status %d, left %v: %s", c.env, c.args, status, left, output)
		}
	}
}
