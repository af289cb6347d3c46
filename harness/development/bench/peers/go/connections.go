package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const idleLimit = 120 * time.Second

// echoUntilClosed says whether the client ended the connection, rather than the deadline.
func echoUntilClosed(stream net.Conn) bool {
	defer stream.Close()
	buffer := make([]byte, 64)
	for {
		stream.SetReadDeadline(time.Now().Add(idleLimit))
		count, err := stream.Read(buffer)
		if err != nil {
			return !errors.Is(err, os.ErrDeadlineExceeded)
		}
		must(stream.Write(buffer[:count]))
	}
}

// connections is one of the servers of driver/hold_connections.py, which reads the port from the first line.
func connections(size uint64) uint64 {
	listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer listener.Close()
	listener.SetDeadline(time.Now().Add(idleLimit))
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	var served atomic.Uint64
	var serving sync.WaitGroup
	serving.Add(int(size))
	for accepted := uint64(0); accepted < size; accepted++ {
		stream := must(listener.Accept())
		go func() {
			defer serving.Done()
			if echoUntilClosed(stream) {
				served.Add(1)
			}
		}()
	}
	serving.Wait()
	return served.Load()
}
