// Sockets with calls that look blocking: real ones in free mode, and a simulated network in seeded mode. Every call
// that gives a result is a cancellation point, unless it says otherwise. See docs/net.md.
#pragma once

#include <twinrun/net/address.hpp>
#include <twinrun/net/blocking.hpp>
#include <twinrun/net/descriptor.hpp>
#include <twinrun/net/reader.hpp>
#include <twinrun/net/resolve.hpp>
#include <twinrun/net/simulation.hpp>
#include <twinrun/net/stream.hpp>
#include <twinrun/net/tcp.hpp>
#include <twinrun/net/udp.hpp>
#include <twinrun/net/unix_socket.hpp>
