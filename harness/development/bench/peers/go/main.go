// bench_go WORKLOAD WORKERS SIZE: the workloads of docs/benchmarks.md in Go. Each gives its checksum.
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// sumOfTasks runs body(index) in count goroutines, and adds up their results.
func sumOfTasks(count uint64, body func(index uint64) uint64) (total uint64) {
	results := make([]uint64, count)
	var running sync.WaitGroup
	running.Add(int(count))
	for index := range results {
		go func() {
			results[index] = body(uint64(index))
			running.Done()
		}()
	}
	running.Wait()
	for _, result := range results {
		total += result
	}
	return total
}

func yields(size uint64) uint64 {
	return sumOfTasks(2, func(uint64) uint64 {
		for turn := uint64(0); turn < size/2; turn++ {
			runtime.Gosched()
		}
		return size / 2
	})
}

func spawns(size uint64) (checksum uint64) {
	for batch := uint64(0); batch < size/1000; batch++ {
		checksum += sumOfTasks(1000, func(index uint64) uint64 { return index })
	}
	return checksum
}

func pingpong(size uint64) (ball uint64) {
	pings, pongs := make(chan uint64, 1), make(chan uint64, 1)
	defer close(pings)
	go func() {
		for value := range pings {
			pongs <- value + 1
		}
	}()
	for trip := uint64(0); trip < size; trip++ {
		pings <- ball
		ball = <-pongs
	}
	return ball
}

func mpmc(size uint64) uint64 {
	values := make(chan uint64, 64)
	go func() {
		sumOfTasks(4, func(uint64) uint64 {
			for value := uint64(0); value < size/4; value++ {
				values <- value
			}
			return 0
		})
		close(values)
	}()
	return sumOfTasks(4, func(uint64) (total uint64) {
		for value := range values {
			total += value
		}
		return total
	})
}

func mutex(size uint64) (counter uint64) {
	var lock sync.Mutex
	sumOfTasks(8, func(uint64) uint64 {
		for turn := uint64(0); turn < size/8; turn++ {
			lock.Lock()
			counter++
			lock.Unlock()
		}
		return 0
	})
	return counter
}

func sumOfLeaves(first, leaves uint64) uint64 {
	if leaves <= 1 {
		return first
	}
	return sumOfTasks(10, func(child uint64) uint64 { return sumOfLeaves(first+child*(leaves/10), leaves/10) })
}

func skynet(size uint64) uint64 { return sumOfLeaves(0, size) }

func isPrime(number uint32) bool {
	for divisor := uint32(2); divisor*divisor <= number; divisor++ {
		if number%divisor == 0 {
			return false
		}
	}
	return number >= 2
}

func primes(size uint64) uint64 {
	share := size / 1000
	return sumOfTasks(1000, func(index uint64) (found uint64) {
		for number := index * share; number < (index+1)*share; number++ {
			if isPrime(uint32(number)) {
				found++
			}
		}
		return found
	})
}

func answer(stream net.Conn) {
	defer stream.Close()
	buffer := make([]byte, 1024)
	for {
		count, err := stream.Read(buffer)
		if err != nil {
			return
		}
		must(stream.Write(buffer[:count]))
	}
}

func echo(size uint64) uint64 {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	go func() {
		for connection := 0; connection < 100; connection++ {
			go answer(must(listener.Accept()))
		}
	}()
	return sumOfTasks(100, func(uint64) (total uint64) {
		stream := must(net.Dial("tcp", listener.Addr().String()))
		defer stream.Close()
		question, reply := make([]byte, 64), make([]byte, 64)
		for trip := uint64(0); trip < size/100; trip++ {
			question[63] = byte(trip)
			must(stream.Write(question))
			must(io.ReadFull(stream, reply))
			total += uint64(reply[63])
		}
		return total
	})
}

func park(size uint64) uint64 {
	gate := make(chan struct{})
	var arrived atomic.Uint64
	go func() {
		for arrived.Load() < size {
			runtime.Gosched()
		}
		close(gate)
	}()
	return sumOfTasks(size, func(uint64) uint64 {
		arrived.Add(1)
		<-gate
		return 1
	})
}

func main() {
	workloads := map[string]func(size uint64) uint64{
		"yield": yields, "spawn": spawns, "pingpong": pingpong, "mpmc": mpmc, "mutex": mutex,
		"skynet": skynet, "primes": primes, "echo": echo, "park": park,
		"requests": independent(askAServer), "replicas": independent(askReplicas),
		"ticker": independent(batchBetweenTicks), "http": http, "connections": connections,
	}
	if len(os.Args) != 4 || workloads[os.Args[1]] == nil {
		log.Fatal("usage: bench_go WORKLOAD WORKERS SIZE")
	}
	runtime.GOMAXPROCS(must(strconv.Atoi(os.Args[2])))
	size := must(strconv.ParseUint(os.Args[3], 10, 64))
	start := time.Now()
	checksum := workloads[os.Args[1]](size)
	fmt.Println(size, time.Since(start).Nanoseconds(), checksum)
}
