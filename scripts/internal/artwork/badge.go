package artwork

import "image"

// Badges draws the counts that cover an icon's lower right corner: 1 to 9, and then a plus for more.
func Badges(size int) (badges []*image.NRGBA) {
	const width = .125
	bowl := func(y, r, from, to float64) shape { return arc(width, r, from, to).lowered(y - .5) }
	// Each sign is drawn in a square that the badge's disc fills.
	signs := []shape{
		line(width, .39, .35, .53, .25, .53, .75),
		bowl(.39, .14, -.22, .37).plus(line(width, .6, .49, .36, .75, .65, .75)),
		bowl(.37, .12, -.2, .5).plus(bowl(.62, .13, 0, .71)),
		line(width, .57, .75, .57, .25, .31, .61, .68, .61),
		line(width, .62, .25, .4, .25, .39, .48).plus(bowl(.595, .155, -.12, .66)),
		bowl(.6, .15, 0, 1).plus(line(width, .37, .52, .53, .25)),
		line(width, .35, .26, .66, .26, .46, .76),
		bowl(.365, .115, 0, 1).plus(bowl(.615, .135, 0, 1)),
		bowl(.4, .15, 0, 1).plus(line(width, .63, .48, .47, .75)),
		line(width, .29, .5, .71, .5).plus(line(width, .5, .29, .5, .71)),
	}
	inCorner := func(s shape) shape {
		const share = .6
		return func(x, y float64) float64 { return share * s((x-1)/share+1, (y-1)/share+1) }
	}
	ink, white := rgb(0x1b1f3b), rgb(0xffffff)
	for _, sign := range signs {
		badges = append(badges, paint(size, flat(inCorner(disc(.5, .5, .5)), ink), flat(inCorner(disc(.5, .5, .45)), white), flat(inCorner(sign), ink)))
	}
	return badges
}
