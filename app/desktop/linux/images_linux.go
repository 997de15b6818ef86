package linux

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"

	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/assets"
)

func assetOf(icon desktop.Icon) assets.Icon {
	if icon == desktop.NeedsInput {
		return assets.NeedsInput
	}
	return assets.Icon(icon)
}

// iconImage gives the app's own icon for no state.
func iconImage(icon desktop.Icon) *image.NRGBA {
	if data := assetOf(icon).Colored(); data != nil {
		return decode(data)
	}
	return decode(assets.AppIcon())
}

func decode(data []byte) *image.NRGBA {
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		panic(err) // The images are built in.
	}
	img := image.NewNRGBA(decoded.Bounds())
	draw.Draw(img, img.Rect, decoded, image.Point{}, draw.Src)
	return img
}

// marksSize is three times a usual tray's 22 pixels, so that marks fall on whole ones.
const marksSize = 66

// marksImage lays the marks out in a square, which is all that a tray gives. A plus in the last place stands for more sessions.
func marksImage(marks []desktop.Icon, unmarked int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, marksSize, marksSize))
	places := markPlaces(len(marks), !slices.Contains(calm, marks[0]))
	if len(marks) > len(places) || unmarked > 0 {
		marks = marks[:min(len(marks), len(places)-1)]
		grey, at := image.NewUniform(color.NRGBA{R: 133, G: 139, B: 148, A: 255}), places[len(marks)].Min
		for _, bar := range []image.Rectangle{image.Rect(1, 8, 19, 12), image.Rect(8, 1, 12, 19)} {
			draw.Draw(img, bar.Add(at), grey, image.Point{}, draw.Src)
		}
	}
	for i, icon := range marks {
		draw.Draw(img, places[i], decode(assetOf(icon).ColoredMark(places[i].Dx())), image.Point{}, draw.Src)
	}
	return img
}

// calm are the states that do not need the user.
var calm = []desktop.Icon{desktop.Idle, desktop.Running, desktop.Interrupted, desktop.Offline}

// markPlaces is a grid of two or three columns. In the finer one a mark is too
// small to catch the eye, so an urgent first mark takes four of its places.
func markPlaces(marks int, firstIsUrgent bool) (places []image.Rectangle) {
	columns, cell, gap := 2, 30, 6
	if marks > 4 {
		columns, cell, gap = 3, 20, 3
	}
	top := 0
	if marks <= 2 {
		top = (marksSize - cell) / 2
	}
	for i := range columns * columns {
		places = append(places, image.Rect(0, 0, cell, cell).Add(image.Pt(i%columns*(cell+gap), top+i/columns*(cell+gap))))
	}
	if columns == 3 && firstIsUrgent {
		return append([]image.Rectangle{places[0].Union(places[4]), places[2]}, places[5:]...)
	}
	return places
}

// trayImage has the count drawn on it, since a tray icon has no text beside it.
func trayImage(menu *desktop.Menu) []byte {
	var img *image.NRGBA
	switch {
	case len(menu.Marks) > 1:
		img = marksImage(menu.Marks, menu.Unmarked)
	case len(menu.Marks) == 1:
		img = iconImage(menu.Marks[0])
	default:
		img = iconImage(menu.Icon)
		if menu.Count > 0 {
			draw.Draw(img, img.Rect, decode(assets.Badge(menu.Count)), image.Point{}, draw.Over)
		}
	}
	// The library sends the low byte of each premultiplied 16-bit channel, which
	// gives soft edges random colours. So choose values whose low byte comes out right.
	wide := image.NewNRGBA64(img.Rect)
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			if c := img.NRGBAAt(x, y); c.A > 0 {
				alpha := uint32(c.A) * 0x101
				channel := func(v uint8) uint16 { return uint16((uint32(v)*0xffff + alpha - 1) / alpha) }
				wide.SetNRGBA64(x, y, color.NRGBA64{R: channel(c.R), G: channel(c.G), B: channel(c.B), A: uint16(alpha)})
			}
		}
	}
	var b bytes.Buffer
	// The library decodes it at once, so it is not worth compressing.
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&b, wide) // Memory takes every write.
	return b.Bytes()
}
