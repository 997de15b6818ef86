package main

import (
	_ "embed"
	"fmt"
	"path/filepath"

	"github.com/nodbar/nodbar/assets"
)

//go:embed nodbar.desktop
var desktopEntry []byte

// buildLinux lays each tarball out as a prefix, to be unpacked into ~/.local or /usr/local.
func buildLinux(version, out string) error {
	for _, arch := range architectures {
		files := []file{
			{"share/applications/nodbar.desktop", 0o644, desktopEntry},
			{"share/icons/hicolor/256x256/apps/nodbar.png", 0o644, assets.AppIcon()},
		}
		for _, p := range programs {
			binary, err := compile(p.pkg, "linux", arch, version)
			if err != nil {
				return err
			}
			files = append(files, file{"bin/" + p.name, 0o755, binary})
		}
		top := fmt.Sprintf("nodbar-%s-linux-%s", version, arch)
		if err := writeTarball(filepath.Join(out, top+".tar.gz"), top, files); err != nil {
			return err
		}
	}
	return nil
}
