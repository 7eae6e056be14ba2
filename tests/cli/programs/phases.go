// Marks phases around work that the scheduler moves between threads, and starts a child.
package main

import (
	"os"
	"os/exec"
	"time"
)

var sum int

func mark(text string) {
	os.Stat("/dev/null/benchcli/" + text)
}

//go:noinline
func work(done chan bool) {
	for i := 0; i < 10000000; i++ {
		sum += i
	}
	done <- true
}

func main() {
	done := make(chan bool, 2)
	if len(os.Args) > 1 && os.Args[1] == "child" {
		work(done)
		return
	}
	mark("begin/one")
	go work(done)
	time.Sleep(time.Millisecond)
	<-done
	mark("count/n=2")
	if len(os.Args) > 1 {
		go func() { mark("begin/other"); done <- true }()
		<-done
	}
	mark("end/one")
	mark("begin/two")
	work(done)
	if exec.Command(os.Args[0], "child").Run() != nil {
		os.Exit(1)
	}
	mark("end/two")
}
