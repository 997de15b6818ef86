// Package assets holds the files that are built into nodbar: its icons, and the
// plugins for agents that load JavaScript.
package assets

import (
	"embed"
	"fmt"
)

//go:generate go run ../scripts/icons icons

//go:embed icons/*.png
var icons embed.FS

// An Icon stands for a state. Icons differ in shape, not only in colour.
type Icon string

// The status icons.
const (
	Idle        Icon = "idle"
	Running     Icon = "running"
	NeedsInput  Icon = "needs-input"
	Finished    Icon = "finished"
	Asks        Icon = "asks"
	Failed      Icon = "failed"
	Interrupted Icon = "interrupted"
	Offline     Icon = "offline"
)

// Icons lists every status icon.
func Icons() []Icon {
	return []Icon{Idle, Running, NeedsInput, Finished, Asks, Failed, Interrupted, Offline}
}

// Mark is the icon's simpler form, for a row of them.
func (i Icon) Mark() Icon { return i + "-mark" }

// Template returns a macOS template image, 18 points square or 12 for a mark, as a PNG of scale 1 or 2.
// It is nil for an unknown icon.
func (i Icon) Template(scale int) []byte {
	if scale > 1 {
		return iconFile(string(i) + "-template@2x")
	}
	return iconFile(string(i) + "-template")
}

// Colored returns a 64-pixel PNG that reads on light and dark panels.
// It is nil for an unknown icon.
func (i Icon) Colored() []byte { return iconFile(string(i)) }

// Small is Colored at 32 pixels, in a few hundred bytes: a Linux panel reads every
// row's icon again whenever the menu gains or loses a row.
func (i Icon) Small() []byte { return iconFile(string(i) + "-small") }

// ColoredMark returns the icon's mark in its colour, as a PNG of 20, 30 or 43 pixels.
func (i Icon) ColoredMark(pixels int) []byte { return iconFile(fmt.Sprint(i.Mark(), "-", pixels)) }

// Badge returns a 64-pixel PNG that puts a count on an icon. From ten on, it shows a plus.
func Badge(count int) []byte { return iconFile(fmt.Sprint("badge-", min(count, 10))) }

// AppIcon returns the application's icon as a 256-pixel PNG.
func AppIcon() []byte { return iconFile("app") }

func iconFile(name string) []byte {
	data, _ := icons.ReadFile("icons/" + name + ".png") // The only error is an unknown name.
	return data
}
