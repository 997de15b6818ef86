// Package artwork draws nodbar's icons at any size. Each is built from distance
// functions in a unit square, so that small sizes are drawn and not scaled down.
package artwork

import (
	"image"
	"image/color"
	"math"
)

// A shape gives a point's distance from its edge, negative inside.
type shape func(x, y float64) float64

func disc(cx, cy, r float64) shape {
	return func(x, y float64) float64 { return math.Hypot(x-cx, y-cy) - r }
}

func box(left, top, right, bottom, radius float64) shape {
	return func(x, y float64) float64 {
		dx := math.Abs(x-(left+right)/2) - (right-left)/2 + radius
		dy := math.Abs(y-(top+bottom)/2) - (bottom-top)/2 + radius
		return math.Hypot(max(dx, 0), max(dy, 0)) + min(max(dx, dy), 0) - radius
	}
}

// line is a stroke with round ends through the points x0, y0, x1, y1, ….
func line(width float64, p ...float64) shape {
	return func(x, y float64) float64 {
		d := math.Inf(1)
		for i := 0; i+3 < len(p); i += 2 {
			px, py, vx, vy := x-p[i], y-p[i+1], p[i+2]-p[i], p[i+3]-p[i+1]
			t := clamp((px*vx + py*vy) / (vx*vx + vy*vy))
			d = min(d, math.Hypot(px-t*vx, py-t*vy))
		}
		return d - width/2
	}
}

// triangle takes its corners clockwise, and rounds them outwards by radius.
func triangle(radius, ax, ay, bx, by, cx, cy float64) shape {
	edge := line(0, ax, ay, bx, by, cx, cy, ax, ay)
	return func(x, y float64) float64 {
		side := func(x0, y0, x1, y1 float64) bool { return (x1-x0)*(y-y0) >= (y1-y0)*(x-x0) }
		if side(ax, ay, bx, by) && side(bx, by, cx, cy) && side(cx, cy, ax, ay) {
			return -edge(x, y) - radius
		}
		return edge(x, y) - radius
	}
}

// arc runs clockwise round the centre, in turns from twelve o'clock.
func arc(width, r, from, to float64) shape {
	const steps = 32
	var p []float64
	for i := range steps + 1 {
		sin, cos := math.Sincos(2 * math.Pi * (from + (to-from)*float64(i)/steps))
		p = append(p, .5+r*sin, .5-r*cos)
	}
	return line(width, p...)
}

func (s shape) outline(width float64) shape {
	return func(x, y float64) float64 { return math.Abs(s(x, y)+width/2) - width/2 }
}

func (s shape) plus(t shape) shape {
	return func(x, y float64) float64 { return min(s(x, y), t(x, y)) }
}

func (s shape) minus(t shape) shape {
	return func(x, y float64) float64 { return max(s(x, y), -t(x, y)) }
}

func (s shape) within(t shape) shape {
	return func(x, y float64) float64 { return max(s(x, y), t(x, y)) }
}

func (s shape) lowered(by float64) shape {
	return func(x, y float64) float64 { return s(x, y-by) }
}

func clamp(v float64) float64 { return min(max(v, 0), 1) }

// A layer fills a shape with a vertical gradient; blur widens its edge.
type layer struct {
	shape       shape
	top, bottom color.NRGBA
	blur        float64
}

func flat(s shape, c color.NRGBA) layer { return layer{shape: s, top: c, bottom: c} }

func rgb(v uint32) color.NRGBA { return color.NRGBA{uint8(v >> 16), uint8(v >> 8), uint8(v), 255} }

func paint(size int, layers ...layer) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, size, size))
	pixel := 1 / float64(size)
	for row := range size {
		for col := range size {
			x, y := (float64(col)+.5)*pixel, (float64(row)+.5)*pixel
			mix := func(top, bottom uint8) float64 { return float64(top)*(1-y) + float64(bottom)*y }
			var r, g, b, a float64
			for _, l := range layers {
				cover := clamp(.5 - l.shape(x, y)/max(pixel, l.blur))
				if l.blur > 0 {
					cover *= cover * (3 - 2*cover)
				}
				cover *= mix(l.top.A, l.bottom.A) / 255
				r += (mix(l.top.R, l.bottom.R) - r) * cover
				g += (mix(l.top.G, l.bottom.G) - g) * cover
				b += (mix(l.top.B, l.bottom.B) - b) * cover
				a += (1 - a) * cover
			}
			if a > 0 {
				img.SetNRGBA(col, row, color.NRGBA{uint8(r/a + .5), uint8(g/a + .5), uint8(b/a + .5), uint8(a*255 + .5)})
			}
		}
	}
	return img
}
