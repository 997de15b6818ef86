// Command icons draws the images that package assets embeds. Run it with
// "go generate ./assets".
package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"

	"github.com/nodbar/nodbar/scripts/internal/artwork"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: icons FOLDER")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "icons:", err)
		os.Exit(1)
	}
}

func images() map[string]image.Image {
	all := map[string]image.Image{"app.png": artwork.App(256)}
	for _, s := range artwork.States() {
		all[s.Name+"-template.png"] = s.Template(18)
		all[s.Name+"-template@2x.png"] = s.Template(36)
		all[s.Name+".png"] = s.Colored(64)
		all[s.Name+"-small.png"] = s.Paletted(32)
		all[s.Name+"-mark-template.png"] = s.MarkTemplate(12)
		all[s.Name+"-mark-template@2x.png"] = s.MarkTemplate(24)
		for _, size := range []int{20, 30, 43} { // those of a Linux tray's grid
			all[fmt.Sprint(s.Name, "-mark-", size, ".png")] = s.ColoredMark(size)
		}
	}
	for i, badge := range artwork.Badges(64) {
		all[fmt.Sprint("badge-", i+1, ".png")] = badge
	}
	return all
}

func write(dir string) error {
	for name, img := range images() {
		var b bytes.Buffer
		if err := png.Encode(&b, img); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), b.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}
