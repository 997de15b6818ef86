package mac

import (
	"fmt"
	"sync/atomic"

	"github.com/nodbar/nodbar/app/desktop/mac/internal/objc"
)

// act is the selector of every action and observer of ours.
const act objc.Selector = "nodbarAct:"

// onAction is the table of an object that answers act.
func onAction(fn func(sender objc.ID)) objc.Table {
	return objc.Table{Calls: &struct {
		Act func(self, sender objc.ID) `objc:"-nodbarAct:"`
	}{func(_, sender objc.ID) { fn(sender) }}}
}

var delegates atomic.Int32

// newDelegate returns the only instance of a new class with these methods. Delegates and targets
// are weak references, so it is never released; nor can a class be, so make each one once.
func newDelegate(methods ...objc.Table) objc.ID {
	name := fmt.Sprintf("NodbarDelegate%d", delegates.Add(1))
	return objc.Retain(objc.New(objc.Define(name, "NSObject", methods...)))
}
