package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"image/png"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"howett.net/plist"

	"github.com/nodbar/nodbar/scripts/internal/artwork"
)

const bundleID = "app.nodbar"

// minimumSystem is the oldest macOS that the Go toolchain supports.
const minimumSystem = "12.0"

type infoPlist struct {
	CFBundleDevelopmentRegion      string
	CFBundleDisplayName            string
	CFBundleExecutable             string
	CFBundleIconFile               string
	CFBundleIdentifier             string
	CFBundleInfoDictionaryVersion  string
	CFBundleName                   string
	CFBundlePackageType            string
	CFBundleShortVersionString     string
	CFBundleVersion                string
	LSApplicationCategoryType      string
	LSMinimumSystemVersion         string
	LSUIElement                    bool
	NSAppleEventsUsageDescription  string
	NSHighResolutionCapable        bool
	NSLocalNetworkUsageDescription string
	NSPrincipalClass               string
	NSUserNotificationAlertStyle   string
}

func info(version string) ([]byte, error) {
	// Apple allows only numbers here. "nodbar --version" has the whole text.
	number := cmp.Or(regexp.MustCompile(`^\d+\.\d+(\.\d+)?`).FindString(version), "0.0.0")
	return plist.MarshalIndent(infoPlist{
		CFBundleDevelopmentRegion:      "en",
		CFBundleDisplayName:            "nodbar",
		CFBundleExecutable:             "nodbar",
		CFBundleIconFile:               "nodbar.icns",
		CFBundleIdentifier:             bundleID,
		CFBundleInfoDictionaryVersion:  "6.0",
		CFBundleName:                   "nodbar",
		CFBundlePackageType:            "APPL",
		CFBundleShortVersionString:     number,
		CFBundleVersion:                number,
		LSApplicationCategoryType:      "public.app-category.developer-tools",
		LSMinimumSystemVersion:         minimumSystem,
		LSUIElement:                    true,
		NSAppleEventsUsageDescription:  "nodbar asks your terminal to show the tab of the agent that you choose, to pass on your replies and to resume sessions.",
		NSHighResolutionCapable:        true,
		NSLocalNetworkUsageDescription: "nodbar connects to the hosts that you add, to show their agents, and to a notification server of your own.",
		NSPrincipalClass:               "NSApplication",
		NSUserNotificationAlertStyle:   "alert",
	}, plist.XMLFormat, "\t")
}

// buildMac signs from the inside out: the hook, then the list of resources that
// names it, then the main executable, whose signature covers that list.
func buildMac(version, out string, tarballs map[string][]byte) error {
	infoData, err := info(version)
	if err != nil {
		return err
	}
	icon, err := icns()
	if err != nil {
		return err
	}
	app, hook := programs[0], programs[1]
	hookBinary, hookHashes, err := signedUniversal(hook.pkg, version, seal{id: bundleID + ".hook"})
	if err != nil {
		return err
	}
	data := map[string][]byte{"Resources/nodbar.icns": icon}
	// "nodbar remote add" installs one of these on a Linux host.
	for arch, tarball := range tarballs {
		data["Resources/nodbar-linux-"+arch+".tar.gz"] = tarball
	}
	resources, err := codeResources(data, map[string][]cdHash{"MacOS/" + hook.name: hookHashes})
	if err != nil {
		return err
	}
	appBinary, _, err := signedUniversal(app.pkg, version, seal{id: bundleID, info: infoData, resources: resources})
	if err != nil {
		return err
	}
	files := []file{
		{"Contents/Info.plist", 0o644, infoData},
		{"Contents/PkgInfo", 0o644, []byte("APPL????")},
		{"Contents/MacOS/" + app.name, 0o755, appBinary},
		{"Contents/MacOS/" + hook.name, 0o755, hookBinary},
		{"Contents/_CodeSignature/CodeResources", 0o644, resources},
	}
	for _, name := range slices.Sorted(maps.Keys(data)) {
		files = append(files, file{"Contents/" + name, 0o644, data[name]})
	}
	if err := writeFolder(filepath.Join(out, "nodbar.app"), files); err != nil {
		return err
	}
	return writeZip(filepath.Join(out, "nodbar-"+version+"-macos.zip"), "nodbar.app", files)
}

// icns leaves out the 16- and 32-pixel types of scale 1: Finder draws PNG data
// in those as noise, and scales the others down well.
func icns() ([]byte, error) {
	chunk := func(kind string, data []byte) []byte {
		return append(binary.BigEndian.AppendUint32([]byte(kind), uint32(8+len(data))), data...)
	}
	var body []byte
	for _, image := range []struct {
		size  int
		kinds []string
	}{
		{32, []string{"ic11"}}, {64, []string{"ic12"}}, {128, []string{"ic07"}},
		{256, []string{"ic08", "ic13"}}, {512, []string{"ic09", "ic14"}}, {1024, []string{"ic10"}},
	} {
		var b bytes.Buffer
		if err := png.Encode(&b, artwork.App(image.size)); err != nil {
			return nil, err
		}
		for _, kind := range image.kinds {
			body = append(body, chunk(kind, b.Bytes())...)
		}
	}
	return chunk("icns", body), nil
}
