package mac

import (
	"cmp"
	"slices"
)

// coverage is the parts of a document's height that have been on screen, sorted and apart.
type coverage []span

type span struct{ top, bottom float64 }

// slack forgives the rounding of scroll positions to pixels. It is far less than a line.
const slack = 1.5

func (c coverage) with(seen span) coverage {
	spans := append(slices.Clone(c), seen)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.top, b.top) })
	merged := spans[:1]
	for _, next := range spans[1:] {
		if last := &merged[len(merged)-1]; next.top <= last.bottom+slack {
			last.bottom = max(last.bottom, next.bottom)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// firstUnseen is how far down the document has been seen without a gap.
func (c coverage) firstUnseen() float64 {
	if len(c) == 0 || c[0].top > slack {
		return 0
	}
	return c[0].bottom
}
