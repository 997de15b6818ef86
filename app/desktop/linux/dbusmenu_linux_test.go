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

func TestNoIdsMeansEveryRow(t *testing.T) {
	m := &dbusMenu{rows: newRows()}
	m.show([]desktop.Item{{Title: "parent", Items: []desktop.Item{{Title: "child"}}}}, false)
	list, _ := m.GetGroupProperties(":1.5", nil, []string{"label"})
	var labels []any
	for _, row := range list {
		labels = append(labels, row.Properties["label"].Value())
	}
	if !slices.Equal(labels, []any{"", "parent", "child"}) {
		t.Errorf("got %q", labels)
	}
}

func TestOnlyADisabledRowSaysSoInTheLayout(t *testing.T) {
	m := &dbusMenu{rows: newRows()}
	m.show(append(commands("go"), desktop.Item{ID: "label"}), false)
	for id, enabled := range map[int32]bool{1: true, 2: false} {
		_, row, _ := m.GetLayout(id, 0, nil)
		asked, _ := m.GetProperty(id, "enabled")
		if _, said := row.Properties["enabled"]; said == enabled || asked.Value() != enabled {
			t.Errorf("row %d has %v, and when asked says %v", id, row.Properties, asked)
		}
	}
}

func TestAPanelIsToldOnceOfARemovedIcon(t *testing.T) {
	m := &dbusMenu{rows: newRows()}
	for _, step := range []struct {
		item    desktop.Item
		removed int
	}{{desktop.Item{Icon: desktop.Failed}, 0}, {desktop.Item{Icon: desktop.Idle}, 0}, {desktop.Item{}, 1}, {desktop.Item{Title: "new"}, 0}} {
		m.show([]desktop.Item{step.item}, false)
		_, removed := m.changes()
		m.reworded = nil
		if len(removed) != step.removed || step.removed > 0 && (removed[0].ID != 1 || removed[0].Names[0] != "icon-data") {
			t.Errorf("after %+v, removed are %v", step.item, removed)
		}
	}
}
