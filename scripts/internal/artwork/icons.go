package artwork

import (
	"image"
	"image/color"
	"image/draw"
)

// A State is the drawing of one status icon.
type State struct {
	Name  string
	shape shape
	// mark is a simpler shape, which still reads at 12 points or less.
	mark shape
	// color is a mid tone, which stands out on both light and dark panels.
	color color.NRGBA
}

// pt is one point of an 18-point menu-bar icon. Straight edges fall on whole points.
const pt = 1.0 / 18

// States lists the status icons. Those that want attention are solid, the rest outlines.
func States() []State {
	terminal := box(1*pt, 2*pt, 17*pt, 16*pt, 3.5*pt).outline(1.5 * pt)
	prompt := line(1.5*pt, 5.2*pt, 6.6*pt, 7.8*pt, 9*pt, 5.2*pt, 11.4*pt).plus(line(1.5*pt, 9.8*pt, 11.4*pt, 12.8*pt, 11.4*pt))
	bubble := box(1*pt, 1*pt, 17*pt, 14*pt, 4*pt).plus(triangle(.6*pt, 5*pt, 13*pt, 9.5*pt, 13*pt, 5*pt, 16.9*pt))
	bang := line(2*pt, .5, 4.3*pt, .5, 7.7*pt).plus(disc(.5, 10.9*pt, 1.2*pt))
	tick := line(1.9*pt, 5.4*pt, 9.3*pt, 8*pt, 11.9*pt, 12.6*pt, 6.4*pt)
	cross := line(1.7*pt, 6.9*pt, 8.7*pt, 11.1*pt, 12.9*pt).plus(line(1.7*pt, 11.1*pt, 8.7*pt, 6.9*pt, 12.9*pt))
	slash := func(width float64) shape { return line(width, 2*pt, 1.5*pt, 16*pt, 16.5*pt) }
	grey := rgb(0x858b94)
	question := questionMark(1.9*pt, 2.6*pt, 6.4*pt)
	green := rgb(0x229a5b)
	return []State{
		{"idle", terminal.plus(prompt), disc(.5, .5, 1.9*markPt), grey},
		{
			"running", arc(1.8*pt, 7*pt, .07, .43).plus(arc(1.8*pt, 7*pt, .57, .93)).plus(triangle(.7*pt, 7.4*pt, 6.4*pt, 11.9*pt, .5, 7.4*pt, 11.6*pt)),
			arc(1.7*markPt, 4*markPt, .2, 1), rgb(0x3584e4),
		},
		{"needs-input", bubble.minus(bang), bubbleMark(), rgb(0xdb7400)},
		{"finished", disc(.5, .5, 8*pt).minus(tick), markLine(2.1, 1.8, 6.6, 4.6, 9.4, 10.2, 2.8), green},
		{"asks", box(1*pt, 1*pt, 17*pt, 17*pt, 3*pt).minus(question), questionMark(1.8*markPt, 2.5*markPt, 3.6*markPt), green},
		{
			"failed", triangle(1.8*pt, .5, 2.9*pt, 15.7*pt, 14.2*pt, 2.3*pt, 14.2*pt).minus(cross),
			triangle(markPt, .5, 1.8*markPt, 10.8*markPt, 10*markPt, 1.2*markPt, 10*markPt), rgb(0xe5484d),
		},
		{
			"interrupted", disc(.5, .5, 8*pt).outline(1.5 * pt).plus(box(6*pt, 6*pt, 12*pt, 12*pt, 1.2*pt)),
			box(2*markPt, 2*markPt, 10*markPt, 10*markPt, 1.5*markPt).outline(1.4 * markPt), grey,
		},
		{"offline", terminal.minus(slash(4 * pt)).plus(slash(1.5 * pt)), markLine(1.5, 2.5, 2, 9.5, 10), grey},
	}
}

// markPt is one point of a 12-point mark.
const markPt = 1.0 / 12

// markLine is line, in a mark's points.
func markLine(width float64, points ...float64) shape {
	for i := range points {
		points[i] *= markPt
	}
	return line(width*markPt, points...)
}

// questionMark has a hook of this radius, centred at this height.
func questionMark(width, r, y float64) shape {
	hook := arc(width, r, -.25, .4).lowered(y - .5)
	stem := line(width, .5+.588*r, y+.809*r, .5, y+1.25*r, .5, y+1.45*r)
	return hook.plus(stem).plus(disc(.5, y+2.75*r, .65*width))
}

func bubbleMark() shape {
	tail := triangle(.4*markPt, 3*markPt, 8*markPt, 6.6*markPt, 8*markPt, 3*markPt, 11.4*markPt)
	bang := markLine(1.6, 6, 2.3, 6, 4.5).plus(disc(.5, 7*markPt, .95*markPt))
	return box(0, 0, 1, 9*markPt, 2.8*markPt).plus(tail).minus(bang)
}

// MarkTemplate draws the mark in black, for macOS to tint.
func (s State) MarkTemplate(size int) *image.NRGBA { return paint(size, flat(s.mark, rgb(0))) }

// ColoredMark draws the mark in its own colour.
func (s State) ColoredMark(size int) *image.NRGBA { return paint(size, flat(s.mark, s.color)) }

// Template draws the icon in black, for macOS to tint.
func (s State) Template(size int) *image.NRGBA { return paint(size, flat(s.shape, rgb(0))) }

// Colored draws the icon in its own colour.
func (s State) Colored(size int) *image.NRGBA { return paint(size, flat(s.shape, s.color)) }

// Paletted is Colored in sixteen shades, which makes a much smaller file.
func (s State) Paletted(size int) *image.Paletted {
	var shades color.Palette
	for alpha := range uint8(16) {
		shades = append(shades, color.NRGBA{s.color.R, s.color.G, s.color.B, alpha * 17})
	}
	img := image.NewPaletted(image.Rect(0, 0, size, size), shades)
	draw.Draw(img, img.Rect, s.Colored(size), image.Point{}, draw.Src)
	return img
}

// App draws the application's icon: a menu bar, and under it a request that got its nod.
// The tile has the margins of macOS's icon grid.
func App(size int) *image.NRGBA {
	tile := box(.098, .098, .902, .902, .182)
	bar := box(0, 0, 1, .285, 0).within(tile)
	bubble := box(.225, .395, .775, .79, .105).plus(triangle(.014, .5, .325, .575, .41, .425, .41))
	tick := line(.068, .378, .598, .466, .684, .628, .505)
	shadow, glass := color.NRGBA{A: 90}, color.NRGBA{255, 255, 255, 34}
	return paint(size,
		layer{tile.lowered(.012), shadow, shadow, .05},
		layer{tile, rgb(0x39426b), rgb(0x11142a), 0},
		flat(bar, glass),
		flat(tile.outline(.004), glass),
		flat(disc(.365, .197, .034), rgb(0x5aa5ff)),
		flat(disc(.5, .197, .034), rgb(0xffb638)),
		flat(disc(.635, .197, .034), rgb(0x45d48a)),
		layer{bubble.lowered(.018), shadow, shadow, .06},
		layer{bubble, rgb(0xffe873), rgb(0xff7a0d), 0},
		flat(tick, rgb(0x1b1f3b)),
	)
}
