package main

import (
	_ "embed"
	"fmt"
	"path/filepath"

	"github.com/nodbar/nodbar/assets"
)

//go:embed nodbar.desktop
var desktopEntry []byte

func linuxName(version, arch string) string { return fmt.Sprintf("nodbar-%s-linux-%s", version, arch) }

// linuxTarballs gives one for each architecture, laid out as a prefix, to be unpacked into ~/.local or /usr/local.
func linuxTarballs(version string) (map[string][]byte, error) {
	tarballs := map[string][]byte{}
	for _, arch := range architectures {
		files := []file{
			{"share/applications/nodbar.desktop", 0o644, desktopEntry},
			{"share/icons/hicolor/256x256/apps/nodbar.png", 0o644, assets.AppIcon()},
		}
		for _, p := range programs {
			binary, err := compile(p.pkg, "linux", arch, version)
			if err != nil {
				return nil, err
			}
			files = append(files, file{"bin/" + p.name, 0o755, binary})
		}
		var err error
		if tarballs[arch], err = tarball(linuxName(version, arch), files); err != nil {
			return nil, err
		}
	}
	return tarballs, nil
}

func writeLinux(version, out string, tarballs map[string][]byte) error {
	for _, arch := range architectures {
		if err := save(filepath.Join(out, linuxName(version, arch)+".tar.gz"), tarballs[arch]); err != nil {
			return err
		}
	}
	return nil
}
