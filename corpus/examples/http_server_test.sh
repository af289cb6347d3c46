#!/bin/bash
# Asks the HTTP example, whose path is the argument, through curl on both runtimes.
set -euo pipefail

expect() {
  local wanted=$1 got
  shift
  got=$(curl --disable --silent --show-error --noproxy '*' "$@")
  [[ $got == "$wanted" ]] || { echo "on $runtime, curl $*: expected '${wanted:0:80}', got '${got:0:80}'"; exit 1; }
}

for runtime in p1 p2; do
  exec {output}< <(TWINRUN_RUNTIME=$runtime exec "$1" 0)
  server=$!
  trap 'kill "$server"' EXIT
  read -r _ _ url <&"$output"
  status=(--output /dev/null --write-out '%{http_code}')

  expect 'Hello from twinrun' "$url/"
  expect 'Hello from twinrun' --http1.0 "$url/"
  expect 200 "${status[@]}" --head "$url/"
  expect 404 "${status[@]}" "$url/missing"
  expect 400 "${status[@]}" --header 'Content-Length: many' "$url/"
  expect 413 "${status[@]}" --header 'Content-Length: 99999999' "$url/"
  expect "$(seq 100000)" --data-binary @<(seq 100000) "$url/echo"
  # The second request needs no new connection.
  expect 10 --write-out '%{num_connects}' --output /dev/null --output /dev/null "$url/" "$url/"

  # An idle connection must not hold up the shutdown.
  exec {idle}<>"/dev/tcp/127.0.0.1/${url##*:}"
  trap - EXIT
  kill "$server"
  wait "$server"
  exec {idle}<&- {output}<&-
done
