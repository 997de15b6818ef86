package linux

import (
	"image"
	"slices"
	"testing"

	"github.com/nodbar/nodbar/app/desktop"
)

func TestEveryMarkThatFitsIsDrawnInItsPlace(t *testing.T) {
	inked := func(img *image.NRGBA, place image.Rectangle) bool {
		for y := place.Min.Y; y < place.Max.Y; y++ {
			for x := place.Min.X; x < place.Max.X; x++ {
				if img.NRGBAAt(x, y).A > 0 {
					return true
				}
			}
		}
		return false
	}
	for _, c := range []struct {
		first                   desktop.Icon
		marks, unmarked, places int // the places that have a mark, or the plus
	}{
		{desktop.NeedsInput, 2, 0, 2}, {desktop.NeedsInput, 4, 0, 4}, {desktop.NeedsInput, 5, 0, 5}, {desktop.NeedsInput, 8, 0, 6},
		{desktop.Running, 8, 0, 8}, {desktop.Running, 8, 17, 9},
	} {
		img := marksImage(append([]desktop.Icon{c.first}, slices.Repeat([]desktop.Icon{desktop.Running}, c.marks-1)...), c.unmarked)
		places := slices.DeleteFunc(markPlaces(c.marks, c.first == desktop.NeedsInput), func(place image.Rectangle) bool { return !inked(img, place) })
		if len(places) != c.places {
			t.Errorf("%+v: %d places are drawn in", c, len(places))
		}
	}
}

func TestEachCountToNineHasItsOwnImage(t *testing.T) {
	counts := map[string]int{}
	for count := range 12 {
		drawn := string(trayImage(&desktop.Menu{Icon: desktop.NeedsInput, Count: count}))
		if other, seen := counts[drawn]; seen != (count > 10) {
			t.Errorf("the image of %d is that of %d: %v", count, other, seen)
		}
		counts[drawn] = count
	}
}
