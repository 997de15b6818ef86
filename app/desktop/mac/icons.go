package mac

import (
	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/cocoa"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/objc"
	"github.com/nodbar/nodbar/assets"
)

// look is how a state is drawn: by nodbar's own picture in the menu bar, and by an SF Symbol in a row.
type look struct {
	picture assets.Icon
	symbol  string
	spoken  string
}

var looks = map[desktop.Icon]look{
	desktop.Idle:        {assets.Idle, "circle", "Idle"},
	desktop.Running:     {assets.Running, "ellipsis.circle", "Running"},
	desktop.NeedsInput:  {assets.NeedsInput, "exclamationmark.bubble.fill", "Needs input"},
	desktop.Finished:    {assets.Finished, "checkmark.circle", "Finished"},
	desktop.Failed:      {assets.Failed, "xmark.octagon", "Failed"},
	desktop.Interrupted: {assets.Interrupted, "pause.circle", "Interrupted"},
	desktop.Offline:     {assets.Offline, "wifi.slash", "Offline"},
}

// templateImage has one picture for plain screens and one for Retina. The system tints it to suit the menu bar.
func templateImage(icon desktop.Icon) objc.ID {
	look, ok := looks[icon]
	if !ok {
		look = looks[desktop.Idle]
	}
	size := cocoa.Size{W: 18, H: 18}
	image := cocoa.NSImage.New(size)
	for scale := 1; scale <= 2; scale++ {
		png := look.picture.Template(scale)
		bitmap := cocoa.NSBitmapImageRep.With(cocoa.NSData.With(png, uint(len(png))))
		cocoa.NSImageRep.SetSize(bitmap, size)
		cocoa.NSImage.Add(image, bitmap)
	}
	cocoa.NSImage.SetTemplate(image, true)
	return image
}

func symbolImage(icon desktop.Icon) objc.ID {
	look, ok := looks[icon]
	if !ok {
		return 0
	}
	return cocoa.NSImage.Symbol(look.symbol, look.spoken)
}
