// The workloads that are shaped like a server.
package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"log"
	"net"
	"strconv"
	"sync"
	"time"
)

const (
	clients  = 64
	patience = 30 * time.Second
)

func independent(client func(operations uint64) uint64) func(size uint64) uint64 {
	return func(size uint64) uint64 {
		return sumOfTasks(clients, func(uint64) uint64 { return client(size / clients) })
	}
}

// One timer serves all the requests, which is faster than a context or time.After for each.
func askAServer(requests uint64) (total uint64) {
	questions, replies := make(chan uint64, 1), make(chan uint64, 1)
	defer close(questions)
	go func() {
		for question := range questions {
			replies <- question + 1
		}
	}()
	deadline := time.NewTimer(patience)
	defer deadline.Stop()
	for request := uint64(0); request < requests; request++ {
		deadline.Reset(patience)
		select {
		case questions <- request:
		case <-deadline.C:
			log.Fatal("timed out")
		}
		select {
		case reply := <-replies:
			total += reply
		case <-deadline.C:
			log.Fatal("timed out")
		}
	}
	return total
}

func firstOfThree(request uint64) uint64 {
	answers := make(chan uint64, 3)
	var asking sync.WaitGroup
	defer asking.Wait()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	ask := func(replica uint64) {
		defer asking.Done()
		if replica != request%3 {
			slow := time.NewTimer(patience)
			defer slow.Stop()
			select {
			case <-slow.C:
			case <-ctx.Done():
				return
			}
		}
		answers <- request + replica
	}
	asking.Add(3)
	for replica := uint64(0); replica < 3; replica++ {
		go ask(replica)
	}
	return <-answers
}

func askReplicas(requests uint64) (total uint64) {
	for request := uint64(0); request < requests; request++ {
		total += firstOfThree(request)
	}
	return total
}

func batchBetweenTicks(items uint64) uint64 {
	work := make(chan uint64, 16)
	go func() {
		for item := uint64(0); item < items; item++ {
			work <- item
		}
		close(work)
	}()
	ticker := time.NewTicker(time.Millisecond)
	defer ticker.Stop()
	var flushed, batch uint64
	for {
		select {
		case item, open := <-work:
			if !open {
				return flushed + batch
			}
			batch += item
		case <-ticker.C:
			flushed, batch = flushed+batch, 0
		}
	}
}

// patientReader gives each read a deadline. Under a bufio.Reader, a line that is already buffered costs none.
type patientReader struct{ stream net.Conn }

func (reader patientReader) Read(buffer []byte) (int, error) {
	if err := reader.stream.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return 0, err
	}
	return reader.stream.Read(buffer)
}

func leadingNumber(text []byte) (number uint64) {
	for _, digit := range text {
		if digit < '0' || digit > '9' {
			break
		}
		number = number*10 + uint64(digit-'0')
	}
	return number
}

// readHead reads up to an empty line, and gives the number that follows label in one of the lines.
func readHead(reader *bufio.Reader, label string) (number uint64, err error) {
	for {
		line, err := reader.ReadSlice('\n')
		if err != nil || string(line) == "\r\n" {
			return number, err
		}
		if bytes.HasPrefix(line, []byte(label)) {
			number = leadingNumber(line[len(label):])
		}
	}
}

func serveItems(stream net.Conn) {
	defer stream.Close()
	reader := bufio.NewReader(patientReader{stream})
	for {
		item, err := readHead(reader, "GET /items/")
		if err != nil {
			return
		}
		body := strconv.FormatUint(item+1, 10)
		must(io.WriteString(stream, "HTTP/1.1 200 OK\r\nContent-Length: "+strconv.Itoa(len(body))+"\r\n\r\n"+body))
	}
}

func getItems(address string, items uint64) (total uint64) {
	stream := must(net.Dial("tcp", address))
	defer stream.Close()
	reader := bufio.NewReader(patientReader{stream})
	for item := uint64(0); item < items; item++ {
		must(io.WriteString(stream, "GET /items/"+strconv.FormatUint(item, 10)+" HTTP/1.1\r\nHost: localhost\r\n\r\n"))
		body := make([]byte, must(readHead(reader, "Content-Length: ")))
		must(io.ReadFull(reader, body))
		total += leadingNumber(body)
	}
	return total
}

func http(size uint64) uint64 {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	go func() {
		for accepted := 0; accepted < clients; accepted++ {
			go serveItems(must(listener.Accept()))
		}
	}()
	return sumOfTasks(clients, func(uint64) uint64 { return getItems(listener.Addr().String(), size/clients) })
}
