package mac

import (
	"cmp"
	"math"
	"strings"

	"github.com/nodbar/nodbar/app/desktop"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/cocoa"
	"github.com/nodbar/nodbar/app/desktop/mac/internal/objc"
)

// document is the part of a window that scrolls: the reason, the text and the questions.
// Nothing in it is cut short, and nothing runs off its side.
type document struct {
	view      objc.ID
	reason    objc.ID
	text      objc.ID // zero if there are no lines
	questions []*question
	padding   float64

	width, height float64
	seen          coverage
	read          bool // all of it has been on screen
}

func newDocument(review desktop.Review, padding float64, target objc.ID) *document {
	d := &document{view: newBox(), padding: padding}
	d.reason = addLabel(d.view, review.Reason, cocoa.NSFont.System(textSize), cocoa.NSColor.Label())
	if len(review.Lines) > 0 {
		cocoa.NSTextField.SetColor(d.reason, cocoa.NSColor.SecondaryLabel())
		d.text = addText(d.view, review.Lines)
	}
	for _, model := range review.Questions {
		d.questions = append(d.questions, addQuestion(d.view, model, target, len(review.Questions) == 1))
	}
	return d
}

func addText(parent objc.ID, lines []desktop.Line) objc.ID {
	view := cocoa.NSTextView.New(cocoa.Rect{W: 100, H: 100})
	// Asking for the layout manager selects TextKit 1, whose heights are exact and not estimates.
	cocoa.NSTextView.Layout(view)
	cocoa.NSTextView.SetEditable(view, false)
	cocoa.NSTextView.SetDrawsBackground(view, false)
	cocoa.NSTextView.SetVerticallyResizable(view, false)
	container := cocoa.NSTextView.Container(view)
	cocoa.NSTextContainer.SetPadding(container, 2) // as a label has
	cocoa.NSTextContainer.SetTracksWidth(container, false)
	cocoa.NSTextContainer.SetTracksHeight(container, false)
	cocoa.NSView.SetSpoken(view, "The request")

	all, styles := cocoa.NSMutableAttributedString.New(), map[desktop.LineStyle]objc.ID{}
	var run strings.Builder
	for i, line := range lines {
		run.WriteString(line.Text)
		// It is the line's end that carries its colour to the margin.
		if i+1 < len(lines) || line.Style == desktop.Added || line.Style == desktop.Removed {
			run.WriteByte('\n')
		}
		if i+1 < len(lines) && lines[i+1].Style == line.Style {
			continue
		}
		if styles[line.Style] == 0 {
			styles[line.Style] = attributes(line.Style)
		}
		cocoa.NSMutableAttributedString.Append(all, cocoa.NSAttributedString.New(run.String(), styles[line.Style]))
		run.Reset()
	}
	cocoa.NSMutableAttributedString.Set(cocoa.NSTextView.Storage(view), all)
	cocoa.NSView.Add(parent, view)
	return view
}

// indent is four letters of the text's font.
const indent = 29.0

// attributes uses the system's own colours, which follow light and dark mode.
func attributes(style desktop.LineStyle) objc.ID {
	ink, paper := cocoa.NSColor.Label(), cocoa.NSColor.Clear()
	switch style {
	case desktop.Added:
		paper = cocoa.NSColor.WithAlpha(cocoa.NSColor.Green(), 0.22)
	case desktop.Removed:
		paper = cocoa.NSColor.WithAlpha(cocoa.NSColor.Red(), 0.22)
	case desktop.Heading:
		ink = cocoa.NSColor.Blue()
	}
	// The rest of a wrapped line is indented, so that it can't pass for a line of its own.
	paragraph := cocoa.NSMutableParagraphStyle.New()
	cocoa.NSMutableParagraphStyle.SetHeadIndent(paragraph, indent)
	// There are only twelve stops by default.
	cocoa.NSMutableParagraphStyle.SetTabStops(paragraph, cocoa.Array())
	cocoa.NSMutableParagraphStyle.SetTabInterval(paragraph, indent)
	noLigatures := cocoa.NSNumber.With(0)
	// Against its header, this sometimes gives nil, at which an array throws.
	font := cocoa.NSFont.Monospaced(12, 0)
	if font == 0 {
		font = cmp.Or(cocoa.NSFont.FixedPitch(12), cocoa.NSFont.System(12))
	}
	return cocoa.NSDictionary.With(
		cocoa.Array(font, ink, paper, paragraph, noLigatures),
		cocoa.Array(cocoa.AppKit.FontAttribute(), cocoa.AppKit.ForegroundAttribute(), cocoa.AppKit.BackgroundAttribute(),
			cocoa.AppKit.ParagraphAttribute(), cocoa.AppKit.LigatureAttribute()))
}

// layout wraps everything to a width. That moves the text, so a reading that was under way starts again.
func (d *document) layout(width float64) {
	if width == d.width {
		return
	}
	inner, y := width-2*d.padding, d.padding
	next := func(height float64) {
		if height > 0 {
			y += height + gap
		}
	}
	next(placeLabel(d.reason, d.padding, y, inner, unbounded))
	if d.text != 0 {
		container, layout := cocoa.NSTextView.Container(d.text), cocoa.NSTextView.Layout(d.text)
		cocoa.NSTextContainer.SetSize(container, cocoa.Size{W: inner, H: unbounded})
		cocoa.NSLayoutManager.Glyphs(layout, container)
		height := math.Ceil(cocoa.NSLayoutManager.UsedRect(layout, container).H)
		cocoa.NSView.SetFrame(d.text, cocoa.Rect{X: d.padding, Y: y, W: inner, H: height})
		next(height)
	}
	for _, q := range d.questions {
		next(q.layout(d.padding, y, inner))
	}
	d.width, d.height, d.seen = width, max(0, y-gap)+d.padding, nil
	cocoa.NSView.SetFrame(d.view, cocoa.Rect{W: width, H: d.height})
}

// saw records that this part is on screen.
func (d *document) saw(visible cocoa.Rect) {
	d.seen = d.seen.with(span{visible.Y, visible.Y + visible.H})
	d.read = d.read || d.seen.firstUnseen() >= d.height-d.padding-slack
}

// answers returns an answer for each question, and whether none is empty.
func (d *document) answers() (answers [][]string, complete bool) {
	complete = true
	for _, q := range d.questions {
		answer := q.answer()
		answers, complete = append(answers, answer), complete && len(answer) > 0
	}
	return answers, complete
}
