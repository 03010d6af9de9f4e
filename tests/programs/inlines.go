// Small functions that Go inlines, called for some tenths of a second.
package main

var sink uint64

func innermost(value uint64) uint64 { return value*31 + sink }

func middle(value uint64) uint64 { return innermost(value) ^ innermost(value>>3) }

//go:noinline
func outer(value uint64) uint64 { return middle(value) + 1 }

func main() {
	for i := uint64(0); i < 50000000; i++ {
		sink = outer(i)
	}
}
