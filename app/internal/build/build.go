// Package build tells which nodbar this is.
package build

import (
	"cmp"
	"runtime/debug"
	"strings"
	"sync"
)

// version is set by the linker in a release.
var version string

// Version is the release that this binary was built from. That of an untagged build names its commit.
func Version() string { return cmp.Or(version, versionOf(buildInfo())) }

// Commit is the start of the commit's hash, or "" if the build did not record it.
func Commit() string { return commitOf(buildInfo()) }

// buildInfo is parsed once, since every snapshot has the version.
var buildInfo = sync.OnceValue(func() *debug.BuildInfo {
	info, _ := debug.ReadBuildInfo()
	return info
})

func versionOf(info *debug.BuildInfo) string {
	if info != nil && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	if commit := commitOf(info); commit != "" {
		return "dev-" + commit
	}
	return "dev"
}

func commitOf(info *debug.BuildInfo) string {
	if info == nil {
		return ""
	}
	var hash, changed string
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			hash = setting.Value[:min(len(setting.Value), 12)]
		case setting.Key == "vcs.modified" && setting.Value == "true":
			changed = "-dirty"
		}
	}
	return hash + changed
}
