package linux

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"strconv"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/assets"
)

// iconPNG gives the app's own icon for no state.
func iconPNG(icon desktop.Icon) []byte {
	name := assets.Icon(icon)
	if icon == desktop.NeedsInput {
		name = assets.NeedsInput
	}
	if data := name.Colored(); data != nil {
		return data
	}
	return assets.AppIcon()
}

func iconImage(icon desktop.Icon) *image.NRGBA {
	decoded, err := png.Decode(bytes.NewReader(iconPNG(icon)))
	if err != nil {
		panic(err) // The images are built in.
	}
	img := image.NewNRGBA(decoded.Bounds())
	draw.Draw(img, img.Rect, decoded, image.Point{}, draw.Src)
	return img
}

// trayImage has the count drawn on it, since a tray icon has no text beside it.
func trayImage(icon desktop.Icon, count int) []byte {
	img := iconImage(icon)
	if count > 0 {
		drawBadge(img, count)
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
	_ = png.Encode(&b, wide) // Memory takes every write.
	return b.Bytes()
}

// drawBadge puts a dark number on a white disc in the lower right corner.
func drawBadge(img *image.NRGBA, count int) {
	text := strconv.Itoa(count)
	if count > 9 {
		text = "+"
	}
	ink := color.NRGBA{R: 27, G: 31, B: 59, A: 255}
	radius := float64(img.Rect.Dx()) * .3
	centre := float64(img.Rect.Dx()) - radius
	disc := func(r float64, fill color.Color) {
		mask := image.NewAlpha(img.Rect)
		for i := range mask.Pix {
			distance := math.Hypot(float64(i%mask.Stride)+.5-centre, float64(i/mask.Stride)+.5-centre)
			mask.Pix[i] = uint8(255 * min(max(r-distance+.5, 0), 1))
		}
		draw.DrawMask(img, img.Rect, image.NewUniform(fill), image.Point{}, mask, image.Point{}, draw.Over)
	}
	disc(radius, ink)
	disc(radius*.9, color.White)

	typeface, err := opentype.Parse(gobold.TTF)
	if err != nil {
		panic(err) // The font is built in.
	}
	sized, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: radius * 1.7, DPI: 72}) // It never fails.
	bounds, _ := font.BoundString(sized, text)
	middle := fixed.Int26_6(centre * 64)
	pen := font.Drawer{Dst: img, Src: image.NewUniform(ink), Face: sized,
		Dot: fixed.Point26_6{X: middle - (bounds.Min.X+bounds.Max.X)/2, Y: middle - (bounds.Min.Y+bounds.Max.Y)/2}}
	pen.DrawString(text)
}
