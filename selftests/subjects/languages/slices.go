// SPDX-License-Identifier: GPL-2.0

// Go's strings, slices, several results and errors.
package main

import (
	"errors"
	"fmt"
	"syscall"
)

type point struct{ x, y int32 }

type order struct {
	id    int
	name  string
	sizes []uint16
	err   error
}

// In registers, DWARF leaves out its padding.
type gappy struct {
	flag  bool
	large int64
	small int8
	list  []int
}

type title string

type row []int

type failure struct{ code int }

func (f *failure) Error() string { return "failure" }

var total int
var kept string

//go:noinline
func slices(numbers []int, points []point, words []string) {
	total += len(numbers) + len(points) + len(words)
}

//go:noinline
func named(t title, r row, bytes []byte) {
	total += len(t) + len(r) + len(bytes)
}

//go:noinline
func nested(o *order, none []int) {
	total += o.id + len(none)
}

//go:noinline
func mixed(small int8, ratio float64, o order, last string) {
	total += int(small) + int(ratio) + o.id
	kept = last
}

// On the stack, DWARF has only the half of last that is used.
//
//go:noinline
func partly(o order, n int, last string) {
	total += o.id + n + len(last)
}

//go:noinline
func padded(g gappy) gappy {
	g.large++
	return g
}

//go:noinline
func spilled() (pair [2]int, one [1]int16, last int) {
	return [2]int{1, 2}, [1]int16{3}, 4
}

// It is inlined too, so its results are only in the concrete instance.
func blank(n int) (_ int, ok bool) {
	return n, true
}

var callBlank = blank

//go:noinline
func divide(a, b int) (quotient, rest int) {
	return a / b, a % b
}

//go:noinline
func attempt(n int) (string, error) {
	switch n {
	case 0:
		return "done", nil
	case 1:
		return "", errors.New("plain")
	case 2:
		return "", fmt.Errorf("wrapped: %w", errors.New("plain"))
	case 3:
		return "", &failure{n}
	}
	return "", syscall.ENOENT
}

//go:noinline
func report(err error) error {
	return err
}

//go:noinline
func split(n int) (head []int, ratio float32, ok bool) {
	return []int{n, n + 1}, 0.5, true
}

//go:noinline
func deferring(n int) (int, bool) {
	defer func() { total++ }()
	return n + 1, true
}

func main() {
	o := order{7, "tea", []uint16{1, 2}, errors.New("cold")}

	slices([]int{1, -2, 3}, []point{{1, 2}, {3, 4}}, []string{"one", ""})
	named("sir", row{4, 5}, []byte("hi"))
	nested(&o, nil)
	mixed(-1, 2.5, o, "end")
	partly(o, 1, "end")
	padded(gappy{true, 5, 6, []int{8}})
	spilled()
	total, _ = blank(total)
	callBlank(5)
	divide(7, 2)
	for n := 0; n < 5; n++ {
		_, err := attempt(n)
		_ = report(err)
	}
	split(8)
	deferring(1)
}
