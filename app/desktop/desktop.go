// Package desktop is what the app asks of a desktop: show this menu, post this
// alert, tell me what was clicked. Package present chooses the words and buttons.
// A desktop adds only the guards that need its screen: see Approve and SetMenu.
// All text in these types is plain text, never markup.
package desktop

import (
	"github.com/nodbar/nodbar/app/internal/rich"
	"github.com/nodbar/nodbar/prefs/problem"
)

// Desktop is the menu bar and the notifications of one system. Run is called
// on the main thread; the other methods from any goroutine, once ready has been.
type Desktop interface {
	// Run shows the status item and returns after Quit. It calls ready once it
	// can be used. Neither ready nor on may block.
	Run(ready func(), on func(Action)) error
	Quit()

	// SetMenu applies the difference from the last menu. While the menu is open,
	// an item may change its text or be disabled, but never its action or its place.
	SetMenu(Menu)
	ShowMenu()
	// SetShortcuts sets the keys that open the menu, and those that raise NextPressed,
	// as in "ctrl+opt+n". Empty for none. A desktop without shortcuts gives errors.ErrUnsupported.
	SetShortcuts(menu, next string) (menuErr, nextErr error)
	// Post shows an alert, replacing any with the same ID.
	Post(Alert) error
	Withdraw(id string)
	// Review opens the card, or shows another request in it. It returns
	// errors.ErrUnsupported on a desktop that has none.
	Review(Review) error
	// CloseReview closes the card if it shows this request.
	CloseReview(id string)
	// Ask puts a short question to the user, and returns at once. One with a text
	// field returns errors.ErrUnsupported on a desktop that can't show it.
	Ask(Dialog) error
	// Open opens a URL, such as a page of System Settings.
	Open(url string) error

	// OpenSetup shows the setup window. It returns errors.ErrUnsupported on a desktop that has none.
	OpenSetup(Setup) error
	// UpdateSetup changes what that window shows, if it is open.
	UpdateSetup(Setup)
	// PlaySound plays one of Sounds.
	PlaySound(name string)

	Sounds() Sounds
	// Automation is nil except on macOS.
	Automation() Automation
	Screen() Screen
	Abilities() Abilities
}

// Action is what a click means. The desktop hands it back as it was given,
// adding only what the user entered. Its first three fields are enough to act
// on, so a desktop can store them in a notification that outlives the app.
type Action struct {
	Verb   string
	Target string
	Value  string

	Text    string     // from a text field
	Answers [][]string // from Review: for each question, the chosen labels or the typed text
}

// The verbs of actions that a desktop raises by itself.
const (
	// MenuOpened and MenuClosed come where the desktop can tell.
	MenuOpened = "menuOpened"
	MenuClosed = "menuClosed"
	// ClickIgnored comes in place of a click that may have been aimed at another row.
	ClickIgnored = "clickIgnored"
	// ScreenChanged comes when another app or window comes to the front, or the screen unlocks.
	ScreenChanged = "screenChanged"
	// AbilitiesChanged comes when Abilities would answer differently.
	AbilitiesChanged = "abilitiesChanged"
	// Reopened comes when the user opens the app while it runs.
	Reopened    = "reopened"
	SetupClosed = "setupClosed"
	// NextPressed is the shortcut that goes to whatever has waited longest.
	NextPressed = "nextPressed"
)

// Role is what a button does, for its style, its key and its guard.
type Role int

// The roles of buttons.
const (
	Neutral Role = iota
	// Approve needs an unlocked screen. In Review it is enabled only once all of
	// the text has been on screen, and every question has an answer.
	Approve
	Refuse
	// Reply opens a text field in a notification.
	Reply
	GoToTerminal
	Next
	Back
)

// Button is a button of an alert, a dialog or Review.
type Button struct {
	Label  string
	Role   Role
	Action Action
}

// Alert is one notification.
type Alert struct {
	ID       string
	Thread   string // alerts of one session are grouped
	Icon     Icon
	Title    string
	Subtitle string
	Body     string
	Sound    bool
	// SoundName is one of Sounds, or empty for the system's usual one.
	SoundName string
	// Urgent alerts stay on screen until they are answered, where the system allows.
	Urgent bool
	Click  Action
	// ClickLabel names Click, for a desktop that shows it as one more button.
	ClickLabel string
	Buttons    []Button
}

// Dialog is a short question. Closing it raises no action.
type Dialog struct {
	Title string
	Body  string
	// Lines follow the body, in a fixed-width font. A desktop without windows leaves them out.
	Lines []rich.Line
	// Field asks for a line of text, which starts as Text.
	Field   bool
	Text    string
	Buttons []Button
}

// Abilities is what alerts can do on this desktop just now.
type Abilities struct {
	// Buttons says that alerts have buttons, and that their text is shown with them.
	Buttons bool
	// Reply says that alerts can have a text field.
	Reply bool
	// Card says that the desktop has a card, which a click on an alert can open.
	Card bool
	// RowsMove says that the menu's top rows can move while it is open.
	RowsMove bool
	// Hidden says that no alert reaches the screen, as when the user has refused them.
	Hidden bool
	// SettingsURL opens the system's settings for alerts, if it has a page for them.
	SettingsURL string
	// Problems would keep the user from seeing requests.
	Problems []problem.Problem
}
