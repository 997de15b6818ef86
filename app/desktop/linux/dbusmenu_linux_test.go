package linux

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodbar/nodbar/app/desktop"
)

func TestAPanelHearsOfParentsFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &dbusMenu{rows: newRows()}
		m.show([]desktop.Item{{ID: "parent", Items: []desktop.Item{{ID: "child"}}}}, false)
		const parent, child = 1, 2
		heard := make(chan int32, 2)
		ask := func(id int32) {
			list, _ := m.GetGroupProperties(":1.5", []int32{id}, nil)
			heard <- list[0].ID
		}
		go ask(child)
		time.Sleep(parentWait / 2)
		go ask(parent)
		if order := []int32{<-heard, <-heard}; !slices.Equal(order, []int32{parent, child}) {
			t.Errorf("it heard of %v", order)
		}
		// A panel that never asks about the parent is answered all the same.
		if list, _ := m.GetGroupProperties(":1.6", []int32{child}, nil); len(list) != 1 {
			t.Errorf("got %v", list)
		}
	})
}
