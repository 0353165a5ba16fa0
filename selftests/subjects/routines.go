// SPDX-License-Identifier: GPL-2.0

// Goroutines whose stacks grow and change threads inside a traced function.
package main

import "runtime"

//go:noinline
func descend(depth int) int {
	var room [128]int

	if depth == 0 {
		runtime.Gosched()
		return 0
	}
	room[depth%len(room)] = depth
	return descend(depth-1) + room[depth%len(room)]
}

//go:noinline
func risky(n int) int {
	if n%2 == 1 {
		panic(n)
	}
	return 10 * n
}

func attempt(n int) int {
	defer func() { _ = recover() }()
	return risky(n)
}

//go:noinline
func greet(name string) int {
	return len(name)
}

func main() {
	results := make(chan int)
	total := greet("public|private"[:6]) - 6

	for i := 0; i < 3; i++ {
		go func() { results <- descend(20) }()
	}
	for i := 0; i < 3; i++ {
		total += <-results + attempt(i)
	}
	println("total", total)
}
