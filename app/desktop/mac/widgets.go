package mac

import (
	"math"
	"sync"

	"github.com/nodbar/nodbar/app/desktop/mac/internal/cocoa"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/objc"
)

// Views are placed by frame, from the top down. Sizes are in points.
const (
	margin      = 20.0
	gap         = 8.0
	fieldHeight = 24.0
	textSize    = 13.0
	smallSize   = 11.0
	// unbounded is a height that no text reaches, and that AppKit still computes with.
	unbounded = 1e9
)

var topDownView = sync.OnceValue(func() objc.ID {
	return objc.Define("NodbarTopDownView", "NSView", (&cocoa.ViewOverrides{IsFlipped: func(objc.ID) bool { return true }}).Table())
})

// newBox returns an empty view whose origin is its top left corner.
func newBox() objc.ID { return objc.New(topDownView()) }

func addLabel(parent objc.ID, text string, font, color objc.ID) objc.ID {
	label := cocoa.NSTextField.New(cocoa.Rect{})
	cocoa.NSTextField.SetEditable(label, false)
	cocoa.NSTextField.SetSelectable(label, false)
	cocoa.NSTextField.SetBezeled(label, false)
	cocoa.NSTextField.SetDrawsBackground(label, false)
	cocoa.NSTextField.SetColor(label, color)
	cocoa.NSCell.SetWraps(cocoa.NSControl.Cell(label), true)
	cocoa.NSControl.SetFont(label, font)
	cocoa.NSControl.SetText(label, text)
	cocoa.NSView.Add(parent, label)
	return label
}

func addField(parent objc.ID, placeholder, text string) objc.ID {
	field := cocoa.NSTextField.New(cocoa.Rect{})
	cocoa.NSCell.SetWraps(cocoa.NSControl.Cell(field), false)
	cocoa.NSCell.SetScrollable(cocoa.NSControl.Cell(field), true)
	cocoa.NSControl.SetFont(field, cocoa.NSFont.System(textSize))
	cocoa.NSControl.SetText(field, text)
	cocoa.NSTextField.SetPlaceholder(field, placeholder)
	cocoa.NSView.SetSpoken(field, placeholder)
	cocoa.NSView.Add(parent, field)
	return field
}

func addButton(parent objc.ID, title string, target objc.ID) objc.ID {
	button := cocoa.NSButton.New(cocoa.Rect{})
	cocoa.NSButton.SetTitle(button, title)
	cocoa.NSControl.SetFont(button, cocoa.NSFont.System(textSize))
	cocoa.NSControl.SetTarget(button, target)
	cocoa.NSControl.SetAction(button, act)
	cocoa.NSView.Add(parent, button)
	return button
}

// placeLabel wraps a label to a width, and returns its height, which is at most limit.
func placeLabel(label objc.ID, x, y, width, limit float64) float64 {
	var height float64
	if cocoa.NSControl.Text(label) != "" {
		height = min(limit, math.Ceil(cocoa.NSCell.SizeWithin(cocoa.NSControl.Cell(label), cocoa.Rect{W: width, H: unbounded}).H))
	}
	cocoa.NSView.SetFrame(label, cocoa.Rect{X: x, Y: y, W: width, H: height})
	return height
}

func naturalWidth(control objc.ID) float64 {
	return math.Ceil(cocoa.NSCell.Size(cocoa.NSControl.Cell(control)).W)
}
