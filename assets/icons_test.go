package assets

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"testing"
)

func decodeIcon(t *testing.T, data []byte, size int) []color.NRGBA {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	if img.Bounds() != image.Rect(0, 0, size, size) {
		t.Fatalf("bounds are %v, want %d square", img.Bounds(), size)
	}
	var pixels []color.NRGBA
	for i := range size * size {
		pixels = append(pixels, color.NRGBAModel.Convert(img.At(i%size, i/size)).(color.NRGBA))
	}
	return pixels
}

func TestTemplatesAreBlackAndDifferInShape(t *testing.T) {
	blackAndDifferent(t, Icons(), 18)
	var marks []Icon
	for _, icon := range Icons() {
		marks = append(marks, icon.Mark())
	}
	blackAndDifferent(t, marks, 12)
}

func blackAndDifferent(t *testing.T, icons []Icon, points int) {
	for scale := 1; scale <= 2; scale++ {
		seen := map[Icon][]color.NRGBA{}
		for _, icon := range icons {
			pixels := decodeIcon(t, icon.Template(scale), points*scale)
			for _, p := range pixels {
				if p.R|p.G|p.B != 0 {
					t.Fatalf("%s has the colour %v", icon, p)
				}
			}
			for other, theirs := range seen {
				differ := 0
				for i, p := range pixels {
					if (p.A > 127) != (theirs[i].A > 127) {
						differ++
					}
				}
				if differ*10 < len(pixels) {
					t.Errorf("%s and %s differ in only %d of %d pixels", icon, other, differ, len(pixels))
				}
			}
			seen[icon] = pixels
		}
	}
}

// WCAG asks for a contrast of 3 to 1 for graphics.
func TestColoredIconsReadOnLightAndDarkPanels(t *testing.T) {
	luminance := func(c color.NRGBA) float64 {
		linear := func(v uint8) float64 { return math.Pow((float64(v)/255+.055)/1.055, 2.4) }
		return .2126*linear(c.R) + .7152*linear(c.G) + .0722*linear(c.B) + .05
	}
	light, dark := luminance(color.NRGBA{250, 250, 250, 255}), luminance(color.NRGBA{48, 48, 48, 255})
	for _, icon := range Icons() {
		solid := 0
		for _, p := range decodeIcon(t, icon.Colored(), 64) {
			if p.A < 255 {
				continue
			}
			solid++
			if l := luminance(p); light/l < 3 || l/dark < 3 {
				t.Fatalf("%s has contrast %.1f on light and %.1f on dark", icon, light/l, l/dark)
			}
		}
		if solid == 0 {
			t.Errorf("%s is empty", icon)
		}
	}
	decodeIcon(t, AppIcon(), 256)
}

func TestEveryIconHasItsSmallForms(t *testing.T) {
	for _, icon := range Icons() {
		decodeIcon(t, icon.Small(), 32)
		if size := len(icon.Small()); size > 400 {
			t.Errorf("a row's %s icon has %d bytes", icon, size)
		}
		for _, pixels := range []int{20, 30, 43} {
			decodeIcon(t, icon.ColoredMark(pixels), pixels)
		}
	}
}
